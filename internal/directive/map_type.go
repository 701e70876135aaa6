package directive

import (
	"slices"
	"strings"

	"offlint/internal/ir"
)

const (
	mapTypes     words = "alloc delete from release storage to tofrom"
	mapModifiers words = "always attach close iterator mapper ompx_hold present ref_ptee ref_ptr ref_ptr_ptee self"
)

// borrowedMapTypes are the words of OpenACC and of depend clauses that get written for a map type.
var borrowedMapTypes = map[string]string{
	"copy": "tofrom", "copyin": "to", "copyout": "from", "create": "alloc", "in": "to", "out": "from", "inout": "tofrom", "fromto": "tofrom",
}

// checkMapType finds a map type that is a slip for another, or that its directive cannot carry out.
// Any other unknown word may be a macro or an extension.
func checkMapType(d *ir.Directive, clause *ir.Clause) []Fault {
	if d.Family != ir.OpenMP || clause.Name != "map" {
		return nil
	}
	for _, word := range clause.Modifiers {
		meant := borrowedMapTypes[word]
		switch {
		case word == "to" && d.Traits.Has(ir.ExitData), word == "from" && d.Traits.Has(ir.EnterData):
		case mapTypes.has(word) || mapModifiers.has(word):
			continue
		case meant == "":
			if meant = Nearest(word, slices.Concat(strings.Fields(string(mapTypes)), strings.Fields(string(mapModifiers)))); meant == "" {
				continue
			}
		}
		return []Fault{{Kind: WrongMapType, Directive: d, Span: clause.Span, Found: word, Expected: meant}}
	}
	return nil
}
