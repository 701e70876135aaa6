package cpp

import (
	"bytes"
	"slices"

	"offlint/internal/directive"
	"offlint/internal/ir"
	"offlint/internal/source"
)

// maxLostLines bounds the lines that are tried as the rest of one directive.
const maxLostLines = 32

// directiveEnd returns the end of a pragma whose text runs from start to end, with the lines of
// clauses after it that no backslash joins. Taking them in keeps one mistake from spoiling the next statement.
func directiveEnd(text []byte, family string, start, end int) int {
	stop := end
	for range maxLostLines {
		_, rest, _ := bytes.Cut(text[stop:], []byte("\n"))
		rest = bytes.TrimLeft(rest, " \t\r\n")
		line, after, _ := bytes.Cut(rest, []byte("\n"))
		line = bytes.TrimRight(line, " \t\r")
		word, _ := cutWord(line)
		if len(line) == 0 || word == "if" || word == "for" || bytes.ContainsAny(line, ";{}=#") ||
			!isInBrackets(text[start:stop]) && directive.OpeningOf(family, line) != directive.OpensWithClause {
			break
		}
		if stop = len(text) - len(rest) + len(line); isInBrackets(text[start:stop]) {
			continue
		}
		next := bytes.TrimLeft(after, " \t\r\n")
		if len(next) == 0 || !wordBytes[next[0]] && next[0] != '{' && next[0] != '#' || directive.ParseValid(text[start:stop], source.Span{}, ir.Cpp) == nil {
			break
		}
		end = stop
	}
	return end
}

func isInBrackets(text []byte) bool {
	return bytes.Count(text, []byte("(")) > bytes.Count(text, []byte(")"))
}

// slips finds the pragmas that a compiler would pass over, whole or in part.
func (f *file) slips() (slips []ir.Slip) {
	const keyword = "#pragma"
	text := f.text.Bytes
	var harmless []byte // the last pragma that was no slip: most repeat it
	for at := 0; ; {
		skipped := bytes.Index(text[at:], []byte(keyword))
		if skipped < 0 {
			return slips
		}
		hash := at + skipped
		line, _, _ := bytes.Cut(text[hash+len(keyword):], []byte("\n"))
		start, end := hash+len(keyword)+len(line)-len(bytes.TrimLeft(line, " \t")), hash+len(keyword)+len(bytes.TrimRight(line, " \t\r"))
		at = hash + len(keyword) + len(line)
		switch word, _ := cutWord(line); {
		case hash > 0 && text[hash-1] != '\n' || start >= end:
		case word == "acc" || word == "omp":
			slips = append(slips, f.lostContinuation(word, start, end)...)
		case !bytes.Equal(line, harmless):
			found := f.mistypedFamily(hash, start, end)
			if slips = append(slips, found...); found == nil {
				harmless = line
			}
		}
	}
}

func (f *file) lostContinuation(family string, start, end int) []ir.Slip {
	text := f.text.Bytes
	stop := directiveEnd(text, family, start, end)
	if stop == end {
		return nil
	}
	slip := ir.Slip{Kind: ir.LostContinuation, Span: f.text.Span(stop-len(bytes.TrimSpace(text[end:stop])), stop)}
	slip.Directive = directive.ParseValid(text[start:stop], f.text.Span(start, stop), ir.Cpp)
	for lines := bytes.Split(text[start:stop], []byte("\n")); len(lines) > 1; lines = lines[1:] {
		last := start + len(bytes.TrimRight(lines[0], " \t\r"))
		if last == start { // a blank line would end the pragma all the same
			slip.Mends = nil
			break
		}
		at := f.text.Span(last-1, last)
		at.Start = at.End
		// A backslash before a comment would join nothing.
		rest, _, _ := bytes.Cut(at.File.Content[at.End:], []byte("\n"))
		if len(bytes.TrimSpace(rest)) > 0 {
			slip.Mends = nil
			break
		}
		at.End += int32(len(bytes.TrimRight(rest, "\r")))
		slip.Mends, start = append(slip.Mends, ir.Mend{Span: at, Text: ` \`}), start+len(lines[0])+1
	}
	return []ir.Slip{slip}
}

// mistypedFamily judges a pragma that is neither OpenACC's nor OpenMP's.
func (f *file) mistypedFamily(hash, start, end int) []ir.Slip {
	text := f.text.Bytes
	whole := f.text.Span(hash, end)
	wordStart := end - len(bytes.TrimLeft(text[start:end], "!$"))
	wordStop := wordEnd(text, wordStart)
	if family := directive.IntendedFamily(text[wordStart:wordStop]); family != "" && family != "cuf" {
		d := directive.ParseValid(slices.Concat([]byte(family), text[wordStop:end]), whole, ir.Cpp)
		if d == nil {
			return nil
		}
		word := f.text.Span(start, wordStop)
		return []ir.Slip{{Kind: ir.MistypedSentinel, Span: word, Directive: d, Mends: []ir.Mend{{Span: word, Text: family}}}}
	}
	families := []string{"omp ", "acc "}
	if f.unit.Marks.Has(ir.MarkOpenACC) {
		slices.Reverse(families)
	}
	for _, family := range families {
		if d := directive.ParseValid(slices.Concat([]byte(family), text[start:end]), whole, ir.Cpp); d != nil && isNoVendorPragma(d) {
			word := f.text.Span(start, wordStop)
			return []ir.Slip{{Kind: ir.MistypedSentinel, Span: word, Directive: d, Mends: []ir.Mend{{Span: word, Text: family + word.Text()}}}}
		}
	}
	return nil
}

// isNoVendorPragma tells a directive that lacks its family from pragmas such as "simd", "unroll",
// "parallel" and "atomic", which some compiler has of its own.
func isNoVendorPragma(d *ir.Directive) bool {
	const telling = ir.Compute | ir.DataRegion | ir.EnterData | ir.ExitData | ir.Update | ir.HostData | ir.Threads | ir.SharedLoop | ir.Teams
	return d.Traits.Has(telling) && (len(d.Clauses) > 0 || d.Name == "kernels" || bytes.ContainsRune([]byte(d.Name), ' '))
}
