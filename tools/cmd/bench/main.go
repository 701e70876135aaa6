// Bench times offlint beside other tools that read the same tree.
//
//	go -C tools build -o ../dist/bench ./cmd/bench
//	dist/bench -offlint ./offlint -peers ctags TREE
//
// It prints medians of CPU time (user and system), wall time and peak memory, and offlint's
// figures as ratios to each peer's. With -single, offlint checks one file a run instead.
//
// With -server it plays an editor, and prints how soon "offlint server" answers
// edits and how its memory develops. That needs Linux.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"text/tabwriter"
	"time"
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
}

func run(arguments []string, out io.Writer) error {
	flags := flag.NewFlagSet("bench [options] TREE [offlint's options]", flag.ContinueOnError)
	offlint := flags.String("offlint", "offlint", "the `program` to time")
	peerNames := flags.String("peers", "ctags,ast-grep", "the `tools` to compare with: ctags for Fortran, ast-grep or cppcheck for C++, clang-tidy for MPI in C")
	runs := flags.Int("runs", 5, "how often to run each command")
	single := flags.Int("single", 0, "check `n` files, spread evenly over the tree, each on its own")
	match := flags.String("match", `(?i)\.(f|f90|c|cc|cpp|cu|hip)$`, "the `pattern` of the files that -single and -server choose from")
	var session typing
	flags.IntVar(&session.edits, "server", 0, "make `n` edits in an editor")
	flags.IntVar(&session.files, "files", 50, "spread the edits over `n` files")
	flags.StringVar(&session.holding, "holding", "", "edit only files whose text matches this `pattern`")
	flags.DurationVar(&session.pause, "pause", 300*time.Millisecond, "the longest `time` between two edits")
	if err := flags.Parse(arguments); err != nil {
		return err
	}
	if flags.NArg() == 0 || *runs < 1 || session.files < 1 {
		flags.Usage()
		return errors.New("name a tree, and at least one run and one file")
	}
	tree := flags.Arg(0)
	program, err := exec.LookPath(*offlint)
	if err == nil {
		program, err = filepath.Abs(program)
	}
	if err != nil {
		return err
	}
	if session.edits > 0 {
		return session.run(program, tree, *match, out)
	}
	check := append([]string{program, "check"}, flags.Args()[1:]...)

	subjects := []*subject{{name: "offlint", commands: repeated(check, *runs)}}
	if *single > 0 {
		files, err := sampleFiles(tree, *match, *single, func(string) bool { return true })
		if err != nil {
			return err
		}
		subjects[0] = &subject{name: fmt.Sprintf("offlint, one of %d files", len(files)), commands: eachFile(check, files)}
	}
	for name := range strings.FieldsFuncSeq(*peerNames, func(r rune) bool { return r == ',' }) {
		command, err := peerCommand(name, tree)
		if err != nil {
			return err
		}
		subjects = append(subjects, &subject{name: name, commands: repeated(command, *runs)})
	}
	if err := measureAll(tree, subjects); err != nil {
		return err
	}
	return printTable(out, subjects)
}

// sampleFiles returns up to count matching files, at even steps through the tree, relative to it.
func sampleFiles(tree, match string, count int, suits func(path string) bool) ([]string, error) {
	pattern, err := regexp.Compile(match)
	if err != nil {
		return nil, err
	}
	var files []string
	err = fs.WalkDir(os.DirFS(tree), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && pattern.MatchString(path) && suits(path) {
			files = append(files, path)
		}
		return err
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("no suitable file in %s matches %s", tree, match)
	}
	sample := make([]string, min(count, len(files)))
	for i := range sample {
		sample[i] = files[i*len(files)/len(sample)]
	}
	return sample, err
}

func printTable(out io.Writer, subjects []*subject) error {
	text := "\tCPU\twall\tpeak memory\n"
	for _, s := range subjects {
		m := s.median()
		text += fmt.Sprintf("%s\t%.3f s\t%.3f s\t%.0f MB\n", s.name, m.cpu, m.wall, m.megabytes)
	}
	ours := subjects[0].median()
	for _, peer := range subjects[1:] {
		m := peer.median()
		text += fmt.Sprintf("offlint / %s\t%.2fx\t%.2fx\t%.2fx\n", peer.name, ours.cpu/m.cpu, ours.wall/m.wall, ours.megabytes/m.megabytes)
	}
	return writeTable(out, text)
}

func writeTable(out io.Writer, text string) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	_, err := io.WriteString(table, text)
	return errors.Join(err, table.Flush())
}
