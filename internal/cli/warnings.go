package cli

import (
	"os"

	"offlint/checks"
	"offlint/internal/project"
	"offlint/internal/project/discover"
)

// warnOfSetup says what would otherwise make a run check less than the user expects.
func (r *checkRun) warnOfSetup(workspace *project.Workspace, paths []string) {
	if workspace.Crowded() {
		r.say("offlint: %s is too large to take for a project, so only the files beside those named are read; "+
			"put an %s at the top of the project", workspace.Root().Folder, discover.ConfigName)
	}
	settings := workspace.Config()
	if len(settings.Rules) == 0 {
		r.warn("no rule is selected")
	}
	for _, folder := range settings.Preprocess.IncludeDirs {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			r.warn("there is no folder %s to search for included files", folder)
		}
	}
	var skipped []string
	for _, path := range paths {
		if settings.Suffixes.IsUnknown(path) {
			skipped = append(skipped, path)
		}
	}
	if len(skipped) > 0 {
		r.warn("skipped %s with a suffix of no known language, such as %s; `[suffixes]` in %s can add one",
			checks.Counted(len(skipped), "file"), skipped[0], discover.ConfigName)
	}
}

func (a *app) warn(format string, args ...any) { a.say("offlint: warning: "+format, args...) }
