package jobs

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"offlint/internal/ir"
)

// Syntax is the form of a variable's values. Where runtimes differ, it is the widest.
type Syntax struct {
	Takes string // completes "it takes ..."

	pattern func() *regexp.Regexp
	isOpen  bool                // runtimes add words of their own, so that only a near miss is refused
	foreign string              // characters that no value has
	words   []string            // to suggest
	mend    func(string) string // a guess at what was meant, if there is one beyond the words
}

func syntax(takes, pattern string, words ...string) *Syntax {
	compile := func() *regexp.Regexp { return regexp.MustCompile(`(?i)^\s*(?:` + pattern + `)\s*$`) }
	return &Syntax{Takes: takes, pattern: sync.OnceValue(compile), words: words}
}

func oneOf(words ...string) *Syntax {
	last := len(words) - 1
	return syntax("`"+strings.Join(words[:last], "`, `")+"` or `"+words[last]+"`", strings.Join(words, "|"), words...)
}

func (s *Syntax) mendedBy(mend func(string) string) *Syntax {
	s.mend = mend
	return s
}

func (s *Syntax) without(foreign string) *Syntax {
	s.foreign = foreign
	return s
}

func listOf(item string) string { return `(?:` + item + `)(?:\s*,\s*(?:` + item + `))*,?` }

const (
	onWords      = `1|enable|enabled|yes|on|true`
	offWords     = `0|disable|disabled|no|off|false|none`
	cpuRange     = `\d+(?:-\d+)?`
	selectorTerm = `!?(?:\*|level_zero|ext_oneapi_level_zero|opencl|cuda|ext_oneapi_cuda|hip|ext_oneapi_hip|native_cpu|esimd_emulator|offload|host):` +
		selectorDevice + `(?:,` + selectorDevice + `)*`
	selectorDevice = `(?:cpu|gpu|fpga|acc|host|\*|\d+)(?:\.(?:\*|\d+)){0,2}`
)

var syntaxes = map[string]*Syntax{
	"switch": syntax("`1` or `0`, or a word such as `on` or `off`", onWords+"|"+offWords+`|\d+|\.true\.|\.false\.`, "enable", "disable", "true", "false"),
	"count":  syntax("a number above zero", `0*[1-9]\d*`),
	"counts": syntax("a number above zero, or a list of them with commas", listOf(`\+?0*[1-9]\d*`)),
	"level":  syntax("a number", `-?\d+|`+onWords+"|"+offWords),
	"device": syntax("a device's number", `-?\d+|initial|invalid|.*[(\[].*`),
	"debug":  syntax("a number, which flags may follow after a comma", `[+-]?\d+(?:,.*)?`),
	"size":   syntax("a whole number, with `B`, `K`, `M` or `G` after it if wanted", `\d+\s*(?:[kmgt]?b?)`),

	"progress-cpus": syntax("one node's CPU numbers, with commas and without host names", listOf(cpuRange)+"|auto|"+onWords+"|"+offWords).
		mendedBy(withCommas).without(":"),
	"processors": syntax("CPU numbers and ranges with commas, or a set such as `allcores`",
		listOf(cpuRange)+`|(?:all|allcores|allsocks|allsockets)(?::.*)?|:?(?:map|grain|shift|preoffset|postoffset|offset)=.*`, "allcores").mendedBy(withCommas),
	"domain": syntax("a shape such as `core`, `socket` or `numa`, a size such as `omp` or `auto`, or masks in brackets",
		`(?:core|socket|sock|numa|node|tile|cache[123]?|omp|auto|\d+)(?::\w+)?|\[.*\]`, "core", "socket", "numa", "node", "auto", "cache"),
	"fabrics": syntax("`shm:ofi`, `ofi` or `shm`", `(?:shm|ofi|dapl|tcp|tmi|ofa)(?::(?:shm|ofi|dapl|tcp|tmi|ofa))?`, "shm:ofi"),

	"binding": syntax("`true`, `false`, or a list of `close`, `spread` and `primary`",
		onWords+"|"+offWords+"|intel|"+listOf(`close|spread|primary|master`), "true", "false", "close", "spread", "primary", "master"),
	"places": syntax("`threads`, `cores`, `sockets`, `ll_caches`, `numa_domains`, or a list of places such as `{0:4},{4:4}`",
		`(?:threads|cores|sockets|ll_caches|numa_domains)\s*(?:[(:].*)?|[!{\d][-+\d\s{}:,!]*`, "threads", "cores", "sockets", "ll_caches", "numa_domains"),
	"schedule": syntax("`static`, `dynamic`, `guided` or `auto`, and a chunk size after a comma if wanted",
		`(?:\w+\s*:\s*)?(?:static|dynamic|guided|auto|trapezoidal|static_steal)\s*(?:,\s*\d+)?`, "static", "dynamic", "guided").mendedBy(withCommas),

	// A word that names no device is the usual way to hide them all.
	"devices": syntax("device numbers or UUIDs, with commas", listOf(`-?\d+|(?:GPU|MIG)-[\w/-]+`)+`|none|void|NoDevFiles|cpu|-|,`).mendedBy(asList),
	"tiles":   syntax("devices as `0` or tiles as `0.1`, with commas", listOf(`-?\d+(?:\.\d+){0,2}`)+`|default`).mendedBy(asList),
	"selector": syntax("terms of the form `backend:device`, such as `level_zero:gpu` or `*:0,1`, with `;` between them",
		selectorTerm+`(?:;`+selectorTerm+`)*;?`).mendedBy(asSelector),
}

// Accepts reports whether a value has the syntax.
func (s *Syntax) Accepts(value string) bool { return s.pattern().MatchString(value) }

// Refuses reports whether a word is outside the syntax, whatever its holes stand for.
func (s *Syntax) Refuses(value ir.Word) bool {
	if !value.Known() {
		return strings.ContainsAny(value.Text, s.foreign)
	}
	return strings.TrimSpace(value.Text) != "" && !s.Accepts(value.Text) && (!s.isOpen || s.Mended(value.Text) != "")
}

// Mended returns the valid value that an invalid one evidently stands for, or "".
func (s *Syntax) Mended(value string) string {
	if strings.Contains(value, ir.Hole) {
		return ""
	}
	mended := nearestWord(value, s.words)
	if mended == "" && s.mend != nil {
		mended = s.mend(value)
	}
	if mended == "" || !s.Accepts(mended) {
		return ""
	}
	return mended
}

func withCommas(value string) string {
	return strings.Join(strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" ;,[]", r) }), ",")
}

// asList also spells out a short range.
func asList(value string) string {
	const longest = 16
	first, last, isRange := rangeOf(value)
	if !isRange || last-first >= longest {
		return withCommas(value)
	}
	var items []string
	for item := first; item <= last; item++ {
		items = append(items, strconv.Itoa(item))
	}
	return strings.Join(items, ",")
}

func rangeOf(text string) (first, last int, isRange bool) {
	from, to, _ := strings.Cut(strings.TrimSpace(text), "-")
	first, fromErr := strconv.Atoi(from)
	last, toErr := strconv.Atoi(to)
	return first, last, fromErr == nil && toErr == nil && first <= last
}

// asSelector rewrites a filter, whose terms have up to three optional parts and commas between them.
func asSelector(value string) string {
	backends := []string{"level_zero", "opencl", "cuda"}
	var terms []string
	for term := range strings.FieldsFuncSeq(strings.ToLower(value), func(r rune) bool { return r == ',' || r == ';' }) {
		parts := strings.Split(strings.TrimPrefix(term, "pi_"), ":")
		if backend := nearestWord(parts[0], backends); backend != "" {
			parts[0] = backend
		}
		switch isBackend := slices.Contains(backends, parts[0]) || parts[0] == "hip"; {
		case len(parts) == 1 && isBackend:
			parts = append(parts, "*")
		case len(parts) == 1 && len(terms) > 0:
			terms[len(terms)-1] += "," + term
			continue
		case len(parts) == 1:
			parts = []string{"*", term}
		case len(parts) == 3 && parts[0] != "opencl" && parts[1] == "gpu":
			// These backends have only GPUs, so the number means the same without the type.
			parts = []string{parts[0], parts[2]}
		}
		terms = append(terms, strings.Join(parts, ":"))
	}
	return strings.Join(terms, ";")
}

var isOff = syntax("", offWords)

// IsOff reports whether the value of a switch turns it off.
func IsOff(value string) bool { return value == "" || isOff.Accepts(value) }

var isCPUList = syntax("", listOf(cpuRange))

// CountCPUs returns the length of a list of CPU numbers and ranges, or 0 for any other value.
func CountCPUs(value string) int {
	if !isCPUList.Accepts(value) {
		return 0
	}
	count := 0
	for item := range strings.SplitSeq(strings.TrimRight(value, ", "), ",") {
		first, last, isRange := rangeOf(item)
		if count++; isRange {
			count += last - first
		}
	}
	return count
}
