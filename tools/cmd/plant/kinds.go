package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// kind is a way to plant a fault, and the rules that count as finding it.
type kind struct {
	name  string
	edits rewrite
	rules []string
	notes bool // a note counts too
}

const (
	deviceAllocation = `(?:\w+::)*\bmalloc_device\s*(?:<([^;()]+)>)?`
	waitCall         = `\s*\.\s*wait(?:_and_throw)?\s*\(\s*\)`
	mapType          = `(?i)(\bmap\s*\((?:\s*always\s*,?)?\s*)`
)

var (
	// OpenMP's own copyin is about threads, and has no create to go with it.
	mapsData   = matching(`(?i)acc\b|\bmap\s*\(`)
	exitsData  = matching(`(?i)\bexit\s+data\b`)
	staleRules = []string{"stale-host-read", "stale-device-read", "uninitialized-device-read"}
)

var kinds = []kind{
	{name: "device-to-new", rules: []string{"host-pointer-in-kernel", "mismatched-free"},
		edits: allocations("new %[1]s[%[2]s]", "new char[%s]")},
	{name: "device-to-omp", rules: []string{"runtime-memory-mix"},
		edits: allocations("(%[1]s *)omp_target_alloc((%[2]s) * sizeof(%[1]s), 0)", "omp_target_alloc(%s, 0)")},
	{name: "plain-memcpy", rules: []string{"host-memcpy-on-device", "host-memcpy-on-shared"}, notes: true,
		edits: calls(`(?:\w+(?:\(\))?(?:::|\.|->))*\w+(?:\(\))?\s*(?:\.|->)\s*memcpy`, waitCall, plainMemcpy)},
	{name: "drop-update", rules: staleRules,
		edits: inDirectives(matching(`(?i)(acc|omp\s+target)\s+update\b`), replace(`(?s).+`, ""))},
	{name: "drop-wait", rules: []string{"missing-wait", "unordered-queues"},
		edits: replace(waitCall, "")},
	{name: "drop-copy-in", rules: staleRules,
		edits: inDirectives(mapsData, anyOf(replace(mapType+`to\s*:`, "${1}alloc:"), replace(`(?i)\bcopyin\b`, "create")))},
	{name: "drop-copy-out", rules: staleRules,
		edits: anyOf(inDirectives(mapsRegion, copiesOut("alloc", "create")), inDirectives(exitsData, copiesOut("release", "delete")))},
	{name: "swap-direction", rules: []string{"copy-direction"},
		edits: anyOf(replace(`MemcpyHostToDevice\b`, "MemcpyDeviceToHost"), replace(`MemcpyDeviceToHost\b`, "MemcpyHostToDevice"))},
	{name: "swap-operands", rules: append([]string{"copy-direction"}, staleRules...),
		edits: calls(`(?:\.|->)\s*memcpy`, "", swapOperands)},
	{name: "drop-sizeof", rules: []string{"size-not-in-bytes", "copy-overrun"},
		edits: calls(`(?:\b(?:cuda|hip)(?:Malloc|Memcpy|Memset)\w*|\bmalloc_(?:device|shared|host)|\bomp_target_(?:alloc|memcpy)|\.mem(?:cpy|set))`, "", dropSizeof)},
	{name: "change-free", rules: []string{"mismatched-free"},
		edits: calls(`(?:\w*::)*\b(free|cudaFree|hipFree|cudaFreeHost|hipHostFree|omp_target_free|acc_free)`, "", plainFree)},
	{name: "drop-reduction", rules: []string{"missing-reduction"},
		edits: inDirectives(isDeviceLoop, replace(`(?i)\breduction\s*\((?:[^()\n]|\([^()\n]*\))*\)`, ""))},
	{name: "drop-mpi-wait", rules: []string{"mpi-request-leak", "mpi-request-reuse", "mpi-buffer-in-use", "mpi-temporary-buffer"},
		edits: calls(`(?i)\b(call\s+)?mpi?_wait(?:all)?`, "", dropCall)},
	{name: "wrong-datatype", rules: []string{"mpi-type-mismatch"},
		edits: calls(`(?i)\bmpi_i?(?:s?send|recv|sendrecv|bcast|(?:all)?reduce|(?:all)?gatherv?|scatterv?|alltoallv?)`, "", wrongDatatype)},
}

func mapsRegion(directive, before string) bool { return !exitsData(directive, before) }

// copiesOut rewrites the clauses that copy data back, given their replacements in OpenMP and in OpenACC.
func copiesOut(openMP, openACC string) rewrite {
	return anyOf(replace(mapType+`from\s*:`, "${1}"+openMP+":"), replace(`(?i)\bcopyout\b`, openACC))
}

// allocations replaces malloc_device, given formats for its typed and its untyped form.
func allocations(typed, untyped string) rewrite {
	return calls(deviceAllocation, "", func(c call) string {
		switch element := c.groups[1]; {
		case len(c.args) < 2 || strings.HasPrefix(strings.TrimSpace(c.after), "{"):
			return ""
		case element != "":
			return fmt.Sprintf(typed, element, c.args[0])
		}
		return fmt.Sprintf(untyped, c.args[0])
	})
}

var (
	usmPointer = regexp.MustCompile(`(\w+)\s*=[^;=]*\bmalloc_(?:device|shared)\b`)
	word       = regexp.MustCompile(`\w+`)
	sizeFactor = regexp.MustCompile(`\s*\*\s*sizeof\s*\([^()]*\)|\bsizeof\s*\([^()]*\)\s*\*\s*`)
)

func plainMemcpy(c call) string {
	if len(c.args) < 3 {
		return ""
	}
	operands := word.FindAllString(c.args[0]+" "+c.args[1], -1)
	for _, m := range usmPointer.FindAllStringSubmatch(c.file.text, -1) {
		if slices.Contains(operands, m[1]) {
			return "memcpy(" + strings.Join(c.args[:3], ", ") + ")"
		}
	}
	return ""
}

func swapOperands(c call) string {
	if len(c.args) < 3 {
		return ""
	}
	c.args[0], c.args[1] = c.args[1], c.args[0]
	return c.groups[0] + strings.Join(c.args, ", ") + ")"
}

func dropSizeof(c call) string {
	args := strings.Join(c.args, ", ")
	if !sizeFactor.MatchString(args) {
		return ""
	}
	return c.groups[0] + sizeFactor.ReplaceAllString(args, "") + ")"
}

func dropCall(c call) string {
	switch {
	case !c.file.fortran:
		return "0"
	case c.groups[1] != "":
		return "continue"
	}
	return ""
}

var (
	datatype = regexp.MustCompile(`(?i)\bMPI_(DOUBLE_PRECISION|DOUBLE_COMPLEX|DOUBLE|FLOAT|REAL\w*|INTEGER|INT|LOGICAL)\b`)
	// otherDatatype gives a likely slip for each; any other real becomes an integer.
	otherDatatype = map[string]string{
		"DOUBLE_PRECISION": "REAL", "DOUBLE_COMPLEX": "COMPLEX", "DOUBLE": "FLOAT", "FLOAT": "DOUBLE",
		"INTEGER": "REAL", "INT": "DOUBLE", "LOGICAL": "DOUBLE_PRECISION",
	}
)

func wrongDatatype(c call) string {
	args := strings.Join(c.args, ", ")
	m := datatype.FindStringSubmatchIndex(args)
	if m == nil {
		return ""
	}
	return c.groups[0] + args[:m[2]] + cmp.Or(otherDatatype[strings.ToUpper(args[m[2]:m[3]])], "INTEGER") + args[m[3]:] + ")"
}

// parameter matches what a declaration has in place of an argument.
var parameter = regexp.MustCompile(`^\s*[\w:<> ]*[\w>][\s*&]+\w+\s*$`)

func plainFree(c call) string {
	if c.file.fortran || c.groups[1] == "free" && len(c.args) == 1 || parameter.MatchString(c.args[0]) {
		return ""
	}
	return "::free(" + c.args[0] + ")"
}

var (
	accLoop = regexp.MustCompile(`(?i)acc\s+(?:parallel\s+)?loop\b`)
	ompLoop = regexp.MustCompile(`(?i)omp\s[^(]*\b(?:for|do|loop|distribute)\b`)
	// region matches the directives that open or end device code, or show that it is over.
	region     = regexp.MustCompile(`(?i)(?:\$|pragma\s+)(acc|omp)\s+(end\s*)?(parallel|kernels|serial|routine|target(?:\s+(?:data|enter|exit|update))?)\b`)
	sequential = regexp.MustCompile(`(?i)\bseq\b`)
)

// isDeviceLoop accepts the parallel loops of acc parallel and omp target.
func isDeviceLoop(directive, before string) bool {
	if !accLoop.MatchString(directive) && !ompLoop.MatchString(directive) || sequential.MatchString(directive) {
		return false
	}
	family := "omp"
	if accLoop.MatchString(directive) {
		family = "acc"
	}
	for _, m := range slices.Backward(region.FindAllStringSubmatch(strings.ToLower(before+directive), -1)) {
		if m[1] == family && (family == "acc" || m[3] != "parallel") {
			return m[2] == "" && (m[3] == "parallel" || m[3] == "target")
		}
	}
	return false
}
