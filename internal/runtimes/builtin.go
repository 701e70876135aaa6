package runtimes

import (
	"embed"
	"errors"
	"fmt"
	"strings"
	"sync"
)

// A line of these files is
//
//	name,name (role role ...) action [space] [async] [drains]
//
// in the words of terms.go. A name may hold letters to choose from, as in
// cublas[SD]axpy. The first row that fits a call counts. The keyword "symbol"
// marks a variable of the device, "reference" data that is passed by reference, "result"
// an output of one element, "generator" a handle that may be one for the host, and "storage" room
// without which the call only says how much it needs.
//
//go:embed tables/*.txt
var tables embed.FS

// hipSpelling turns CUDA's rows into HIP's, which mirrors the API.
var hipSpelling = strings.NewReplacer("cuda", "hip", "cublas", "hipblas", "cufft", "hipfft", "curand", "hiprand", "cusolver", "hipsolver", "cusparse", "hipsparse")

// Builtin returns the table of every call that offlint knows by itself.
var Builtin = sync.OnceValue(func() *Table {
	table := new(Table)
	for runtime, word := range runtimeWords {
		table.addRows(Runtime(runtime), tableText(word))
	}
	table.addRows(HIP, hipSpelling.Replace(tableText("cuda")))
	return table
})

func tableText(name string) string {
	text, err := tables.ReadFile("tables/" + name + ".txt")
	if err != nil {
		panic(err)
	}
	return string(text)
}

func (t *Table) addRows(runtime Runtime, text string) {
	for line := range strings.Lines(text) {
		names, rest, isRow := strings.Cut(line, "(")
		if !isRow || line[0] == '#' {
			continue
		}
		row, err := parseRow(rest)
		if err != nil {
			panic(fmt.Sprintf("built-in row %q: %v", line, err))
		}
		row.Runtime = runtime
		for pattern := range strings.SplitSeq(names, ",") {
			for _, name := range spellings(strings.TrimSpace(pattern)) {
				named := row
				named.Name = name
				key := named.splitName()
				t.rows.Set(key, append(t.rows.Get(key), &named))
			}
		}
	}
}

// spellings expands "[SD]" in a name to each of the letters.
func spellings(pattern string) []string {
	before, rest, varies := strings.Cut(pattern, "[")
	if !varies {
		return []string{pattern}
	}
	letters, after, _ := strings.Cut(rest, "]")
	var names []string
	for _, letter := range letters {
		names = append(names, before+string(letter)+after)
	}
	return names
}

func parseRow(text string) (Row, error) {
	var row Row
	args, effect, _ := strings.Cut(text, ")")
	var err error
	for word := range strings.FieldsSeq(args) {
		var arg Arg
		err = errors.Join(err, arg.UnmarshalText([]byte(word)))
		row.Args = append(row.Args, arg)
	}
	for position, word := range strings.Fields(effect) {
		switch {
		case position == 0:
			err = errors.Join(err, row.Does.UnmarshalText([]byte(word)))
		case word == "async":
			row.Async = true
		case word == "drains":
			row.drains = true
		default:
			err = errors.Join(err, row.Space.UnmarshalText([]byte(word)))
		}
	}
	return row, err
}
