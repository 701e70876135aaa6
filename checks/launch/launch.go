// Package launch holds the rules on job scripts.
package launch

import (
	"slices"
	"strings"

	"offlint/checks"
	"offlint/fixes"
	"offlint/internal/ir"
	"offlint/internal/runtimes/jobs"
	"offlint/internal/source"
)

// Rules lists the group's rules by name.
var Rules = []*checks.Rule{
	BrokenAssignment, HardcodedHost, InvalidValue, LineEndings, MissingProgram,
	ObsoleteSetting, PinCount, ResourceMismatch, SettingWithoutEffect, UnknownVariable,
}

const longestValue = 60

// quote shows a word's value, or the word as it is written if it has holes.
func quote(word ir.Word) string {
	if !word.Known() || len(word.Text) > longestValue {
		return checks.Quote(word.Span)
	}
	return "`" + word.Text + "`"
}

// writtenAt shows where a word's value is spelled out, if that is not where it is used.
func writtenAt(word ir.Word) []checks.Location {
	if literal, ok := word.Literal(); ok && !word.Span.Contains(literal) {
		return []checks.Location{{Span: literal, Label: "the value comes from here"}}
	}
	return nil
}

// respell returns the unsafe fix that replaces a word's text where it is spelled out, or nil if it is pieced together.
func respell(word ir.Word, text string) *fixes.Fix {
	literal, ok := word.Literal()
	if !ok || text == "" {
		return nil
	}
	written := text
	if strings.ContainsAny(text, ";!*$") {
		// Only a word without quotes of its own is sure to stay one word between new ones.
		if literal == word.Span {
			written = `'` + text + `'`
		} else if !word.Span.Contains(literal) {
			return nil
		}
	}
	return unsafeFix("Write `"+text+"`", fixes.Edit{Span: literal, Text: written})
}

func unsafeFix(title string, edits ...fixes.Edit) *fixes.Fix {
	return &fixes.Fix{Title: title, Edits: edits}
}

func endOf(span source.Span) source.Span { return span.File.Span(int(span.End), int(span.End)) }

// between returns the stretch from one span to a later one, if they lie in that order on one line.
func between(first, second source.Span) (source.Span, bool) {
	if !first.IsValid() || first.File != second.File || first.End > second.Start || first.To().Line != second.From().Line {
		return source.Span{}, false
	}
	return first.File.Span(int(first.End), int(second.Start)), true
}

// maxUses bounds the work on a variable. One that is expanded more often is taken to be passed on.
const maxUses = 32

// isPassedOn reports whether a variable's value may reach a program in another way than by its own name.
func isPassedOn(job *jobs.Job, setting *ir.Setting) bool {
	return len(setting.Uses) > maxUses || slices.ContainsFunc(setting.Uses, func(use source.Span) bool {
		isShown := slices.ContainsFunc(job.Commands, func(command *ir.Command) bool {
			return command.Span.Contains(use) && !command.Output.Span.IsValid() && slices.Contains([]string{"echo", "printf", "[", "test"}, command.Name())
		})
		return !isShown && !slices.ContainsFunc(job.Launches, func(launch *jobs.Launch) bool {
			return launch.Span.Contains(use) && !launch.Unread && use.End <= launch.Segments[0].Program.Span.Start
		})
	})
}
