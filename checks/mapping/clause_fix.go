package mapping

import (
	"slices"
	"strings"

	"offlint/checks"
	"offlint/checks/repair"
	"offlint/fixes"
	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/runtimes"
)

// openings gives the start of each data clause, up to its list.
var openings = map[ir.Family]map[ir.ClauseRole]string{
	ir.OpenACC: {
		ir.MapTo: "copyin(", ir.MapFrom: "copyout(", ir.MapToFrom: "copy(", ir.MapRelease: "delete(",
		ir.UpdateHost: "self(", ir.UpdateDevice: "device(",
	},
	ir.OpenMP: {
		ir.MapTo: "map(to: ", ir.MapFrom: "map(from: ", ir.MapToFrom: "map(tofrom: ", ir.MapRelease: "map(delete: ",
		ir.UpdateHost: "from(", ir.UpdateDevice: "to(",
	},
}

// familyOf returns the directives that go with some events.
func familyOf(events ...*flow.Event) ir.Family {
	if slices.ContainsFunc(events, func(event *flow.Event) bool { return event != nil && event.DeviceRuntime() == runtimes.OpenMP }) {
		return ir.OpenMP
	}
	return ir.OpenACC
}

func clauseFor(family ir.Family, role ir.ClauseRole, item string) string {
	return openings[family][role] + item + ")"
}

func clauseName(family ir.Family, role ir.ClauseRole) string {
	return strings.Replace(strings.TrimSuffix(openings[family][role], "("), ": ", ":)", 1)
}

// dataDirective words an update, enter data or exit data directive for one item.
func dataDirective(at repair.Place, family ir.Family, name string, role ir.ClauseRole, item string, more ...string) string {
	if family == ir.OpenMP {
		name = "target " + name
	}
	return at.Directive(family, append([]string{name, clauseFor(family, role, item)}, more...)...)
}

// changeRole puts the item of a Map or an Unmap in a clause of another role.
func changeRole(listed *flow.Event, role ir.ClauseRole) *fixes.Fix {
	clause, unit := listed.Clause, listed.Routine.Unit()
	if clause == nil || listed.Motion.Zeroed || listed.Directive.Traits.Has(ir.DeclareData) || clause.Parameter != nil {
		return nil
	}
	family := listed.Directive.Family
	opening := openings[family][role]
	b := fixes.NewBuilder("List " + checks.NameOf(listed.Expr) + " in `" + clauseName(family, role) + "`")
	for _, modifier := range slices.Backward(clause.Modifiers) {
		if family == ir.OpenMP && slices.Contains([]string{"always", "close", "present"}, modifier) {
			opening = strings.Replace(opening, "(", "("+modifier+", ", 1)
		}
	}
	if len(clause.Args)+len(clause.Commons) == 1 {
		head := clause.Span
		head.End = listed.Span.Start
		b.Replace(unit, head, opening)
	} else {
		b.AddClause(unit, listed.Directive, opening+b.Code(unit, listed.Span)+")")
		b.Remove(unit, listed.Span)
	}
	return b.Unsafe()
}

// moveItem takes an item out of its enter data or exit data directive, and gives it a like one in a gap.
func moveItem(b *fixes.Builder, listed *flow.Event, to repair.Gap) bool {
	directive, unit := listed.Directive, listed.Routine.Unit()
	head := listed.Clause.Span
	head.End = listed.Clause.Args[0].Pos().Start
	opening := b.Code(unit, head)
	if strings.HasSuffix(opening, ":") {
		opening += " "
	}
	words, items := []string{directive.Name, opening + b.Code(unit, listed.Span) + ")"}, 0
	for _, clause := range directive.Clauses {
		if isList(clause) {
			items += len(clause.Args) + len(clause.Commons)
		} else {
			words = append(words, b.Code(unit, clause.Span))
		}
	}
	switch {
	case items == 1:
		b.Delete(unit, directive.Span)
	case len(listed.Clause.Args)+len(listed.Clause.Commons) == 1:
		b.Remove(unit, listed.Clause.Span)
	default:
		b.Remove(unit, listed.Span)
	}
	movable := fixes.CompiledWith(unit, directive.Span, to.Point()) && fixes.CompiledWith(unit, to.Point(), directive.Span)
	if section, isSection := listed.Expr.(*ir.Index); isSection && !to.After {
		movable = movable && !slices.ContainsFunc(section.Subscripts, func(bound ir.Expr) bool { return !to.Steady(bound, to.Point().Through(listed.Span)) })
	}
	to.Put(b, to.Directive(directive.Family, words...))
	return movable
}

func isList(clause *ir.Clause) bool {
	return clause.Role >= ir.MapTo && clause.Role <= ir.Detach
}

// siblingAround returns the statement in a standalone directive's block that holds a place, or the call that leads to it.
func siblingAround(directive repair.Stop, route []repair.Stop) (repair.Stop, bool) {
	for _, stop := range route {
		if depth := len(directive.Path); len(stop.Path) >= depth && directive.Parent().Holds(stop.Place) {
			stop.Path = stop.Path[:depth]
			return stop, stop.Node() != directive.Node()
		}
	}
	return repair.Stop{}, false
}

// references counts the mappings of an event's data that are in force when it happens.
func references(trace *flow.Trace, at *flow.Event) (count int) {
	for _, event := range between(trace, nil, at) {
		switch {
		case event.Object() != at.Object() || !trace.Overlap(event.When, at.When):
		case makesCopy(event):
			count++
		case event.Kind == flow.Unmap && event.Motion.Finalize:
			count = 0
		case event.Kind == flow.Unmap:
			count--
		}
	}
	return count
}

// deviceClause words for a gap the device that an event's OpenMP directive names, if it names one.
func deviceClause(gap repair.Gap, event *flow.Event) (clause string, named bool) {
	if event == nil || event.Directive == nil {
		return "", true
	}
	device := event.Directive.Clause(ir.DeviceNum)
	if device == nil || len(device.Args) == 0 {
		return "", true
	}
	code := gap.Word(gap.Bring(device.Args[0], event.Via), device.Span)
	return "device(" + code + ")", code != ""
}

// between returns the events after one and before another.
func between(trace *flow.Trace, first, last *flow.Event) []*flow.Event {
	from, to := slices.Index(trace.Events, first), slices.Index(trace.Events, last)
	if to <= from {
		return nil
	}
	return trace.Events[from+1 : to]
}

// lastOf returns the last of some events that is about an object and matches, or nil.
func lastOf(events []*flow.Event, object *flow.Object, matches func(*flow.Event) bool) *flow.Event {
	for _, event := range slices.Backward(events) {
		if event.Object() == object && matches(event) {
			return event
		}
	}
	return nil
}

func isHostWrite(event *flow.Event) bool {
	return event.Kind == flow.Write && !event.OnDevice() || event.Kind == flow.Pass && event.Work == nil && event.Clause == nil
}

func isDeviceWrite(event *flow.Event) bool { return event.Kind == flow.Write && event.OnDevice() }

func makesCopy(event *flow.Event) bool { return event.Kind == flow.Map && event.Motion.Maps() }

func usesDevice(event *flow.Event) bool { return event.Work != nil || event.Kind == flow.Map }
