package grammars

import (
	"slices"
	"strings"
	"sync"
	"testing"

	sitter "github.com/tree-sitter/go-tree-sitter"
	grammar "github.com/tree-sitter/tree-sitter-cpp/bindings/go"
)

var language = NewLanguage(grammar.Language())

var samples = []string{
	"",
	"int main(int n) { /* note */ return n + f(1, 2)[3]; }",
	"template <class T> struct A : B<T> { A() : x(1) {} int x; };",
	"void f() { int x = 1 }",
	"void f() { g(@ 1; ) ) }",
	"char *s = \"\xe9\";",
}

func cursorTree(t *testing.T, text string) Tree {
	t.Helper()
	parser := sitter.NewParser()
	defer parser.Close()
	if err := parser.SetLanguage(language.grammar); err != nil {
		t.Fatal(err)
	}
	tree := parser.Parse([]byte(text), nil)
	defer tree.Close()
	cursor := tree.Walk()
	defer cursor.Close()
	return appendSubtree(nil, cursor)
}

func appendSubtree(flat Tree, cursor *sitter.TreeCursor) Tree {
	node, index := cursor.Node(), len(flat)
	flat = append(flat, Node{Start: uint32(node.StartByte()), End: uint32(node.EndByte()), Field: Field(cursor.FieldId())})
	if !node.IsError() {
		flat[index].Kind = Kind(node.KindId())
	}
	for flag, set := range map[uint8]bool{
		flagNamed: node.IsNamed(), flagMissing: node.IsMissing(),
		flagHasError: node.HasError() || node.IsError(), flagExtra: node.IsExtra(),
	} {
		if set {
			flat[index].flags |= flag
		}
	}
	if cursor.GotoFirstChild() {
		for more := true; more; more = cursor.GotoNextSibling() {
			flat = appendSubtree(flat, cursor)
		}
		cursor.GotoParent()
	}
	flat[index].Next = uint32(len(flat))
	return flat
}

func TestFlatTreeMatchesCursor(t *testing.T) {
	for _, text := range samples {
		if got, want := language.Parse([]byte(text), KeepPunctuation), cursorTree(t, text); !slices.Equal(got, want) {
			t.Errorf("%q:\n got %v\nwant %v", text, got, want)
		}
	}
}

func TestParsesAtOnceAgree(t *testing.T) {
	for _, text := range samples {
		want := language.Parse([]byte(text), DropPunctuation)
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				if got := language.Parse([]byte(text), DropPunctuation); !slices.Equal(got, want) {
					t.Errorf("%q:\n got %v\nwant %v", text, got, want)
				}
			})
		}
		group.Wait()
	}
}

func TestDropPunctuationKeepsFieldsAndMissingTokens(t *testing.T) {
	tree := language.Parse([]byte("int x = (a + b)"), DropPunctuation)
	var tokens []string
	for _, node := range tree {
		if !node.IsNamed() {
			tokens = append(tokens, language.KindName(node.Kind))
		}
	}
	if !slices.Equal(tokens, []string{"+", ";"}) || !tree[len(tree)-1].IsMissing() || !tree[0].HasError() {
		t.Errorf("tokens %q in %v", tokens, tree)
	}
	if found := tree.Child(1, language.Field("declarator")); tree[found].Kind != language.Kind("init_declarator") {
		t.Errorf("the declarator is a %s", language.KindName(tree[found].Kind))
	}
}

func TestDeepNesting(t *testing.T) {
	const depth = 200_000
	text := "int x = " + strings.Repeat("(", depth) + "1" + strings.Repeat(")", depth) + ";"
	tree := language.Parse([]byte(text), DropPunctuation)
	if len(tree) < depth || tree[0].HasError() || int(tree[0].Next) != len(tree) {
		t.Errorf("got %d nodes", len(tree))
	}
}
