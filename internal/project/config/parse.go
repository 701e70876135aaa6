package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"offlint/checks"
	"offlint/internal/project/discover"
	"offlint/internal/runtimes"
	"offlint/internal/source"
)

// Error is a fault in a configuration file.
type Error struct {
	Path string
	Line int
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %v", e.Path, e.Line, e.Err) }

func (e *Error) Unwrap() error { return e.Err }

// A reader walks the syntax tree, because a decoded value no longer knows its line.
type reader struct {
	*Config
	catalogue Catalogue
	selection Selection
	file      *source.File
	line      int   // of the key or value being read
	callLines []int // where each of the calls starts
}

// Parse reads the content of a configuration file. Paths in it are taken from root.
func Parse(path string, content []byte, root string, catalogue Catalogue) (*Config, error) {
	content = bytes.TrimPrefix(content, []byte(source.BOM))
	r := &reader{catalogue: catalogue, file: source.NewFile(path, content), line: 1, Config: &Config{
		FailOn: checks.Warning, Suffixes: discover.DefaultSuffixes(),
		root: root, levels: map[Selector]checks.Level{},
	}}
	if err := r.read(); err != nil {
		return nil, &Error{Path: path, Line: r.line, Err: err}
	}
	r.Rules = r.selection.Apply(catalogue, catalogue)
	return r.Config, nil
}

func (r *reader) read() error {
	var parser unstable.Parser
	parser.Reset(r.file.Content)
	table := place{setting: schema}
	for parser.NextExpression() {
		var err error
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			err = r.readKeyValue(table, node)
		} else if table, err = r.descend(place{setting: schema}, node); err == nil {
			err = r.openTable(table, node.Kind == unstable.ArrayTable)
		}
		if err != nil {
			return err
		}
	}
	// The decoder also reports bad syntax and keys that are given twice.
	var decoded struct {
		Calls []runtimes.Row `toml:"calls"`
	}
	if err := toml.Unmarshal(r.file.Content, &decoded); err != nil {
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			r.line, _ = located.Position()
		}
		return errors.New(strings.TrimPrefix(err.Error(), "toml: "))
	}
	r.Calls = decoded.Calls
	for i, call := range r.Calls {
		if call.Name == "" {
			r.line = r.callLines[i]
			return errors.New("this call has no `name`")
		}
	}
	return nil
}

// A place is a setting under the key that the user wrote.
type place struct {
	*setting
	key string
}

func (r *reader) descend(from place, node *unstable.Node) (place, error) {
	for parts := node.Key(); parts.Next(); {
		r.locate(parts.Node())
		key := string(parts.Node().Data)
		inner := cmp.Or(from.keys[key], from.each)
		switch {
		case inner != nil:
		case from.keys == nil:
			return from, from.mismatch()
		case schema.keys[key] != nil:
			return from, fmt.Errorf("unknown key `%s` in `%s`; it belongs above the first table", key, from.key)
		default:
			return from, unknownKey(key, from.setting)
		}
		if inner.open != nil {
			if err := inner.open(r, key); err != nil {
				return from, err
			}
		}
		from = place{inner, key}
	}
	return from, nil
}

func unknownKey(key string, table *setting) error {
	names := slices.Sorted(maps.Keys(table.keys))
	for _, name := range names {
		if table.keys[name].keys[key] != nil {
			return fmt.Errorf("unknown key `%s`; it belongs in the table `%s`", key, name)
		}
	}
	return unknownWord("key", key, names)
}

func (r *reader) openTable(table place, inList bool) error {
	if table.kind != unstable.InlineTable || table.list != inList {
		return table.mismatch()
	}
	if inList {
		r.callLines = append(r.callLines, r.line)
	}
	return nil
}

func (r *reader) readKeyValue(table place, node *unstable.Node) error {
	target, err := r.descend(table, node)
	switch value := node.Value(); {
	case err != nil:
		return err
	case target.list != (value.Kind == unstable.Array):
		return target.mismatch()
	case !target.list:
		return r.readValue(target, value)
	}
	for items := node.Value().Children(); err == nil && items.Next(); {
		err = r.readValue(target, items.Node())
	}
	return err
}

func (r *reader) readValue(target place, value *unstable.Node) error {
	r.locate(value)
	switch {
	case value.Kind != target.kind:
		return target.mismatch()
	case value.Kind != unstable.InlineTable:
		return target.set(r, target.key, string(value.Data))
	}
	err := r.openTable(target, target.list)
	for pairs := value.Children(); err == nil && pairs.Next(); {
		err = r.readKeyValue(target, pairs.Node())
	}
	return err
}

func (r *reader) locate(node *unstable.Node) {
	if node.Raw.Length > 0 {
		r.line = r.file.LineOf(int(node.Raw.Offset))
	}
}

func (p place) mismatch() error {
	noun := map[unstable.Kind]string{unstable.String: "string", unstable.Integer: "number", unstable.Bool: "boolean", unstable.InlineTable: "table"}[p.kind]
	if p.list {
		noun = "list of " + noun + "s"
	}
	return fmt.Errorf("`%s` must be a %s", p.key, noun)
}
