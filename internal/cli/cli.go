// Package cli is offlint's command line.
package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"offlint/internal/project/config"
	"offlint/internal/project/discover"
	"offlint/internal/report"
	"offlint/internal/spelling"
)

// The exit codes.
const (
	exitClean    = 0
	exitFindings = 1
	exitFailure  = 2
)

type colorMode uint8

const (
	colorAuto colorMode = iota
	colorAlways
	colorNever
)

var colorModes = config.Choice[colorMode]{"auto": colorAuto, "always": colorAlways, "never": colorNever}

// An app is one invocation.
type app struct {
	version  string
	workDir  string // without links, so that ".." means what it means to the system
	shellDir string // the same folder, as the user reached it
	color    colorMode
	status   int
}

// Main runs the command in os.Args and returns its exit code. version is empty outside releases.
func Main(version string) int {
	fitAddressSpace()
	a := &app{version: cmp.Or(version, builtVersion())}
	var err error
	if a.shellDir, err = os.Getwd(); err == nil {
		a.workDir, err = filepath.EvalSymlinks(a.shellDir)
	}
	if err == nil {
		err = a.rootCommand().Execute()
	}
	if err != nil {
		a.fail(err)
	}
	return a.status
}

func builtVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "0.0.0-dev"
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "offlint",
		Short:         "Find faults in GPU-offload and MPI code, in Fortran, C and C++",
		Version:       a.version,
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          cobra.ArbitraryArgs,
		RunE:          a.missingCommand,
	}
	root.SetVersionTemplate("offlint {{.Version}}\n")
	root.Flags().BoolP("version", "V", false, "print the version")
	root.SetFlagErrorFunc(explainFlagError)
	addChoice(root, root.PersistentFlags(), "color", "when to use colour", colorModes, func(mode colorMode) { a.color = mode })
	root.AddCommand(a.checkCommand(), a.ruleCommand(), a.serverCommand())
	return root
}

func (a *app) missingCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		a.status = exitFailure
		root.SetOut(os.Stderr)
		return root.Help()
	}
	if _, err := os.Stat(args[0]); err == nil {
		return fmt.Errorf("unknown command `%s`; did you mean `offlint check %s`?", args[0], args[0])
	}
	var names []string
	for _, command := range root.Commands() {
		if !command.Hidden {
			names = append(names, command.Name())
		}
	}
	return spelling.Unknown("command", args[0], names, "`offlint --help` lists them")
}

func (a *app) absolute(path string) string {
	switch path = filepath.Clean(path); {
	case !filepath.IsAbs(path):
		return filepath.Join(a.workDir, path)
	case discover.Within(a.shellDir, path):
		return filepath.Join(a.workDir, path[len(a.shellDir):])
	}
	return path
}

// say prints a line on standard error, with paths taken from the working folder.
func (a *app) say(format string, args ...any) {
	line := " " + fmt.Sprintf(format, args...)
	line = strings.ReplaceAll(line, " "+a.workDir+string(filepath.Separator), " ")
	_, _ = fmt.Fprintln(os.Stderr, report.Sanitize(line[1:]))
}

func (a *app) fail(err error) {
	a.status = exitFailure
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			a.fail(part)
		}
		return
	}
	a.say("offlint: error: %v", err)
}

func (a *app) usesColor(out io.Writer) bool {
	if a.color != colorAuto {
		return a.color == colorAlways
	}
	return os.Getenv("NO_COLOR") == "" && isTerminal(out)
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}
