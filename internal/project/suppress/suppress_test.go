package suppress

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"offlint/fixes"
	"offlint/internal/ir"
	"offlint/internal/source"
)

var (
	cpp   = Syntax{Language: ir.Cpp}
	free  = Syntax{ir.Fortran, ir.FreeForm}
	fixed = Syntax{ir.Fortran, ir.FixedForm}
)

// In these texts, IGNORE stands for a suppression, HIT for a place that it must reach, and MISS for one that it must not.
var coverage = map[string]struct {
	syntax Syntax
	text   string
}{
	"beside":             {free, "MISS\nHIT ! IGNORE\nMISS"},
	"above":              {free, "MISS\n! IGNORE why\n! more words\n\nHIT &\n ! between\n HIT\nMISS"},
	"on a continuation":  {free, "MISS\nHIT &\n HIT & ! IGNORE\n HIT\nMISS"},
	"inside a statement": {free, "MISS\nHIT & ! words\n! IGNORE\n HIT\nMISS"},
	"over directives":    {free, "! IGNORE\n#ifdef X\n!$acc loop HIT &\n!$acc& HIT\n#endif\ndo HIT\n MISS"},
	"on a directive":     {free, "!$acc data HIT &\n!$acc HIT ! IGNORE\nMISS"},
	"conditional line":   {free, "! IGNORE\n!$ HIT\nMISS"},
	"Fortran string":     {free, "print *, MISS, 'it''s ! IGNORE'\nMISS"},
	"continued string":   {free, "print *, 'a &\n &! IGNORE', MISS\nMISS"},
	"prose":              {free, "! write IGNORE to silence it\nMISS"},
	"second comment":     {free, "HIT ! words ! IGNORE"},
	"fixed C":            {fixed, "      MISS\nC     IGNORE\n      HIT\n     &HIT\n      MISS"},
	"fixed, no blank":    {fixed, "cIGNORE\n      HIT\n     0MISS"},
	"fixed directive":    {fixed, "* IGNORE\nC$ACC DATA HIT\nC$ACC&HIT\n   10 HIT\n      MISS"},
	"fixed mark":         {fixed, "      MISS\n      HIT\n     !HIT ! IGNORE\n      MISS"},
	"fixed tabs":         {fixed, "\tMISS\n\tHIT ! IGNORE\n\t1HIT\n\tMISS"},
	"C++ beside":         {cpp, "MISS;\nHIT(1,\n HIT, // IGNORE\n HIT);\nMISS;"},
	"C++ block comment":  {cpp, "MISS;\n/* words\n * IGNORE\n */\nHIT;\nMISS;"},
	"C++ pragma":         {cpp, "// IGNORE\n#pragma acc HIT \\\n HIT\nfor (HIT;\n HIT;\n HIT) {\n MISS;\n}"},
	"C++ on a pragma":    {cpp, "#pragma acc HIT \\\n HIT // IGNORE\nMISS;"},
	"C++ lambda":         {cpp, "// IGNORE\nq.run([=] {\n HIT;\n HIT;\n});\nMISS;"},
	"C++ named lambda":   {cpp, "// IGNORE\nauto k = [=] {\n HIT;\n};\nMISS;"},
	"C++ in a lambda":    {cpp, "q.run(MISS, [=] {\n HIT; // IGNORE\n MISS;\n});"},
	"C++ function":       {cpp, "// IGNORE\nvoid HIT() {\n MISS;\n}"},
	"C++ strings":        {cpp, "MISS = \"\\\" // IGNORE\";\nMISS = R\"x(\n)\" // IGNORE\n)x\";\nMISS;"},
	"C++ quotes":         {cpp, "HIT = '\"' + 1'000; // IGNORE"},
	"C++ two branches":   {cpp, "// IGNORE\n#if A\nf(HIT,\n#else\ng(HIT,\n#endif\n 1);\nMISS;"},
	"whole file":         {cpp, "HIT;\n// offlint: ignore-file[rule]\nHIT;\nHIT;"},
}

func placesOf(file *source.File, word string) []source.Span {
	var places []source.Span
	for offset := range file.Content {
		if strings.HasPrefix(string(file.Content[offset:]), word) {
			places = append(places, file.Span(offset, offset+len(word)))
		}
	}
	return places
}

func reached(file *source.File, syntax Syntax, place source.Span) bool {
	return slices.ContainsFunc(NewIndex(Find(file, syntax)).At(place), func(comment *Comment) bool {
		return len(comment.Names) > 0 && comment.Names[0].Text == "rule"
	})
}

func TestCoverage(t *testing.T) {
	for name, test := range coverage {
		plain := strings.ReplaceAll(test.text, "IGNORE", "offlint: ignore[rule]")
		for _, text := range []string{plain, source.BOM + strings.ReplaceAll(plain, "\n", "\r\n"), strings.ReplaceAll(plain, "offlint: ignore[rule]", "OFFLINT:IGNORE[ RULE ,B]")} {
			file := source.NewFile("/a", []byte(text))
			for word, want := range map[string]bool{"HIT": true, "MISS": false} {
				for _, place := range placesOf(file, word) {
					if reached(file, test.syntax, place) != want {
						t.Errorf("%s: wrong about %s on line %d of %q", name, word, place.From().Line, text)
					}
				}
			}
		}
	}
}

func apply(edit fixes.Edit) *source.File {
	content := edit.Span.File.Content
	return source.NewFile("/a", slices.Concat(content[:edit.Span.Start], []byte(edit.Text), content[edit.Span.End:]))
}

func TestAdd(t *testing.T) {
	for _, test := range []struct {
		syntax Syntax
		want   string // the edit is between the braces
	}{
		{free, "x = 1\r\n{  ! offlint: ignore[rule]\r\n}  !$acc data &\r\n  !$acc& copy(HERE)\r\n"},
		{fixed, "{! offlint: ignore[rule]\n}      call f(a,\n     &  HERE)\n"},
		{cpp, "{// offlint: ignore[rule]\n}#define M(x) \\\n  HERE(x)\n"},
		{cpp, "a();\n{\t// offlint: ignore[rule]\n}\tf(1,\n\t  HERE);"},
		{cpp, "a(); /* words\n*/ {/* offlint: ignore[rule] */ }HERE;"},
	} {
		before, rest, _ := strings.Cut(test.want, "{")
		added, after, _ := strings.Cut(rest, "}")
		file := source.NewFile("/a", []byte(before+after))
		if got := string(apply(Add(placesOf(file, "HERE")[0], "rule", test.syntax)).Content); got != before+added+after {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestAddReachesItsPlace(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	pieces := map[Syntax][]string{
		cpp:   {"f(X,\n", "X);\n", "X;\n", "{\n", "}\n", "#pragma acc X \\\n X\n", "/* a\n b */ X;\n", "g([=] {\n", "});\n", "// a\n", "\n"},
		free:  {"call f(X, &\n", "X\n", "!$acc X &\n!$acc X\n", "#if X\n", "! a\n", "\n"},
		fixed: {"      X\n", "     &X\n", "c$acc X\n", "c$acc&X\n", "c a\n", "#if X\n"},
	}
	rapid.Check(t, func(t *rapid.T) {
		syntax := rapid.SampledFrom([]Syntax{cpp, free, fixed}).Draw(t, "syntax")
		file := source.NewFile("/a", []byte(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces[syntax]), 1, 12).Draw(t, "lines"), "")))
		for i, place := range placesOf(file, "X") {
			if edited := apply(Add(place, "rule", syntax)); !reached(edited, syntax, placesOf(edited, "X")[i]) {
				t.Fatalf("place %d is not reached in\n%s", i, edited.Content)
			}
		}
	})
}

func TestRemove(t *testing.T) {
	for text, want := range map[string]string{
		"a;\r\n  // offlint: ignore[x] why\r\nb;":    "a;\r\nb;",
		"a;  // offlint: ignore[x]\nb;":              "a;\nb;",
		"int/* offlint: ignore[x] */a;":              "int a;",
		"a; // offlint: ignore[x, y,z]":              "a; // offlint: ignore[y, z]",
		"#define M \\\n // offlint: ignore[x]\nb;":   "#define M \\\n\nb;",
		"a; // keep these words; offlint: ignore[x]": "",
	} {
		comment, got := Find(source.NewFile("/a", []byte(text)), cpp)[0], ""
		if edit, ok := comment.Remove(comment.Names[:1]); ok {
			got = string(apply(edit).Content)
		}
		if got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, test := range coverage {
		f.Add(strings.ReplaceAll(test.text, "IGNORE", "offlint: ignore[rule]"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		file := source.NewFile("/a", []byte(text))
		for _, syntax := range []Syntax{cpp, free, fixed} {
			for _, comment := range Find(file, syntax) {
				if len(NewIndex([]*Comment{comment}).At(comment.Span)) == 0 {
					t.Errorf("the comment at %v does not cover its own line", comment.Span.From())
				}
				if edit, ok := comment.Remove(comment.Names); ok {
					apply(edit)
				}
				apply(Add(comment.Span, "rule", syntax))
			}
		}
	})
}
