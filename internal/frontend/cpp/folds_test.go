package cpp

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"offlint/internal/ir"
	"offlint/internal/ir/irtest"
	"offlint/internal/preprocess"
	"offlint/internal/source"
)

func describeScan(unit *ir.Unit) string {
	text := irtest.PrintUnit(unit) + fmt.Sprintln(unit.Marks, unit.UnifiedMemory, unit.Externs, unit.Aliases, unit.Holdings)
	for _, routine := range unit.Routines {
		text += fmt.Sprintln(routine.Name, routine.Marks, routine.Calls, routine.Fingerprint)
	}
	return text
}

func checkFolding(t rapid.TB, name, text string) {
	file := source.NewFile("/"+name, []byte(text))
	out := &preprocess.Output{File: file, Text: source.WholeText(file)}
	want := describeScan(sharedParser.scan(out, nil, nil, false))
	readings := []*preprocess.Output{out, out}
	sharedParser.Expect(readings)
	for i, reading := range readings {
		if got := describeScan(sharedParser.Scan(reading, nil)); got != want {
			t.Fatalf("%s\nfolded, reading %d:\n%s\nopen:\n%s", text, i, got, want)
		}
	}
}

func TestFoldingChangesNoScan(t *testing.T) {
	for _, text := range []string{
		"namespace a VISIBLE(default) { void f() { g(); } }",
		"struct ALIGNED(8) { int f() { return h(); } } x;",
		"auto l = [](int n) { return g(n); } ; auto m = []() { return g(1); }();",
		"A::A() try : n(1) { f(); } catch (...) { extern int count; g(count); }",
		"void f() { s = R\"(\" } )\"; n = 1'0; c = '}'; }\nvoid g() { k<<<1, 1>>>(); }",
		"void f() {\n  if (a) {\n}\nvoid g() {\n  h();\n}\n",
	} {
		checkFolding(t, "a.cpp", text)
	}
	checkFolding(t, "a.c", "int f(int class) { int new = class; return g(new); }")
	checkFolding(t, "a.h", "int f() { return ns::g(); }")
	all := samples(t)
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.SampledFrom(all).Draw(t, "sample")
		at := rapid.IntRange(0, len(s.text)).Draw(t, "at")
		checkFolding(t, s.name, s.text[:at]+s.text[min(at+rapid.IntRange(0, 12).Draw(t, "cut"), len(s.text)):])
	})
}
