package ir

import "offlint/internal/source"

// Layout says where things stand in a bound body. It serves one goroutine.
type Layout struct {
	Calls      map[source.Span]*Call
	DeclaredBy map[*Variable]Syntax
	// Assignments are those to each variable as a whole, in order.
	Assignments map[*Variable][]*Assign
	// JumpsBack says that the body has labels which may make loops that are none in the IR.
	JumpsBack bool

	body  *Block
	nodes int
	// These are large, and made when they are first asked for.
	parents  map[Syntax]Syntax
	mentions map[*Variable][]*Name
}

// LayoutOf indexes a body.
func LayoutOf(body *Block) *Layout {
	l := &Layout{Calls: map[source.Span]*Call{}, DeclaredBy: map[*Variable]Syntax{}, Assignments: map[*Variable][]*Assign{}, body: body}
	labels := map[string]bool{}
	Inspect(body, func(node Syntax) bool {
		l.nodes++
		switch x := node.(type) {
		case *Call:
			l.Calls[x.Span] = x
		case *Assign:
			if name, isName := x.Target.(*Name); isName {
				l.Assignments[name.Var] = append(l.Assignments[name.Var], x)
			}
		case *Declare:
			for _, item := range x.Items {
				l.DeclaredBy[item.Var] = x
			}
		case *Label:
			labels[x.Name] = true
		case *Jump:
			l.JumpsBack = l.JumpsBack || x.Kind == Goto && labels[x.Label]
		}
		return true
	})
	return l
}

// Parent returns the node that holds another, or nil.
func (l *Layout) Parent(node Syntax) Syntax {
	if l.parents == nil {
		l.parents = make(map[Syntax]Syntax, l.nodes)
		Inspect(l.body, func(parent Syntax) bool {
			Children(parent, func(child *Expr) { l.parents[*child] = parent }, func(child Stmt) { l.parents[child] = parent })
			return true
		})
	}
	return l.parents[node]
}

// Mentions returns the names of a variable, in order.
func (l *Layout) Mentions(variable *Variable) []*Name { return l.AllMentions()[variable] }

// AllMentions is Mentions for each variable.
func (l *Layout) AllMentions() map[*Variable][]*Name {
	if l.mentions == nil {
		l.mentions = map[*Variable][]*Name{}
		Inspect(l.body, func(node Syntax) bool {
			if name, isName := node.(*Name); isName {
				l.mentions[name.Var] = append(l.mentions[name.Var], name)
			}
			return true
		})
	}
	return l.mentions
}
