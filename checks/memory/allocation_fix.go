package memory

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"offlint/checks"
	"offlint/checks/repair"
	"offlint/fixes"
	"offlint/internal/flow"
	"offlint/internal/ir"
	"offlint/internal/runtimes"
	"offlint/internal/source"
)

// allocationFix hands an allocation and all its frees to the runtime that uses the memory.
type allocationFix struct {
	*fixes.Builder
	*lifetime
	trace *flow.Trace
	use   *flow.Event
	space runtimes.Space
}

// fixHostPointer makes the memory shared, or the device's own if that is enough.
func fixHostPointer(survey checks.Survey, trace *flow.Trace, use *flow.Event) *fixes.Fix {
	if use.Kind == flow.Claim {
		return nil
	}
	return reallocate(survey, trace, use, runtimes.SharedSpace, "Allocate it as memory that both sides can reach")
}

// fixRuntimeMix keeps the kind of memory and changes its owner.
func fixRuntimeMix(survey checks.Survey, trace *flow.Trace, use *flow.Event) *fixes.Fix {
	return reallocate(survey, trace, use, use.Object().Space, fmt.Sprintf("Allocate and free it with %s", use.DeviceRuntime()))
}

func reallocate(survey checks.Survey, trace *flow.Trace, use *flow.Event, space runtimes.Space, title string) *fixes.Fix {
	object := use.Object()
	if object.Kind != flow.Allocation || object.Container || object.Site == nil || use.Target.Copy != nil || object.Site.Routine.Unit().Language != ir.Cpp {
		return nil
	}
	f := allocationFix{fixes.NewBuilder(title), lifetimeOf(survey, object.Site), trace, use, space}
	if f.lifetime == nil || slices.ContainsFunc(f.events, f.isForeign) {
		return nil
	}
	if object.Space == runtimes.HostSpace && use.DeviceRuntime() != runtimes.OpenMP && isPrivate(object) && staysOnDevice(trace, object) {
		f.Builder, f.space = fixes.NewBuilder("Allocate it on the device, since the host never touches it"), runtimes.DeviceSpace
	}
	request := readRequest(f.Builder, survey, object.Site)
	if request == nil || !f.allocate(request) || slices.ContainsFunc(f.frees, func(free *flow.Event) bool { return !f.free(free) }) {
		return nil
	}
	return f.Unsafe()
}

// isForeign reports whether a use needs the memory to stay with the runtime that has it.
func (f *allocationFix) isForeign(event *flow.Event) bool {
	runtime := event.DeviceRuntime()
	if isHandedOut(event) {
		return f.use.Object().Runtime != runtimes.Host
	}
	alike := func(r runtimes.Runtime) bool { return r == runtimes.CUDA || r == runtimes.HIP }
	return runtime != runtimes.Host && runtime != runtimes.MPI && runtime != f.use.DeviceRuntime() && (!alike(runtime) || !alike(f.use.DeviceRuntime()))
}

func (f *allocationFix) allocate(r *request) bool {
	via := f.use.Object().Via
	switch f.use.DeviceRuntime() {
	case runtimes.SYCL:
		queue := f.queueAt(r.Place, via)
		if queue == nil {
			return false
		}
		kind := map[runtimes.Space]string{runtimes.DeviceSpace: "device", runtimes.SharedSpace: "shared", runtimes.PinnedSpace: "host"}[f.space]
		function, arguments := "malloc_"+kind, []string{r.size, r.Write(queue)}
		if r.alignment != "" {
			function, arguments = "aligned_alloc_"+kind, slices.Insert(arguments, 0, r.alignment)
		}
		if r.element != "" {
			function += "<" + r.element + ">"
		}
		r.replace(f.Builder, syclPrefix(r.Place, queue)+function+"("+strings.Join(arguments, ", ")+")")
		return kind != ""
	case runtimes.OpenMP:
		device := f.deviceAt(r.Place, via)
		suffix, known := map[runtimes.Space]string{runtimes.DeviceSpace: "", runtimes.SharedSpace: "_shared", runtimes.PinnedSpace: "_host"}[f.space]
		code := "omp_target_alloc" + suffix + "(" + r.inBytes() + ", " + device + ")"
		if r.element != "" {
			code = "static_cast<" + r.element + " *>(" + code + ")"
		}
		r.replace(f.Builder, code)
		return known && device != "" && r.alignment == ""
	case runtimes.CUDA, runtimes.HIP:
		return r.manage(f.Builder, f.space)
	}
	return false
}

func (f *allocationFix) free(free *flow.Event) bool {
	pointer, place := freedCode(f.Builder, f.survey, free.Site)
	if pointer == "" {
		return false
	}
	// Its trail counts only if it starts where those of the witnesses do.
	var via *flow.Trail
	if index := slices.IndexFunc(f.trace.Events, func(event *flow.Event) bool { return event.Kind == flow.Free && event.Span == free.Span }); index >= 0 {
		via = f.trace.Events[index].Via
	}
	switch f.use.DeviceRuntime() {
	case runtimes.SYCL:
		queue := f.queueAt(place, via)
		if queue != nil {
			repair.Rewrite(f.Builder, place.Unit(), free.Span, syclPrefix(place, queue)+"free("+pointer+", "+place.Write(queue)+")")
		}
		return queue != nil
	case runtimes.OpenMP:
		device := f.deviceAt(place, via)
		repair.Rewrite(f.Builder, place.Unit(), free.Span, "omp_target_free("+pointer+", "+device+")")
		return device != ""
	}
	prefix := repair.CudaPrefix(place)
	repair.Rewrite(f.Builder, place.Unit(), free.Span, prefix+"Free("+pointer+")")
	return prefix != ""
}

func (f *allocationFix) queueAt(place repair.Place, via *flow.Trail) ir.Expr {
	return queueAt(place, via, witnessesOf(f.trace, f.use.Object()), func(queue ir.Expr) bool { return isAlive(place, queue) })
}

func (f *allocationFix) deviceAt(place repair.Place, via *flow.Trail) string {
	work := f.use
	if work.Work != nil {
		work = work.Work
	}
	if work.Directive == nil {
		return ""
	}
	f.Include(place.Unit(), place.Span(), "omp.h")
	return deviceAt(place, via, witness{work.Site, work.Via})
}

// isAlive reports whether a queue is set up at a place, and not yet destroyed.
func isAlive(place repair.Place, queue ir.Expr) bool {
	root := repair.Root(queue)
	if root == nil {
		return true
	}
	here, setBefore, alive := place.Span(), false, true
	repair.Walk(place.Survey, place.Routine, func(at repair.Place) bool {
		switch x := at.Node().(type) {
		case *ir.Assign:
			if isPartOf(x.Target, queue) {
				setBefore = setBefore || x.Span.Start < here.Start
				alive = alive && (x.Span.Start < here.Start || setBefore || isNull(x.Value))
			}
		case *ir.Delete:
			alive = alive && (x.Span.Start >= here.Start || !isPartOf(x.X, queue))
		}
		return true
	})
	// Members are made in the order of their declarations, whatever that of their initialisers.
	if made, initialiser, found := repair.Enclosing[*ir.Construct](place, nil); found && root.Storage == ir.Field && made.Type != nil {
		if assign, isMember := initialiser.Parent().Node().(*ir.Assign); isMember && repair.Root(assign.Target) != nil {
			return root.Span.Start < repair.Root(assign.Target).Span.Start
		}
	}
	return alive
}

func isNull(expr ir.Expr) bool {
	literal, isLiteral := expr.(*ir.Literal)
	return isLiteral && literal.Int == 0
}

// isPartOf reports whether a term is another, or leads to it.
func isPartOf(part, term ir.Expr) (found bool) {
	ir.Inspect(term, func(node ir.Syntax) bool {
		expr, isExpr := node.(ir.Expr)
		found = found || isExpr && ir.Same(part, expr)
		return !found
	})
	return found
}

var deleteKeyword = regexp.MustCompile(`^(?:::)?\s*delete\s*(?:\[\s*\])?\s*`)

// freedCode returns the code of the pointer that a free is given, fit for a void pointer; "" if it cannot be had.
func freedCode(b *fixes.Builder, survey checks.Survey, site *flow.Site) (string, repair.Place) {
	if site.Routine.Unit().Language != ir.Cpp {
		return "", repair.Place{}
	}
	node, place, found := findExpr(survey, site.Routine, site.Span)
	var code string
	switch x := node.(type) {
	case *ir.Delete:
		code = deleteKeyword.ReplaceAllString(b.Code(place.Unit(), x.Span), "")
	case *ir.Call:
		if arguments := repair.Arguments(b, place.Unit(), x); arguments != nil && repair.PositionOf(site, runtimes.Subject) >= 0 {
			code = arguments[repair.PositionOf(site, runtimes.Subject)]
		}
	}
	if !found || code == "" {
		return "", place
	}
	if typ := survey.Binder().TypeOf(freedBy(site)); typ.Kind == ir.Pointer && typ.Elem.Const {
		code = "(void *)" + repair.Bracketed(code)
	}
	return code, place
}

// findExpr returns the innermost expression with a span, since a wrapper may have the same.
func findExpr(survey checks.Survey, routine *ir.Routine, span source.Span) (expr ir.Expr, place repair.Place, found bool) {
	repair.Walk(survey, routine, func(at repair.Place) bool {
		if candidate, isExpr := at.Node().(ir.Expr); isExpr && !span.Macro && candidate.Pos() == span {
			expr, place, found = candidate, at.Kept(), true
		}
		return true
	})
	return expr, place, found
}
