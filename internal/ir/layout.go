package ir

import "offlint/internal/source"

// Layout says where things stand in a bound body.
type Layout struct {
	Parents    map[Syntax]Syntax
	Calls      map[source.Span]*Call
	Mentions   map[*Variable][]*Name
	DeclaredBy map[*Variable]Syntax
	// JumpsBack says that the body has labels which may make loops that are none in the IR.
	JumpsBack bool
}

// LayoutOf indexes a body.
func LayoutOf(body *Block) *Layout {
	nodes := 0
	Inspect(body, func(Syntax) bool {
		nodes++
		return true
	})
	l := &Layout{Parents: make(map[Syntax]Syntax, nodes), Calls: map[source.Span]*Call{}, Mentions: map[*Variable][]*Name{}, DeclaredBy: map[*Variable]Syntax{}}
	labels := map[string]bool{}
	Inspect(body, func(node Syntax) bool {
		Children(node, func(child *Expr) { l.Parents[*child] = node }, func(child Stmt) { l.Parents[child] = node })
		switch x := node.(type) {
		case *Call:
			l.Calls[x.Span] = x
		case *Name:
			l.Mentions[x.Var] = append(l.Mentions[x.Var], x)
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
