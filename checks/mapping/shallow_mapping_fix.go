package mapping

import (
	"slices"

	"offlint/checks"
	"offlint/checks/repair"
	"offlint/fixes"
	"offlint/internal/flow"
	"offlint/internal/flow/state"
	"offlint/internal/ir"
)

// member is a kernel's use of a member's data, and the clause that maps its record.
type member struct {
	survey      checks.Survey
	trace       *flow.Trace
	use, record *flow.Event
}

func fixShallowMapping(survey checks.Survey, trace *flow.Trace, conflict state.Conflict) *fixes.Fix {
	if conflict.Event.Target.Many {
		return nil // it takes a loop over the elements
	}
	if conflict.Kind == state.MemberMappedEarly {
		return member{survey, trace, conflict.Event, conflict.Third}.reorder(conflict.Cause)
	}
	m := member{survey, trace, conflict.Event, conflict.Cause}
	if fix := m.mapWithRecord(); fix != nil {
		return fix
	}
	return m.addClause(m.use.Work)
}

// itemAt words the member, with its extent, for the directive of an event. Its record is named as a clause there names it, if one does.
func (m member) itemAt(event *flow.Event) (string, scribe) {
	s, found := scribeAt(m.survey, m.trace, event.Site, event.Via)
	field, isMember := flow.WithoutSubscripts(m.use.Expr).(*ir.Member)
	if !found || !isMember {
		return "", s
	}
	data := s.Bring(field, m.use.Via)
	if record := event.Expr; event.Clause != nil && event.Target.Place == m.use.Other.Place {
		if section, isSection := record.(*ir.Index); isSection && m.survey.Binder().TypeOf(section.Base).Kind == ir.Pointer {
			if only := s.writtenSection(section)[0]; only.last.Equals(number(0)) {
				record = &ir.Unary{Op: ir.Deref, X: section.Base}
			}
		}
		data = &ir.Member{Base: record, Name: field.Name, Field: field.Field}
	}
	name := s.name(data, originOf(m.use))
	if name == "" || s.IsFortran() {
		return name, s
	}
	if extent := s.extent(m.use); extent.isKnown() {
		return name + s.section([]bounds{extent}), s
	}
	return "", s
}

func (m member) isWrittenOnDevice() bool {
	return lastOf(m.trace.Events, m.use.Object(), isDeviceWrite) != nil
}

// addClause maps the member for the length of a construct.
func (m member) addClause(construct *flow.Event) *fixes.Fix {
	item, s := m.itemAt(construct)
	if item == "" || construct.Directive.Traits.Has(ir.DeclareData) {
		return nil
	}
	role := ir.MapTo
	if m.isWrittenOnDevice() {
		role = ir.MapToFrom
	}
	b := fixes.NewBuilder("Map `" + item + "` too")
	return m.holdDuring(b, s, clauseFor(construct.Directive.Family, role, item))
}

// holdDuring adds a clause on the member to a construct. gfortran refuses a record and its
// component in one OpenACC directive, so there the clause gets a data region of its own.
func (m member) holdDuring(b *fixes.Builder, s scribe, clause string) *fixes.Fix {
	construct := s.Node().(*ir.Directive)
	root := repair.Root(s.Bring(dataOf(m.use), m.use.Via))
	if m.record.Directive != nil && m.record.Directive.Span == construct.Span {
		root = repair.Root(m.record.Expr)
	}
	var record *ir.Clause
	for _, listing := range construct.Clauses {
		if slices.ContainsFunc(listing.Args, func(item ir.Expr) bool {
			return ir.SameVariable(flow.VariableOf(flow.WithoutSubscripts(item)), root)
		}) {
			record = listing
		}
	}
	if record == nil || !s.IsFortran() || construct.Family != ir.OpenACC {
		b.AddClause(s.Unit(), construct, clause)
		return b.Unsafe()
	}
	if construct.Clause(ir.Async) != nil || construct.Clause(ir.IfClause) != nil || construct.Body == nil || len(construct.Body.Stmts) == 0 {
		return nil
	}
	stretch, clauses := s.Extent(), []string{clause}
	if statements := construct.Body.Stmts; construct.Traits.Has(ir.DataRegion) {
		stretch = fixes.Extent(statements[0]).Through(fixes.Extent(statements[len(statements)-1]))
	} else if m.record.Directive != nil && m.record.Directive.Span == construct.Span && m.record.Motion.Maps() {
		clauses = []string{record.Name + "(" + b.Code(s.Unit(), m.record.Span) + ")", clause}
	}
	var starts, ends []string
	for _, clause := range clauses {
		starts, ends = append(starts, s.Directive(ir.OpenACC, "data", clause)), append(ends, s.Directive(ir.OpenACC, "end data"))
	}
	b.InsertBefore(s.Unit(), stretch, starts...)
	b.InsertAfter(s.Unit(), stretch, ends...)
	return b.Unsafe()
}

// mapWithRecord maps the member for as long as its record, if the host leaves it alone all that time.
func (m member) mapWithRecord() *fixes.Fix {
	record, object := m.record, m.use.Object()
	if record.Directive == nil || !record.Motion.Maps() {
		return nil
	}
	var exits []*flow.Event
	during := m.trace.Events[slices.Index(m.trace.Events, record)+1:]
	for index, event := range during {
		if event.Kind == flow.Unmap && event.Target.Place == record.Target.Place && (event.Site == record.Site || !event.Motion.Structured && !record.Motion.Structured) {
			if exits = append(exits, event); m.trace.Implies(record.When, event.When) {
				during = during[:index]
				break
			}
		}
	}
	written := m.isWrittenOnDevice()
	if len(exits) == 0 || lastOf(during, object, func(event *flow.Event) bool {
		return event.Work == nil && (event.Kind != flow.Read || written)
	}) != nil {
		return nil
	}
	if record.Motion.Structured {
		return m.addClause(record)
	}
	b := fixes.NewBuilder("Map " + checks.NameOf(m.use.Expr) + " too")
	leaving := map[bool]ir.ClauseRole{true: ir.MapFrom, false: ir.MapRelease}[written]
	for _, event := range append(exits, record) {
		item, s := m.itemAt(event)
		if item == "" || slices.ContainsFunc(event.Directive.Clauses, func(clause *ir.Clause) bool { return !isList(clause) }) {
			return nil
		}
		line := dataDirective(s.Place, event.Directive.Family, "exit data", leaving, item)
		if s.After = event == record; s.After {
			line = dataDirective(s.Place, event.Directive.Family, "enter data", ir.MapTo, item)
		}
		if !s.Insert(b, line) {
			return nil
		}
	}
	return b.Unsafe()
}

// reorder maps a member after its record, or attaches it where the record's mapping is a region.
func (m member) reorder(early *flow.Event) *fixes.Fix {
	directive, stop, found := repair.DirectiveOf(m.survey, early)
	if !found || m.record.Directive == nil {
		return nil
	}
	statement, together := siblingAround(stop, repair.RouteOf(m.survey, m.record))
	if together && directive.Traits.Has(ir.EnterData) && !m.record.Motion.Structured && len(slices.DeleteFunc(slices.Clone(between(m.trace, early, m.record)),
		func(event *flow.Event) bool { return event.Object() != early.Object() })) == 0 {
		if b := fixes.NewBuilder("Map the member after its record"); moveItem(b, early, repair.Gap{Stop: statement, After: true}) {
			return b.Unsafe()
		}
		return nil
	}
	s, found := scribeAt(m.survey, m.trace, m.record.Site, m.record.Via)
	if !found || directive.Family != ir.OpenACC || !m.record.Motion.Structured {
		return nil
	}
	name := s.name(s.Bring(dataOf(early), early.Via), originOf(early))
	if name == "" {
		return nil
	}
	return m.holdDuring(fixes.NewBuilder("Attach the member to its record"), s, "attach("+name+")")
}
