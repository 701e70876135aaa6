package suppress

import (
	"strings"
	"testing"

	"offlint/internal/ir"
	"offlint/internal/source"
)

func TestAddBreaksNoScript(t *testing.T) {
	const comment = "# offlint: ignore[r]\n"
	for text, want := range map[string]string{
		"a\n  b \\\n  c \\\n  HERE\n":                "a\n  " + comment + "  b \\\n  c \\\n  HERE\n",
		"a # b \\\nHERE\n":                           "a # b \\\n" + comment + "HERE\n",
		"a\nb <<E\nc\n\nHERE\nE\n":                   "a\n" + comment + "b <<E\nc\n\nHERE\nE\n",
		"b <<E\nc\nE\nHERE\n":                        "b <<E\nc\nE\n" + comment + "HERE\n",
		"a\nb=\"c\n# d\nHERE\"\n":                    "a\n" + comment + "b=\"c\n# d\nHERE\"\n",
		"#!/bin/sh\n#SBATCH -N 1\n#SBATCH -J HERE\n": "#!/bin/sh\n#SBATCH -N 1\n" + comment + "#SBATCH -J HERE\n",
		"#!/bin/HERE\r\na\r\n":                       "#!/bin/HERE\r\n# offlint: ignore-file[r]\r\na\r\n",
		"if (\na \\\nHERE\n":                         "if (\n" + comment + "a \\\nHERE\n",
	} {
		place := func(text string) source.Span {
			at := strings.Index(text, "HERE")
			return source.NewFile("/job.sh", []byte(text)).Span(at, at+1)
		}
		edit := Add(place(text), "r", Syntax{Language: ir.Shell})
		got := text[:edit.Span.Start] + edit.Text + text[edit.Span.End:]
		after := place(got)
		if found := Find(after.File, Syntax{Language: ir.Shell}); got != want || len(found) != 1 || len(NewIndex(found).At(after)) == 0 {
			t.Errorf("%q becomes %q with %d suppressions, want %q", text, got, len(found), want)
		}
	}
}
