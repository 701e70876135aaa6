package syntax

import (
	"cmp"
	"slices"
	"strings"
)

// A keyword may be written without its blanks. If it ends in "(" or "/", that must follow it.
type keyword struct {
	spelling string
	kind     Kind
	// start holds its first bytes, as startOf gives them, and mask says which those are.
	start, mask uint32
}

// startOf packs the first four bytes that are not blanks.
func startOf[T string | []byte](text T) (start, mask uint32) {
	for at, shift := 0, 0; at < len(text) && shift < 32; at++ {
		if text[at] != ' ' {
			start, mask, shift = start|uint32(text[at])<<shift, mask|0xff<<shift, shift+8
		}
	}
	return start, mask
}

var typeKeywords = []string{
	"integer", "real", "double precision", "double complex", "complex", "logical", "character", "byte",
	"type(", "class(", "typeof(", "classof(",
}

var prefixKeywords = []string{
	"pure", "impure", "elemental", "recursive", "non_recursive", "simple",
	"attributes(", "launch_bounds(", "cluster_dims(", "module",
}

var spellings = [kindCount][]string{
	Include: {"include"}, Program: {"program"}, Module: {"module"}, Submodule: {"submodule("}, BlockData: {"block data"},
	Procedure: {"subroutine", "function", "pure", "impure", "elemental", "recursive", "non_recursive", "simple",
		"launch_bounds(", "cluster_dims("},
	Entry: {"entry"}, Contains: {"contains"}, Format: {"format("}, Data: {"data"},

	Use: {"use"}, Implicit: {"implicit"}, Parameter: {"parameter("}, TypeDeclaration: append([]string{"record/"}, typeKeywords...),
	Attribute: {"allocatable", "asynchronous", "attributes(", "automatic", "bind(", "codimension", "contiguous",
		"dimension", "external", "intent(", "intrinsic", "optional", "pointer", "private", "protected", "public",
		"save", "static", "target", "value", "volatile"},
	CrayPointer: {"pointer("}, ProcedureDeclaration: {"procedure"}, ModuleProcedure: {"module procedure"},
	Generic: {"generic"}, Final: {"final"}, Common: {"common"}, Namelist: {"namelist"}, Equivalence: {"equivalence("},
	Enumerator: {"enumerator"}, Interface: {"interface", "abstract interface"}, EndInterface: {"end interface"},
	TypeDefinition: {"type", "structure/"}, EndType: {"end type", "end structure"},
	Inert: {"import", "sequence", "enum", "end enum", "enumeration type", "end enumeration type", "union", "end union", "map", "end map"},

	End: {"end"}, EndProgram: {"end program"}, EndModule: {"end module", "end submodule"},
	EndProcedure: {"end subroutine", "end function", "end procedure"}, EndBlockData: {"end block data"},

	Call: {"call"}, If: {"if("}, ElseIf: {"else if("}, Else: {"else"}, EndIf: {"end if"},
	Where: {"where("}, ElseWhere: {"else where"}, EndWhere: {"end where"}, Forall: {"forall("}, EndForall: {"end forall"},
	Do: {"do"}, EndDo: {"end do"},
	SelectCase: {"select case("}, SelectType: {"select type(", "select rank("}, Case: {"case("},
	TypeGuard: {"type is(", "class is("}, RankGuard: {"rank("},
	Default: {"case default", "class default", "rank default"}, EndSelect: {"end select"},
	Associate: {"associate("}, EndAssociate: {"end associate"}, Block: {"block"}, EndBlock: {"end block"},
	Critical: {"critical", "change team("}, EndCritical: {"end critical", "end team"},
	Exit: {"exit"}, Cycle: {"cycle"}, Goto: {"go to"}, ComputedGoto: {"go to("}, AssignLabel: {"assign"},
	Continue: {"continue", "pause"}, Return: {"return"}, Stop: {"stop", "error stop", "fail image"},
	Allocate: {"allocate("}, Deallocate: {"deallocate("}, Nullify: {"nullify("},
	Read: {"read("}, Inquire: {"inquire("}, ShortRead: {"read"},
	Write: {"write(", "open(", "close(", "rewind(", "backspace(", "end file(", "flush(", "wait(",
		"sync all(", "sync images(", "sync memory(", "sync team(", "lock(", "unlock(",
		"event post(", "event wait(", "notify wait(", "form team("},
	ShortWrite: {"print", "rewind", "backspace", "end file", "flush", "sync all", "sync memory"},
}

// keywords lists the keywords by their first two letters, the longest first.
var keywords = func() (table [26][26][]keyword) {
	var all []keyword
	for kind, list := range spellings {
		for _, spelling := range list {
			start, mask := startOf(spelling)
			all = append(all, keyword{spelling, Kind(kind), start, mask})
		}
	}
	letters := func(k keyword) int { return len(k.spelling) - strings.Count(k.spelling, " ") }
	slices.SortStableFunc(all, func(a, b keyword) int { return cmp.Compare(letters(b), letters(a)) })
	for _, k := range all {
		bucket := &table[k.spelling[0]-'a'][k.spelling[1]-'a']
		*bucket = append(*bucket, k)
	}
	return table
}()
