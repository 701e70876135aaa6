package discover

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"offlint/internal/frontend/shell"
)

// MaxSniffed is how many files in one folder may prove to be no script before a search stops opening its others.
const MaxSniffed = 200

// neverScripts holds common suffixes of data and of other languages, and those of templates and backups, which are not what runs.
var neverScripts = strings.Fields(`.a .bak .bin .cif .cmake .csv .dat .diff .err .gif .gz .h5 .html .in .inp .ipynb .j2 .jinja .jpg .js .json .log .mako
	.md .mk .mod .nc .o .orig .out .patch .pdf .pl .png .py .ref .rst .sln .so .svg .template .tex .tmpl .toml .tpl .txt .xml .yaml .yml .zip`)

// MayBeScript reports whether a file's suffix leaves it to the first line to say if it is a script.
func (s Suffixes) MayBeScript(path string) bool {
	suffix := strings.ToLower(filepath.Ext(path))
	_, isSettled := s[suffix]
	return !isSettled && !slices.Contains(neverScripts, suffix) && !strings.HasSuffix(path, "~")
}

// IsUnknown reports whether a path leads to a file with a suffix that may be a source's, but that nothing gives a language.
func (s Suffixes) IsUnknown(path string) bool {
	if filepath.Ext(path) == "" || !s.MayBeScript(path) {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && !sniff(path)
}

// isScript goes by a file's first line, while its folder has sniffs left.
func (w *walker) isScript(path string, mode fs.FileMode, ignored ignores, sniffs *int) bool {
	if *sniffs == 0 || !mode.IsRegular() || !w.Suffixes.MayBeScript(path) {
		return false
	}
	if !sniff(path) {
		*sniffs--
		return false
	}
	return !ignored.match(path, false)
}

// StartsAsScript reports whether a path leads to a regular file whose first line is that of a script.
func StartsAsScript(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && sniff(path)
}

// sniff is StartsAsScript for a file that is known to be regular.
func sniff(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	var head [shell.HeadSize]byte
	size, _ := io.ReadFull(file, head[:])
	return shell.OpensScript(head[:size])
}
