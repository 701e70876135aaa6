package fortran

import (
	"bytes"
	"strings"

	"offlint/internal/frontend/fortran/prescan"
	"offlint/internal/frontend/fortran/syntax"
	"offlint/internal/ir"
)

func (s *scanner) wordOf(part syntax.Extent) string { return string(part.Of(s.statement.Text)) }

func (s *scanner) rest(head *syntax.Head) syntax.Cursor {
	return s.cursor(s.statement, head.Rest.Start)
}

// addRoutine gives a region its routine, named by part of this statement.
func (s *scanner) addRoutine(r *region, name syntax.Extent, defined bool) *ir.Routine {
	r.Name, r.hasBody = s.wordOf(name), defined
	r.Routine = &ir.Routine{Name: r.Name, Span: s.spanOf(s.statement, name), Scope: &r.Scope}
	if defined {
		r.Routine.Body = r
		s.unit.Routines = append(s.unit.Routines, r.Routine)
	}
	return r.Routine
}

func (s *scanner) openUnit(head *syntax.Head) {
	s.abandonDownTo(0)
	c := s.rest(head)
	ancestors := c.Brackets()
	name := c.Name()
	switch head.Kind {
	case syntax.Program:
		s.addRoutine(s.push(ir.RoutineScope, head.Kind), name, true).Traits = ir.Main
	case syntax.BlockData:
		s.addRoutine(s.push(ir.RoutineScope, head.Kind), name, true)
	default:
		module := s.push(ir.ModuleScope, head.Kind)
		module.Name = s.wordOf(name)
		if head.Kind == syntax.Submodule {
			module.Ancestors = strings.Split(s.wordOf(ancestors), ":")
		}
		s.unit.Modules = append(s.unit.Modules, &module.Scope)
	}
}

// openHeadless opens a main program without a program statement, a fragment that
// is meant to be included, or a routine whose heading is not understood.
func (s *scanner) openHeadless(first syntax.Kind) {
	r := s.push(ir.RoutineScope, syntax.Unknown)
	s.top().startsUnknown = first == syntax.Unknown || first == syntax.BadDeclaration
	s.addRoutine(r, syntax.Extent{}, !s.isInInterface())
}

func (s *scanner) isInInterface() bool {
	return s.innermost(func(f *frame) bool { return f.inInterface }) > 0
}

func (s *scanner) openProcedure(head *syntax.Head) {
	s.abandonDownTo(s.innermost(func(f *frame) bool {
		return f.inInterface || f.contains && f.Kind != ir.RecordScope || f.Kind == ir.ModuleScope
	}))
	if !s.top().inInterface && !s.top().contains {
		s.gap("the contains statement before it is missing")
		s.endOwnStatements(s.previous)
	}
	generic := s.top().generic
	r := s.push(ir.RoutineScope, head.Kind)
	heading := s.readHeading(s.statement, *head)
	s.describe(s.addRoutine(r, heading.Name, !s.isInInterface()), heading)
	s.countDummies(r, r.opener, heading)
	if r.inInterfaceBlock && generic != 0 {
		s.alias(generic, ir.KeyOf(r.Name))
	}
	if head.Start > 0 {
		prefix := bytes.TrimSpace(s.statement.Text[:head.Start])
		s.gapAt(s.spanOf(s.statement, syntax.Extent{End: len(prefix)}), "the prefix is unknown, perhaps a macro that is not defined")
	}
	if s.statement.Fault != "" {
		s.gap(s.statement.Fault)
	}
}

func (s *scanner) countDummies(r *region, opener syntax.Kind, heading syntax.Heading) {
	for c := listCursor(s.statement, heading.Dummies); opener == syntax.Procedure && !c.Done(); c.Find(",") {
		r.paramCount++
	}
}

func listCursor(s *prescan.Statement, list syntax.Extent) syntax.Cursor {
	return syntax.Cursor{Text: s.Text[:list.End], At: list.Start}
}

// readHeading reads the statement that opens a procedure or one of its entries.
func (f *file) readHeading(s *prescan.Statement, head syntax.Head) syntax.Heading {
	if head.Kind == syntax.Procedure {
		heading, _ := syntax.ReadHeading(f.cursor(s, head.Start))
		return heading
	}
	heading := syntax.ReadEntry(f.cursor(s, head.Rest.Start))
	if head.Kind == syntax.ModuleProcedure {
		heading.Traits = ir.ModuleProcedure
	}
	return heading
}

func (s *scanner) describe(routine *ir.Routine, heading syntax.Heading) {
	routine.Traits = heading.Traits
	if heading.Traits.Has(ir.KernelEntry | ir.DeviceCallable | ir.HostCallable) {
		s.mark(ir.MarkCUDA)
	}
	if heading.Bind.IsEmpty() {
		return
	}
	routine.Label = routine.Name
	if c := s.cursor(s.statement, heading.Bind.Start); c.Skip("c,name=") {
		// A label that is computed stays unknown.
		if routine.Label = ""; c.Find("''") && c.At == heading.Bind.End {
			routine.Label = strings.TrimSpace(s.statement.StringAt(c.At - len("''")))
		}
	}
	if routine.Label != "" {
		s.alias(ir.KeyOf(routine.Name), ir.KeyOf(routine.Label))
		s.alias(ir.KeyOf(routine.Label), ir.KeyOf(routine.Name))
	}
}

// addEntry adds a second routine over the statements of the one that is open.
func (s *scanner) addEntry(head *syntax.Head) {
	top := s.top()
	switch {
	case top.Kind != ir.RoutineScope || !top.hasBody:
		s.gap(misplaced)
	case len(top.entries) == MaxEntries:
		s.gap(tooManyEntries)
	default:
		top.lastDeclared, top.bodyStart = s.statement.End, min(top.bodyStart, s.statement.Start)
		r := s.newRegion(ir.RoutineScope, top.Parent)
		r.entry = s.statement.Start
		heading := s.readHeading(s.statement, *head)
		s.describe(s.addRoutine(r, heading.Name, true), heading)
		s.countDummies(r, top.opener, heading)
		top.entries = append(top.entries, r)
		host := s.open[len(s.open)-2]
		host.entryRoutines = append(host.entryRoutines, r.Routine)
	}
}

// shareStatements completes the region of an entry, once its routine has ended.
func (r *region) shareStatements(routine *region) {
	r.outline, r.Span = routine.outline, routine.Span
	entry, whole := r.Routine, routine.Routine
	entry.Extent, entry.Marks, entry.Calls = whole.Extent, whole.Marks, whole.Calls
	entry.Traits |= whole.Traits
	entry.Fingerprint = whole.Fingerprint ^ uint64(ir.KeyOf(entry.Name))
}

func (s *scanner) openType(head *syntax.Head) {
	heading := syntax.ReadTypeHeading(s.rest(head))
	r := s.push(ir.RecordScope, head.Kind)
	r.Name, r.public, r.private = s.wordOf(heading.Name), heading.Public, heading.Private
	r.Record = &ir.Record{Name: r.Name, Span: s.spanOf(s.statement, heading.Name), Scope: &r.Scope}
	if !heading.Extends.IsEmpty() {
		r.Record.Bases = []*ir.Type{{
			Kind: ir.Named, Path: []string{s.wordOf(heading.Extends)}, Span: s.spanOf(s.statement, heading.Extends), Scope: r.Parent,
		}}
	}
}
