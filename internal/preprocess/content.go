package preprocess

import (
	"bytes"
	"slices"

	"offlint/internal/ir"
)

type featureKind uint8

const (
	nameFeature          featureKind = iota
	commentedNameFeature             // as in "!NAME", where NAME may stand for "$acc"
	sentinelFeature                  // the word after "!$" or "!@", which may be empty
	commentFeature
	spliceFeature
	templateFeature // "${...}$" and its kin
)

type visitor func(kind featureKind, start, end int)

// walk may leave out the names that are not wanted; nil stands for all.
func (o *outline) walk(from, to int32, wanted *symbolTable, visit visitor) {
	if o.language == ir.Fortran {
		walkFortran(o.Content[:to], int(from), o.fixedForm, wanted, visit)
	} else {
		walkCpp(o.Content[:to], int(from), visit)
	}
}

// eachStretch visits the text between directives, with the branch that it is in.
func (o *outline) eachStretch(visit func(from, to int32, within *branch)) {
	from := int32(o.start)
	var within *branch
	for i := range o.directives {
		d := &o.directives[i]
		visit(from, d.start, within)
		from, within = d.end, d.within
		if d.opens != nil && !d.opens.isGuard {
			within = d.opens
		}
	}
	visit(from, int32(len(o.Content)), within)
}

// content is what a stretch of code holds, as far as choosing branches goes.
type content struct {
	marks         ir.Marks
	hasStatements bool
	hasError      bool
	// resemblesDirective says that a line may be a part of a directive, or one that is mistyped.
	resemblesDirective bool
}

func (o *outline) surveyContent(sentinels []int32) {
	o.eachStretch(func(from, to int32, within *branch) {
		if within != nil {
			within.marks |= o.marksIn(from, to)
			within.hasStatements = within.hasStatements || o.hasStatements(from, to)
			within.resemblesDirective = within.resemblesDirective || o.language == ir.Fortran && hasSentinelLookalike(o.Content[from:to])
		}
		for ; len(sentinels) > 0 && sentinels[0] <= to; sentinels = sentinels[1:] {
			if within == nil {
				o.unguarded |= marksOfDirective(o.Content, int(sentinels[0]))
			}
		}
	})
	for i := range o.directives {
		switch d := &o.directives[i]; {
		case d.within != nil:
			d.within.marks |= o.marksOfLine(d)
			d.within.hasError = d.within.hasError || d.kind == errorDirective
			d.within.resemblesDirective = d.within.resemblesDirective || d.kind == pragmaDirective && o.hasDirectiveWord(d)
		case d.kind == pragmaDirective:
			o.unguarded |= o.marksOfLine(d)
		}
	}
}

// findMarks reports whether any of the file has marks. It may cost a pass over the text, which most files are spared.
func (o *outline) findMarks() (found bool) {
	for i := range o.directives {
		d := &o.directives[i]
		found = found || d.opens != nil && d.opens.marks != 0 || o.marksOfLine(d) != 0
	}
	o.eachStretch(func(from, to int32, within *branch) { found = found || within == nil && o.marksIn(from, to) != 0 })
	return found
}

func (o *outline) marksIn(from, to int32) (marks ir.Marks) {
	src := o.Content[:to]
	o.walk(from, to, nil, func(kind featureKind, start, end int) {
		switch kind {
		case nameFeature:
			marks |= marksOfName(src, start, end, o.language)
		case sentinelFeature:
			marks |= marksOfDirective(src, start)
		}
	})
	return marks
}

func (o *outline) marksOfLine(d *directive) (marks ir.Marks) {
	src := o.Content[:d.end]
	switch d.kind {
	case includeDirective:
		return marksOfHeader(d.header.path)
	case pragmaDirective:
		return marksOfDirective(src, skipAll(src, int(d.operands), &isBlank))
	case defineDirective:
		lex := o.lexer(d.operands, d.end)
		lex.next()
		for t := lex.next(); t.kind != tokenEnd; t = lex.next() {
			if t.kind == tokenName {
				marks |= marksOfName(src, int(t.start), int(t.end), o.language)
			} else if t.is("$") || t.is("(") && hasAt(src, int(t.end), "omp ") || t.is("(") && hasAt(src, int(t.end), "acc ") {
				marks |= marksOfDirective(src, int(t.end))
			}
		}
	}
	return marks
}

var targetWords = [][]byte{[]byte("target"), []byte("requires"), []byte("interop"), []byte("dispatch"), []byte("teams"), []byte("map(")}

// marksOfDirective judges the line from a family word, such as "acc".
func marksOfDirective(src []byte, at int) ir.Marks {
	switch {
	case hasFoldedAt(src, at, "acc"):
		return ir.MarkOpenACC
	case hasFoldedAt(src, at, "cuf"):
		return ir.MarkCUDA
	case !hasFoldedAt(src, at, "omp"):
		return 0
	}
	line := bytes.ToLower(src[at:lineEnd(src, at)])
	for _, word := range targetWords {
		if index := bytes.Index(line, word); index > 0 && !isWord[line[index-1]] && !bytes.ContainsAny(line[:index], "(!/") {
			return ir.MarkOpenMPTarget
		}
	}
	if rest := bytes.TrimSpace(line[len("omp"):]); len(rest) == 0 || rest[0] == '&' {
		return 0
	}
	return ir.MarkOpenMPHost
}

type namePrefix struct {
	prefix string
	marks  ir.Marks
}

// The first match wins. A prefix that ends in "*" must be followed, in C++, by a capital.
var namePrefixes = groupByInitial([]namePrefix{
	// Not all of "acc_", which is a common name for an accumulator.
	{"acc_get_", ir.MarkOpenACC}, {"acc_set_", ir.MarkOpenACC}, {"acc_init", ir.MarkOpenACC}, {"acc_shutdown", ir.MarkOpenACC},
	{"acc_async", ir.MarkOpenACC}, {"acc_wait", ir.MarkOpenACC}, {"acc_malloc", ir.MarkOpenACC}, {"acc_free", ir.MarkOpenACC},
	{"acc_copyin", ir.MarkOpenACC}, {"acc_copyout", ir.MarkOpenACC}, {"acc_create", ir.MarkOpenACC}, {"acc_delete", ir.MarkOpenACC},
	{"acc_update_", ir.MarkOpenACC}, {"acc_map_", ir.MarkOpenACC}, {"acc_unmap_", ir.MarkOpenACC}, {"acc_device", ir.MarkOpenACC},
	{"acc_hostptr", ir.MarkOpenACC}, {"acc_is_present", ir.MarkOpenACC}, {"acc_memcpy", ir.MarkOpenACC}, {"acc_attach", ir.MarkOpenACC},
	{"acc_detach", ir.MarkOpenACC}, {"acc_on_device", ir.MarkOpenACC}, {"openacc", ir.MarkOpenACC},
	{"omp_target", ir.MarkOpenMPTarget}, {"omp_get_num_devices", ir.MarkOpenMPTarget}, {"omp_get_mapped_ptr", ir.MarkOpenMPTarget},
	{"omp_get_default_device", ir.MarkOpenMPTarget}, {"omp_set_default_device", ir.MarkOpenMPTarget},
	{"omp_get_initial_device", ir.MarkOpenMPTarget}, {"omp_is_initial_device", ir.MarkOpenMPTarget}, {"omp_", ir.MarkOpenMPHost},
	{"cuda*", ir.MarkCUDA}, {"cublas*", ir.MarkCUDA}, {"cufft*", ir.MarkCUDA}, {"cusolver*", ir.MarkCUDA},
	{"cusparse*", ir.MarkCUDA}, {"curand*", ir.MarkCUDA},
	{"__global__", ir.MarkCUDA | ir.MarkHIP}, {"__device__", ir.MarkCUDA | ir.MarkHIP}, {"__shared__", ir.MarkCUDA | ir.MarkHIP},
	{"hip*", ir.MarkHIP}, {"hipblas*", ir.MarkHIP}, {"hipfft*", ir.MarkHIP}, {"rocblas_", ir.MarkHIP}, {"rocfft_", ir.MarkHIP},
	{"mpi_", ir.MarkMPI}, {"MPI_", ir.MarkMPI},
})

func groupByInitial(prefixes []namePrefix) (groups [256][]namePrefix) {
	for _, p := range prefixes {
		initial := p.prefix[0] | 0x20
		groups[initial] = append(groups[initial], p)
	}
	return groups
}

func marksOfName(src []byte, start, end int, language ir.Language) ir.Marks {
	name := src[start:end]
	if len(name) < len("mpi") {
		return 0
	}
	if language == ir.Fortran {
		return marksOfFortranName(name, src[end:])
	}
	switch string(name) {
	case "sycl", "dpct":
		return ir.MarkSYCL
	case "_Pragma":
		return marksOfDirective(src, skipAll(src, end, &opensPragmaText))
	}
	for _, p := range namePrefixes[name[0]|0x20] {
		size := len(p.prefix) - 1
		if hasAt(name, 0, p.prefix) || p.prefix[size] == '*' && hasAt(name, 0, p.prefix[:size]) && len(name) > size && 'A' <= name[size] && name[size] <= 'Z' {
			return p.marks
		}
	}
	return 0
}

var opensPragmaText = setOf(" \t(\"")

func marksOfFortranName(name, after []byte) ir.Marks {
	isWordOf := func(word string) bool { return len(name) == len(word) && hasFoldedAt(name, 0, word) }
	switch {
	case isWordOf("mpi"):
		return ir.MarkMPI
	case isWordOf("attributes") && hasAt(after, skipAll(after, 0, &isBlank), "("),
		(isWordOf("device") || isWordOf("pinned") || isWordOf("managed")) && bytes.Contains(after[:lineEnd(after, 0)], []byte("::")):
		return ir.MarkCUDA
	}
	for _, p := range namePrefixes[name[0]|0x20] {
		if size := len(p.prefix) - 1; hasFoldedAt(name, 0, p.prefix[:size]) && (p.prefix[size] == '*' || hasFoldedAt(name, 0, p.prefix)) {
			return p.marks
		}
	}
	return 0
}

var declaringWords = []string{
	"use", "implicit", "public", "private", "save", "external", "parameter", "import", "module", "interface", "end",
	"integer", "real", "double", "complex", "logical", "character", "type", "class", "common", "dimension", "data",
}

// hasStatements says whether there seems to be more than declarations.
func (o *outline) hasStatements(from, to int32) (found bool) {
	src := o.Content[:to]
	judged := 0
	o.walk(from, to, nil, func(kind featureKind, start, end int) {
		if kind != nameFeature || found || start < judged {
			return
		}
		if o.language != ir.Fortran {
			next := skipAll(src, end, &isBlank)
			found = next < len(src) && bytes.IndexByte([]byte("(=[+-"), src[next]) >= 0 || string(src[start:end]) == "return"
			return
		}
		judged = lineEnd(src, end)
		for judged < len(src) && bytes.HasSuffix(bytes.TrimSpace(src[start:judged]), []byte("&")) {
			judged = lineEnd(src, judged+1)
		}
		found = !bytes.Contains(src[end:judged], []byte("::")) &&
			!slices.ContainsFunc(declaringWords, func(word string) bool { return end-start == len(word) && hasFoldedAt(src, start, word) })
	})
	return found
}
