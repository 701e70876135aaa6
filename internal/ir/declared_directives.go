package ir

import "slices"

// directiveIndex sorts the directives of a scope, of which a large module has one for each variable.
type directiveIndex struct {
	byName map[string][]*Directive
	// general are those that may bear on names which they do not list.
	general []*Directive
}

// DirectivesOn returns the directives among the declarations that may bear on a name: those that list it, and then the general ones, each in order.
func (d *Declarations) DirectivesOn(name string) []*Directive {
	if len(d.Directives) == 0 {
		return nil
	}
	index := d.directives.Load()
	if index == nil {
		index = &directiveIndex{byName: map[string][]*Directive{}}
		for _, directive := range d.Directives {
			index.add(directive)
		}
		d.directives.Store(index)
	}
	if listing := index.byName[name]; listing != nil {
		return slices.Concat(listing, index.general)
	}
	return index.general
}

func (x *directiveIndex) add(directive *Directive) {
	var names []string
	hasList, hasCommons := !directive.Traits.Has(DeviceRoutine), false
	for _, clause := range append([]*Clause{directive.Argument}, directive.Clauses...) {
		if clause == nil {
			continue
		}
		hasList = hasList || len(clause.Args) > 0 && (clause == directive.Argument || clause.Role == Resident)
		hasCommons = hasCommons || len(clause.Commons) > 0
		for _, item := range clause.Args {
			Inspect(item, func(node Syntax) bool {
				if name, isName := node.(*Name); isName {
					names = append(names, name.Name)
				}
				return true
			})
		}
	}
	if !hasList || hasCommons {
		x.general = append(x.general, directive)
		return
	}
	for _, name := range names {
		x.byName[name] = append(x.byName[name], directive)
	}
}
