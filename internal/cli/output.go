package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"offlint/checks"
	"offlint/internal/project"
	"offlint/internal/report"
)

// finish prints the outcome of all the projects and sets the exit code.
func (r *checkRun) finish() error {
	r.findings = project.Merge(r.findings)
	if r.totals.Files == 0 {
		r.warn("no Fortran, C or C++ source file was found that is not excluded")
	}
	switch {
	case r.writeBaseline != "":
		return r.saveBaseline()
	case r.diff:
		return r.printDiff()
	}
	return r.printFindings()
}

func (r *checkRun) saveBaseline() error {
	data, err := r.recorded.Encode()
	if err == nil {
		err = writeFile(r.writeBaseline, data)
	}
	if err != nil {
		return fmt.Errorf("cannot write the baseline: %w", err)
	}
	if r.totals.Fixed > 0 {
		r.say("Fixed %s.", checks.Counted(r.totals.Fixed, "finding"))
	}
	r.say("Recorded %s in %s.", checks.Counted(len(r.findings), "finding"), r.writeBaseline)
	return nil
}

func (r *checkRun) printDiff() error {
	if len(r.changes) > 0 {
		r.status = max(r.status, exitFindings)
	}
	err := r.emit(os.Stdout, func(out io.Writer, options report.Options) error {
		exact := r.outputFile != "" || !options.Color && !isTerminal(os.Stdout)
		return report.Diff(out, r.changes, exact, options)
	})
	r.say("Would fix %s in %s.", checks.Counted(r.totals.Fixed, "finding"), checks.Counted(len(r.changes), "file"))
	if len(r.findings) > 0 {
		r.say("After that: %s", report.Summary(r.findings, report.Run{Files: r.totals.Files, Hidden: r.totals.Hidden}))
	}
	return err
}

func (r *checkRun) printFindings() error {
	if r.failing {
		r.status = max(r.status, exitFindings)
	}
	stream := os.Stdout
	if r.fix && r.stdinFile != "" {
		text := r.stdin
		if len(r.changes) > 0 {
			text = r.changes[0].Content
		}
		if _, err := os.Stdout.Write(text); err != nil {
			return err
		}
		stream = os.Stderr
	}
	forPeople := r.format == report.Text || r.format == report.Concise
	err := r.emit(stream, func(out io.Writer, options report.Options) error {
		if r.statistics && forPeople {
			return report.Statistics(out, r.findings, options)
		}
		return report.Write(out, r.findings, options)
	})
	if err == nil && r.statistics && !forPeople {
		err = report.Statistics(os.Stderr, r.findings, report.Options{Color: r.usesColor(os.Stderr)})
	}
	if err == nil && r.totals.Files > 0 {
		r.say("%s", report.Summary(r.findings, r.totals))
	}
	return err
}

// emit prints to the output file, or else to a stream.
func (r *checkRun) emit(stream *os.File, render func(io.Writer, report.Options) error) error {
	options := report.Options{Format: r.format, WorkDir: r.workDir, Root: r.root, Version: r.version, Rules: r.rules}
	if r.outputFile == "" {
		options.Color = r.usesColor(stream)
		return render(stream, options)
	}
	var text bytes.Buffer
	options.Color = r.usesColor(&text)
	if err := render(&text, options); err != nil {
		return err
	}
	return writeFile(r.outputFile, text.Bytes())
}

// writeFile writes in place, since the path may be a pipe or a device such as /dev/stdout.
func writeFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}
