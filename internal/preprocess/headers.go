package preprocess

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"offlint/internal/ir"
	"offlint/internal/source"
)

type headerName struct {
	path   string
	angled bool
}

// parseHeaderName reads a name in quotes or angle brackets. Its path is empty if there is none.
func parseHeaderName(src []byte, at int) (name headerName, end int) {
	at = skipAll(src, at, &isBlank)
	if at == len(src) {
		return name, at
	}
	if kind := strings.IndexByte(`"'<`, src[at]); kind >= 0 {
		if length := bytes.IndexByte(src[at+1:lineEnd(src, at)], `"'>`[kind]); length > 0 {
			written := string(src[at+1 : at+1+length])
			return headerName{path: strings.ReplaceAll(written, `\`, "/"), angled: src[at] == '<'}, at + length + 2
		}
	}
	return name, at
}

var headerSuffixes = []string{".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".inc", ".inl", ".ipp", ".tpp", ".txx", ".tcc", ".def", ".fh", ".fi"}

// IsHeaderPath goes by the suffix.
func IsHeaderPath(name string) bool {
	return slices.Contains(headerSuffixes, strings.ToLower(filepath.Ext(name)))
}

// Runtime headers by name, or by folder where the key ends in a slash.
var runtimeHeaders = map[string]ir.Marks{
	"mpi.h": ir.MarkMPI, "mpif.h": ir.MarkMPI, "mpi-ext.h": ir.MarkMPI,
	"omp.h": ir.MarkOpenMPHost, "omp_lib.h": ir.MarkOpenMPHost,
	"openacc.h": ir.MarkOpenACC, "openacc_lib.h": ir.MarkOpenACC, "accel.h": ir.MarkOpenACC,
	"cuda.h": ir.MarkCUDA, "cuda_runtime.h": ir.MarkCUDA, "cuda_runtime_api.h": ir.MarkCUDA, "cuda_fp16.h": ir.MarkCUDA,
	"cuda_bf16.h": ir.MarkCUDA, "cublas.h": ir.MarkCUDA, "cublas_v2.h": ir.MarkCUDA, "cufft.h": ir.MarkCUDA,
	"cusparse.h": ir.MarkCUDA, "cusolverDn.h": ir.MarkCUDA, "curand.h": ir.MarkCUDA, "curand_kernel.h": ir.MarkCUDA,
	"cooperative_groups.h": ir.MarkCUDA, "device_launch_parameters.h": ir.MarkCUDA, "nccl.h": ir.MarkCUDA,
	"hip/": ir.MarkHIP, "hipblas/": ir.MarkHIP, "hipfft/": ir.MarkHIP, "rocblas/": ir.MarkHIP,
	"sycl/": ir.MarkSYCL, "sycl.hpp": ir.MarkSYCL, "CL/sycl.hpp": ir.MarkSYCL, "dpct/": ir.MarkSYCL,
}

var systemHeaders = strings.Fields(`assert.h complex.h ctype.h errno.h fenv.h float.h inttypes.h limits.h locale.h
	malloc.h math.h memory.h setjmp.h signal.h stdalign.h stdarg.h stdatomic.h stdbool.h stddef.h stdint.h stdio.h stdlib.h
	string.h strings.h tgmath.h threads.h time.h wchar.h wctype.h alloca.h dirent.h dlfcn.h endian.h err.h error.h execinfo.h
	fcntl.h features.h getopt.h glob.h io.h libgen.h netdb.h poll.h pthread.h pwd.h regex.h sched.h search.h semaphore.h
	syslog.h termios.h unistd.h windows.h sys/ bits/ linux/ asm/ arpa/ netinet/`)

// topOf returns a path's first folder with its slash, or else the path.
func topOf(name string) string {
	if slash := strings.IndexByte(name, '/'); slash >= 0 {
		return name[:slash+1]
	}
	return name
}

func marksOfHeader(name string) ir.Marks { return runtimeHeaders[name] | runtimeHeaders[topOf(name)] }

func (h headerName) isSystem() bool {
	return slices.Contains(systemHeaders, topOf(h.path)) || h.angled && !strings.ContainsAny(h.path, "./")
}

// headerSearch finds included files. It is valid while the set of files stays the same.
type headerSearch struct {
	includeDirs []string
	listed      map[string]bool
	byBase      map[string][]string

	mutex  sync.Mutex
	files  Files
	opened map[string]*source.File // those that are not sources; nil where there is no such file
}

func newHeaderSearch(includeDirs, paths []string) *headerSearch {
	s := &headerSearch{includeDirs: includeDirs, listed: map[string]bool{}, byBase: map[string][]string{}, opened: map[string]*source.File{}}
	for _, name := range paths {
		if !s.listed[name] {
			s.listed[name] = true
			s.byBase[filepath.Base(name)] = append(s.byBase[filepath.Base(name)], name)
		}
	}
	return s
}

func (s *headerSearch) open(name string) *source.File {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	file, tried := s.opened[name]
	if !tried {
		file = s.files.Open(name)
		s.opened[name] = file
	}
	return file
}

func (s *headerSearch) exists(name string) bool { return s.listed[name] || s.open(name) != nil }

// find returns the path of the file that from includes, or "".
func (s *headerSearch) find(from string, header headerName) string {
	// A runtime's header, or a stand-in for it, would expand the very names that the analysis knows.
	marks := marksOfHeader(header.path)
	isRuntime := marks != 0 && (header.angled || !marks.Has(ir.MarkCUDA|ir.MarkHIP|ir.MarkSYCL))
	if header.path == "" || isRuntime || header.angled && header.isSystem() {
		return ""
	}
	if filepath.IsAbs(header.path) {
		if name := filepath.Clean(header.path); s.exists(name) {
			return name
		}
		return ""
	}
	if beside := filepath.Join(filepath.Dir(from), header.path); !header.angled && s.exists(beside) {
		return beside
	}
	if runtimeHeaders[header.path] != 0 || topOf(header.path) == "dpct/" {
		return ""
	}
	for _, dir := range s.includeDirs {
		if name := filepath.Join(dir, header.path); name != from && s.exists(name) {
			return name
		}
	}
	return s.nearest(from, header)
}

// nearest prefers the most folders in common with from, then the fewest beyond those.
func (s *headerSearch) nearest(from string, header headerName) string {
	suffix := filepath.FromSlash(path.Clean("/" + header.path))
	best, tied := "", false
	var bestRank [2]int
	for _, name := range s.byBase[filepath.Base(suffix)] {
		if name == from || !strings.HasSuffix(name, suffix) {
			continue
		}
		common := 0
		for common < min(len(name), len(from)) && name[common] == from[common] {
			common++
		}
		shared, beyond := strings.Count(name[:common], separator), strings.Count(name[common:], separator)
		if header.isSystem() && (beyond > 1 || strings.Count(from[common:], separator) > 1) {
			continue
		}
		rank := [2]int{shared, -beyond}
		switch order := slices.Compare(rank[:], bestRank[:]); {
		case best == "" || order > 0:
			best, bestRank, tied = name, rank, false
		case order == 0:
			tied = true
		}
	}
	if tied {
		return ""
	}
	return best
}

const separator = string(filepath.Separator)

var fortranOpeners = []string{"!", "subroutine ", "end subroutine", "end interface", "integer", "real(", "real ", "real*", "logical", "common", "parameter", "call ", "use ", "implicit "}

// languageOfHeader judges a header that nobody includes, where both languages use its suffix.
func languageOfHeader(s Source) ir.Language {
	if suffix := strings.ToLower(filepath.Ext(s.File.Path)); suffix != ".h" && suffix != ".inc" {
		return s.Language
	}
	const sample = 16 << 10
	lead := 0
	for line := range bytes.Lines(s.File.Content[:min(sample, len(s.File.Content))]) {
		switch line = bytes.TrimSpace(line); {
		case len(line) == 0 || line[0] == '#':
		case line[0] != '!' && bytes.ContainsAny(line, ";{}"), hasAt(line, 0, "//"), line[0] == '*':
			lead--
		case slices.ContainsFunc(fortranOpeners, func(opener string) bool { return hasFoldedAt(line, 0, opener) }):
			lead++
		}
	}
	switch {
	case lead > 0:
		return ir.Fortran
	case lead < 0:
		return ir.Cpp
	}
	return s.Language
}
