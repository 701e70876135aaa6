package memory

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"offlint/checks"
	"offlint/checks/repair"
	"offlint/fixes"
	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/runtimes"
)

// request is the code of what an allocating expression asks for.
type request struct {
	repair.Place
	// size counts objects of the type element or, where that is empty, bytes.
	size, element string
	alignment     string
	out           string // the pointer that gets the result, where the call does not return it
}

// managedAlignment is what CUDA and HIP promise for every allocation, in bytes.
const managedAlignment = 256

var newExpression = regexp.MustCompile(`^(?:::)?\s*new\s+([^\[\](){}]+?)\s*(?:\[(.*)\])?$`)

// readRequest returns nil for an allocation that does more than reserve memory, such as clear it or run constructors.
func readRequest(b *fixes.Builder, survey checks.Survey, site *flow.Site) *request {
	expr, place, found := findExpr(survey, site.Routine, site.Span)
	if !found {
		return nil
	}
	r := &request{Place: place}
	switch x := expr.(type) {
	case *ir.New:
		typ := survey.Binder().Resolve(x.Type)
		parts := newExpression.FindStringSubmatch(b.Code(place.Unit(), x.Span))
		if parts == nil || x.Init != nil || typ.Kind == ir.Array || !isPlainData(survey.Binder(), typ) {
			return nil
		}
		if r.element, r.size = parts[1], strings.TrimSpace(parts[2]); r.size == "" {
			r.size = "1"
		}
	case *ir.Call:
		if !r.readCall(b, x, site) {
			return nil
		}
	default:
		return nil
	}
	return r
}

func (r *request) readCall(b *fixes.Builder, call *ir.Call, site *flow.Site) bool {
	arguments := repair.Arguments(b, r.Unit(), call)
	size := max(repair.PositionOf(site, runtimes.Bytes), repair.PositionOf(site, runtimes.Size))
	if arguments == nil || size < 0 {
		return false
	}
	r.size = arguments[size]
	if function, isName := call.Fun.(*ir.Name); isName && len(function.TypeArgs()) > 0 {
		_, rest, _ := strings.Cut(b.Code(r.Unit(), function.Span), "<")
		if r.element = strings.TrimSpace(strings.TrimSuffix(rest, ">")); r.element == "" {
			return false
		}
	}
	switch name := site.Row.ShortName(); {
	case name == "posix_memalign":
		address, isUnary := ir.WithoutCasts(call.Args[0].Value).(*ir.Unary)
		if !isUnary || address.Op != ir.AddressOf || r.Statement() == nil {
			return false
		}
		r.out, r.alignment = b.Code(r.Unit(), address.X.Pos()), arguments[1]
	case slices.Contains([]string{"_mm_malloc", "_aligned_malloc", "mkl_malloc"}, name):
		r.alignment = arguments[1]
	case strings.Contains(name, "align"):
		r.alignment = arguments[0]
	default:
		return name == "malloc" || site.Runtime != runtimes.Host && repair.PositionOf(site, runtimes.Count) < 0
	}
	return true
}

func (r *request) inBytes() string {
	if r.element == "" {
		return r.size
	}
	if r.size == "1" {
		return "sizeof(" + r.element + ")"
	}
	return repair.Bracketed(r.size) + " * sizeof(" + r.element + ")"
}

// replace puts an expression that returns the memory in place of the request.
func (r *request) replace(b *fixes.Builder, code string) {
	if r.out != "" {
		code = r.out + " = static_cast<std::decay_t<decltype(" + r.out + ")>>(" + code + ")"
		b.Include(r.Unit(), r.Span(), "type_traits")
	}
	repair.Rewrite(b, r.Unit(), r.Span(), code)
}

// manage asks for managed or device memory instead. That is a statement, so the request must be all that a pointer is set to.
func (r *request) manage(b *fixes.Builder, space runtimes.Space) bool {
	prefix := repair.CudaPrefix(r.Place)
	if bytes, err := strconv.Atoi(r.alignment); prefix == "" || r.alignment != "" && (err != nil || bytes > managedAlignment) {
		return false
	}
	null, flags := "nullptr", ""
	if repair.MayBeC(r.Unit()) {
		null, flags = "NULL", ", "+prefix+"MemAttachGlobal"
	}
	function := "MallocManaged"
	if space == runtimes.DeviceSpace {
		function, flags = "Malloc", ""
	}
	call := func(pointer string) string {
		return prefix + function + "((void **)&" + repair.Bracketed(pointer) + ", " + r.inBytes() + flags + ")"
	}
	if r.out != "" {
		repair.Rewrite(b, r.Unit(), r.Span(), call(r.out))
		return true
	}
	value := r.Place
	for _, isCast := value.Parent().Node().(*ir.Cast); isCast; _, isCast = value.Parent().Node().(*ir.Cast) {
		value = value.Parent()
	}
	switch outer := value.Parent().Node().(type) {
	case *ir.Assign:
		repair.Rewrite(b, r.Unit(), outer.Span, call(b.Code(r.Unit(), outer.Target.Pos())))
		return value.Parent().Statement() != nil && outer.Op == ir.NoOp && r.Survey.Binder().TypeOf(outer.Target).Kind == ir.Pointer
	case *ir.Declare:
		pointer := declaredAlone(outer, value.Node())
		if pointer == nil {
			return false
		}
		switch {
		case len(fixes.Occurrences(r.Unit(), outer.Span, "auto")) == 0:
			repair.Rewrite(b, r.Unit(), value.Span(), null)
		case r.element != "":
			repair.Rewrite(b, r.Unit(), r.Span(), "static_cast<"+r.element+" *>(nullptr)")
		case value.Node() != r.Node() && len(fixes.Occurrences(r.Unit(), value.Span(), "reinterpret_cast")) == 0:
			repair.Rewrite(b, r.Unit(), r.Span(), null) // the user's cast gives the type
		default:
			repair.Rewrite(b, r.Unit(), r.Span(), "static_cast<void *>(nullptr)")
		}
		b.InsertAfter(r.Unit(), outer.Span, call(pointer.Name)+";")
		return true
	}
	return false
}

// declaredAlone returns the pointer that has an initial value, if it can as well be set after its declaration.
func declaredAlone(declaration *ir.Declare, init ir.Syntax) *ir.Variable {
	index := slices.IndexFunc(declaration.Items, func(item ir.Declared) bool { return item.Init == init })
	pointer := declaration.Items[index].Var
	if pointer.Type.Kind != ir.Pointer || pointer.Type.Const || pointer.Storage == ir.Static || pointer.Attributes.Has(ir.Constant|ir.ByReference) {
		return nil
	}
	for _, later := range declaration.Items[index+1:] {
		if later.Init != nil && slices.Contains(repair.Variables(later.Init), pointer) {
			return nil
		}
	}
	return pointer
}
