package launch

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"offlint/checks"
	"offlint/internal/ir"
	"offlint/internal/runtimes/jobs"
)

//go:embed hardcoded_host.md
var hardcodedHostPage string

// HardcodedHost reports host names in a job whose nodes a scheduler chooses.
var HardcodedHost = &checks.Rule{
	Name: "launch-hardcoded-host", Group: checks.Launch, Level: checks.Warning, Page: hardcodedHostPage,
	Job: checkHardcodedHost,
}

func checkHardcodedHost(pass *checks.Pass, job *jobs.Job) {
	allocation := job.Allocation
	if allocation.Scheduler == nil || allocation.NamesHosts || job.Fragment {
		return
	}
	for _, launch := range job.Launches {
		var names []ir.Word
		for _, segment := range launch.Segments {
			for _, list := range segment.Hosts {
				names = append(names, list.Split(",")...)
			}
		}
		names = slices.DeleteFunc(append(names, writtenHosts(job, launch)...), func(name ir.Word) bool { return !isHostName(name) })
		if len(names) == 0 {
			continue
		}
		name, _, _ := names[0].Cut(":")
		finding := &checks.Finding{
			Message: fmt.Sprintf("the launch names the host %s, but %s chooses the nodes anew for each job", quote(name), allocation.Scheduler.Name),
			Span:    name.Span, Related: writtenAt(name),
			Help: "Take the names from " + allocation.Scheduler.NodeFile + ", or leave the placing to the launcher.",
		}
		for _, other := range names[1:] {
			if !other.Span.Contains(name.Span) {
				finding.Related = append(finding.Related, checks.Location{Span: other.Span, Label: "also a fixed name"})
			}
		}
		finding.Related = append(finding.Related, checks.Location{Span: allocation.Evidence, Label: allocation.Scheduler.Name + " runs the script"})
		pass.Report(finding)
	}
}

// writtenHosts returns the first word of each line that the script writes to a launch's host file.
func writtenHosts(job *jobs.Job, launch *jobs.Launch) []ir.Word {
	if !launch.HostFile.Known() || launch.HostFile.Text == "" {
		return nil
	}
	var lines []ir.Word
	for _, command := range job.Commands[:launch.Index] {
		if command.Output.Text != launch.HostFile.Text {
			continue
		}
		switch name := command.Name(); {
		case name == "echo" && len(command.Words) > 1:
			lines = append(lines, command.Words[1])
		case name == "printf" && len(command.Words) == 2:
			lines = append(lines, command.Words[1].Split(`\n`)...)
		case name == "cat":
			lines = append(lines, command.Input.Split("\n")...)
		}
	}
	for index, line := range lines {
		lines[index], _, _ = line.Cut(" ")
	}
	return lines
}

// isHostName is false for the local host, a relative one such as "+n0", a file and a template's mark.
func isHostName(word ir.Word) bool {
	name, _, _ := strings.Cut(word.Text, ":")
	isLetter := name != "" && 'a' <= name[0]|0x20 && name[0]|0x20 <= 'z'
	isAddress := strings.Count(name, ".") == 3 && strings.Trim(name, "0123456789.") == "" && !strings.HasPrefix(name, "127.")
	return (isLetter || isAddress) && name != "localhost" && !strings.ContainsAny(name, "/"+ir.Hole) && !isPlaceholder(name)
}
