package meta

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"offlint/checks"
	"offlint/fixes"
	"offlint/internal/project/suppress"
	"offlint/internal/spelling"
)

//go:embed unused_suppression.md
var unusedSuppressionPage string

// UnusedSuppression needs the findings of every other rule in every
// configuration, so it runs after the analysis, through ReviewSuppression.
var UnusedSuppression = &checks.Rule{Name: "unused-suppression", Group: checks.Meta, Level: checks.Warning, Page: unusedSuppressionPage}

// ReviewSuppression reports what is wrong with a comment. known lists the names that it
// may use, and isIdle says whether one of them certainly had nothing to silence.
func ReviewSuppression(comment *suppress.Comment, known []string, isIdle func(suppress.Name) bool) []*checks.Finding {
	if len(comment.Names) == 0 {
		return []*checks.Finding{{
			Rule: UnusedSuppression, Level: checks.Warning, Span: comment.Span,
			Message: "this suppression names no rule, so it silences nothing",
			Help:    "Put the rule or group in brackets, as in `offlint: ignore[missing-wait]`.",
		}}
	}
	var findings []*checks.Finding
	var idle []suppress.Name
	for _, name := range comment.Names {
		if !slices.Contains(known, name.Text) {
			findings = append(findings, unknownName(name, known))
		} else if isIdle(name) {
			idle = append(idle, name)
		}
	}
	if len(idle) > 0 {
		findings = append(findings, idleSuppression(comment, idle))
	}
	return findings
}

func unknownName(name suppress.Name, known []string) *checks.Finding {
	help := "`offlint rule` lists the names."
	if nearest := spelling.Nearest(name.Text, known); nearest != "" {
		help = fmt.Sprintf("Did you mean `%s`?", nearest)
	}
	return &checks.Finding{
		Rule: UnusedSuppression, Level: checks.Warning, Span: name.Span,
		Message: fmt.Sprintf("there is no rule or group `%s`, so this silences nothing", name.Span.Text()), Help: help,
	}
}

func idleSuppression(comment *suppress.Comment, idle []suppress.Name) *checks.Finding {
	quoted := make([]string, len(idle))
	for i, name := range idle {
		quoted[i] = "`" + name.Text + "`"
	}
	names, where, what := strings.Join(quoted, " or "), "here", "the suppression"
	if comment.WholeFile {
		where = "in this file"
	}
	if len(idle) < len(comment.Names) {
		what = strings.Join(quoted, " and ")
	}
	finding := &checks.Finding{
		Rule: UnusedSuppression, Level: checks.Warning, Span: comment.Span,
		Message: fmt.Sprintf("there is no %s finding to suppress %s", names, where),
		Help:    fmt.Sprintf("Remove %s, or it will hide the next real fault %s.", what, where),
	}
	if edit, ok := comment.Remove(idle); ok {
		finding.Fix = &fixes.Fix{Title: "Remove " + what, Edits: []fixes.Edit{edit}}
	}
	return finding
}
