package directives

import (
	"slices"
	"strings"

	"offlint/fixes"
	"offlint/internal/ir"
	"offlint/internal/link"
)

// mendFix is unsafe: a directive that takes effect for the first time changes what the program does.
func mendFix(title string, mends []ir.Mend) *fixes.Fix {
	fix := &fixes.Fix{Title: title}
	for _, mend := range mends {
		mend.Text = strings.ReplaceAll(mend.Text, "\n", fixes.LineEnding(mend.Span.File))
		fix.Edits = append(fix.Edits, fixes.Edit(mend))
	}
	if !fix.Applicable() {
		return nil
	}
	return fix
}

// offloadLoop gives a loop a region of its own, where the routine's other directives show that it runs on the host.
func offloadLoop(bound *link.Bound, loop *ir.Directive) *fixes.Fix {
	const hostOnly = ir.Compute | ir.DataRegion | ir.EnterData | ir.ExitData | ir.Update
	isHost := bound.Routine.Traits.Has(ir.Main) || slices.ContainsFunc(bound.Directives, func(d link.Placed) bool { return d.Traits.Has(hostOnly) })
	holdsHostWork := slices.ContainsFunc(bound.Directives, func(d link.Placed) bool { return d.Traits.Has(hostOnly) && fixes.Extent(loop).Contains(d.Span) })
	if !isHost || holdsHostWork || loop.Clause(ir.Seq) != nil {
		return nil
	}
	b := fixes.NewBuilder("Write `parallel loop`")
	b.Prepend(bound.Unit, loop.NameSpan, "parallel ")
	if loop.End != nil {
		b.Prepend(bound.Unit, loop.End.NameSpan, "parallel ")
	}
	return b.Unsafe()
}
