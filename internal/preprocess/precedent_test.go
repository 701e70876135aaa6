package preprocess

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFurtherReadingsEqualFirstOnes(t *testing.T) {
	const definitions = "#define OUTER(x) (INNER + x)\n#define CALL(f, ...) f(__VA_ARGS__)\n#define SAME 1\n#define NOTHING\n" +
		"#define PRAGMA _Pragma(\"acc wait(INNER)\")\n#define ALIAS OUTER\n"
	pieces := []string{
		"OUTER(a)", "OUTER(SAME)", "CALL(g, INNER, 2)", "CALL(SAME)", "SAME", "NOTHING", "INNER", "PRAGMA", "ALIAS", "(b)", "__LINE__",
		"+", "x", " ", "\n", "/**/", "\n#if INNER\ny\n#endif\n", "CALL(h,\n#if INNER\n1\n#endif\n)", "\n#if INNER\n#undef SAME\n#endif\n",
	}
	sets := []DefineSet{
		{Name: "one", Defines: []Define{{Name: "INNER", Value: "1"}}},
		{Name: "sign", Defines: []Define{{Name: "INNER", Value: "+0"}}},
		{Name: "none"},
	}
	rapid.Check(t, func(t *rapid.T) {
		files := newTree(map[string]string{"a.cpp": definitions + strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "code"), "")})
		for i, together := range files.read(Options{Sets: sets}) {
			got, want := together.Outputs[0].Text, files.read(Options{Sets: sets[i : i+1]})[0].Outputs[0].Text
			if !got.Equal(want) {
				t.Fatalf("%s: got\n%s\nwant, with its origins,\n%s", together.Name, got.Bytes, want.Bytes)
			}
		}
	})
}

func TestAnAlternateThatEqualsAMainReadingIsNotListed(t *testing.T) {
	files := newTree(map[string]string{"a.c": "#if A\n#define COPY acc_copyin\n#else\n#define COPY acc_create\n#endif\nvoid f(void) {}\n"})
	for _, c := range files.read(Options{}) {
		if slices.ContainsFunc(c.Alternates, func(out *Output) bool { return slices.Contains(c.Outputs, out) }) {
			t.Errorf("%s lists one reading twice", c.Name)
		}
	}
}
