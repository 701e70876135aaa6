// Package report prints findings, totals and rule pages, for people and for CI services.
// Whatever comes from a user's files, or from their names, is printed as inert text.
package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"offlint/checks"
	"offlint/internal/source"
)

// Format is a way to print findings.
type Format uint8

// The formats.
const (
	Text Format = iota
	Concise
	JSON
	SARIF
	GitHub
	GitLab
)

// FormatNames lists the formats' names, in the order of their values.
func FormatNames() []string { return []string{"text", "concise", "json", "sarif", "github", "gitlab"} }

func (f Format) String() string { return FormatNames()[f] }

// Options says how to print.
type Options struct {
	Format  Format
	Color   bool
	WorkDir string         // absolute; paths are printed relative to it
	Root    string         // absolute; the project's root, from which fingerprints are taken
	Version string         // offlint's own, for SARIF
	Rules   []*checks.Rule // those that ran, for SARIF
}

// Write prints findings in the order given, except that GitHub gets the most serious first.
// With no findings, the JSON formats still print a whole document.
func Write(w io.Writer, findings []*checks.Finding, o Options) error {
	switch o.Format {
	case JSON:
		return writeJSON(w, jsonReport(findings, o))
	case SARIF:
		return writeJSON(w, sarifReport(findings, o))
	case GitLab:
		return writeJSON(w, gitlabReport(findings, o))
	case GitHub:
		findings = worstFirst(findings)
	}
	p := newPrinter(w, o)
	show := [...]func(*checks.Finding){Text: p.text, Concise: p.concise, GitHub: p.annotation}[o.Format]
	for _, finding := range findings {
		show(finding)
	}
	return p.out.Flush()
}

// printer writes lines. A failed write sticks in out, whose Flush reports it.
type printer struct {
	Options
	palette
	out *bufio.Writer
}

func newPrinter(w io.Writer, o Options) *printer {
	return &printer{Options: o, palette: newPalette(o.Color), out: bufio.NewWriter(w)}
}

func (p *printer) line(parts ...string) {
	_, _ = p.out.WriteString(strings.TrimRight(strings.Join(parts, ""), " ") + "\n")
}

func (o Options) path(file *source.File) string { return checks.RelativePath(o.WorkDir, file.Path) }

// place returns "path:line:column", safe at the start of a line.
func (o Options) place(span source.Span) string {
	from := span.From()
	return fmt.Sprintf("%s:%d:%d", SanitizePath(o.path(span.File)), from.Line, from.Column)
}

// evidence returns the related places that are somewhere.
func evidence(f *checks.Finding) []checks.Location {
	return slices.DeleteFunc(slices.Clone(f.Related), func(l checks.Location) bool { return !l.Span.IsValid() })
}

func worstFirst(findings []*checks.Finding) []*checks.Finding {
	return slices.SortedStableFunc(slices.Values(findings), func(a, b *checks.Finding) int { return int(b.Level) - int(a.Level) })
}

// fixFlags returns the options that apply a fix.
func fixFlags(safe bool) string {
	if safe {
		return "--fix"
	}
	return "--fix --unsafe-fixes"
}

// shorten cuts text to at most limit code points.
func shorten(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-len(ellipsis)]) + ellipsis
	}
	return text
}
