package checks

import (
	"fmt"
	"slices"
	"strings"

	"offlint/internal/flow"
	"offlint/internal/flow/state"
	"offlint/internal/ir"
	"offlint/internal/source"
)

const longestQuote = 60

// Quote returns the user's code on one line, between backticks.
func Quote(span source.Span) string {
	text := []rune(strings.Join(strings.Fields(span.Text()), " "))
	if len(text) > longestQuote {
		text = append(text[:longestQuote-1], '…')
	}
	return "`" + string(text) + "`"
}

// NameOf quotes the array or pointer that an expression is a part of.
func NameOf(expr ir.Expr) string {
	whole := Whole(expr)
	if name, isName := whole.(*ir.Name); isName && name.Span.Macro {
		return "`" + name.Name + "`"
	}
	return Quote(whole.Pos())
}

// Whole strips subscripts, offsets, casts, "*" and "&" from an expression.
func Whole(expr ir.Expr) ir.Expr {
	switch x := expr.(type) {
	case *ir.Index:
		return Whole(x.Base)
	case *ir.Cast:
		return Whole(x.X)
	case *ir.Unary:
		return Whole(x.X)
	case *ir.Binary:
		return Whole(x.X)
	case *ir.Delete:
		return Whole(x.X)
	case *ir.Assign:
		return Whole(x.Target)
	case *ir.Member:
		if arrow, isArrow := x.Base.(*ir.Unary); isArrow && x.Field != nil && x.Field.Type.Kind != ir.Pointer {
			if _, isThis := arrow.X.(*ir.This); !isThis {
				return Whole(arrow.X)
			}
		}
	}
	return expr
}

// Calls shows the calls that lead from a routine down to an event.
func Calls(trail *flow.Trail) []Location {
	var locations []Location
	for ; trail != nil; trail = trail.Next {
		callee := Quote(trail.Callee.Span)
		if trail.Argument != nil {
			locations = append(locations, Location{trail.Argument.Pos(), "passed to " + callee})
		} else {
			locations = append(locations, Location{trail.Call, "reached through this call of " + callee})
		}
	}
	return locations
}

// Origin shows where an object comes from; what completes "this is ...".
func Origin(object *flow.Object, what string) []Location {
	switch {
	case object.Site != nil:
		locations := []Location{{object.Site.Span, fmt.Sprintf("%s, allocated here", what)}}
		if object.Via != nil {
			locations = append(locations, Location{object.Via.Call, "allocated in this call of " + Quote(object.Via.Callee.Span)})
		}
		return locations
	case object.Kind == flow.Own || object.Kind == flow.Parameter:
		if object.Var != nil && object.Var.Span.IsValid() {
			return []Location{{object.Var.Span, what + ", declared here"}}
		}
	}
	return nil
}

// CauseOf returns the place that stands for an object in a finding's identity.
func CauseOf(object *flow.Object) source.Span {
	if holder := object.Holder(); holder != nil {
		object = holder.Object
	}
	switch {
	case object.Site != nil:
		return object.Site.Span
	case object.Var != nil:
		return object.Var.Span
	}
	return source.Span{}
}

// distinct keeps the first label of each place other than the finding's own.
func distinct(locations []Location, primary source.Span) []Location {
	seen := map[source.Span]bool{primary: true, {}: true}
	return slices.DeleteFunc(locations, func(location Location) bool {
		repeated := seen[location.Span]
		seen[location.Span] = true
		return repeated
	})
}

// Event shows where something happens, and the calls that lead there. A check of any of their files then gives the finding.
func Event(event *flow.Event, label string) []Location {
	locations := []Location{{event.Span, label}}
	for trail := event.Via; trail != nil; trail = trail.Next {
		locations = append(locations, Location{trail.Call, "in this call of " + Quote(trail.Callee.Span)})
	}
	return locations
}

// Verb says what an access does.
func Verb(access *flow.Event) string {
	if access.Kind == flow.Write {
		return "writes to"
	}
	return "reads"
}

// Reader names the code that makes an access.
func Reader(access *flow.Event) string {
	switch {
	case access.Row != nil:
		return "`" + access.Row.ShortName() + "`"
	case access.InKernel():
		return "the kernel"
	}
	return "host code"
}

// OnLaterPass ends a message about a conflict that only a loop's second pass has.
func OnLaterPass(conflict state.Conflict) string {
	if conflict.Again {
		return ", from the loop's second pass on"
	}
	return ""
}

// Counted words a number of things.
func Counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}
