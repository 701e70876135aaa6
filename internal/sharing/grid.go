package sharing

import (
	"math/bits"
	"strings"

	"offlint/internal/ir"
	"offlint/internal/runtimes"
)

// The levels and axes of a CUDA, HIP or SYCL launch.
const (
	groupLevel  = 1
	threadLevel = 2
	dimensions  = 3
	gridDepth   = 2 * dimensions

	groupAxes  axes = 1<<dimensions - 1
	threadAxes      = groupAxes << dimensions
)

// handle says that a value is one of the runtime's objects, and which.
type handle = runtimes.DeviceWord

// grid holds the numbers that a launch gives to each thread.
type grid struct {
	group, thread, size [dimensions]*atom
	// used holds the axes that the kernel asks about. A launch is taken to have no others.
	used axes
	// tiled holds the axes that subscript a group's own memory.
	tiled axes
	shape
}

func (a *analysis) newGridWalker(model Model, routine *ir.Routine) *walker {
	w := a.newWalker(model, routine.Span)
	w.grid, w.frame.routine = &grid{}, routine
	for depth := range gridDepth {
		w.level = groupLevel + depth/dimensions
		w.axis = w.newAxis(Axis{Span: w.span, Groups: w.level == groupLevel})
		number := w.newAtom(along(w.axis.bit))
		number.index = &index{axis: w.axis, depth: depth}
		if d := depth % dimensions; w.axis.Groups {
			w.grid.group[d], w.grid.size[d] = number, w.newAtom(variation{})
		} else {
			w.grid.thread[d] = number
		}
	}
	return w
}

// kernelFunction reads a CUDA or HIP kernel. Its launches are looked at only if it seems at fault.
func (a *analysis) kernelFunction() {
	before := a.Facts
	read := func(groupSize *ir.Variable) {
		w := a.newGridWalker(CUDA, a.routine)
		if groupSize != nil {
			w.set(groupSize, value{polynomial: w.grid.size[0].alone()})
		}
		w.block(a.body)
		w.findRaces()
		w.findDivergences()
		w.finish()
	}
	if read(nil); a.count() == before.count() {
		return
	}
	switch launched := a.shapeOfLaunches(); {
	case launched.single:
		a.Facts = before
	case launched.groupSize != nil:
		a.Facts = before
		read(launched.groupSize)
	}
}

// deviceFunction reads a function without its callers, which is enough to judge its barriers.
func (a *analysis) deviceFunction() {
	model := CUDA
	if a.routine.Marks.Has(ir.MarkSYCL) {
		model = SYCL
	}
	w := a.newGridWalker(model, a.routine)
	defer w.finish()
	w.orphaned, w.grid.fitted = true, len(callersOf(a.routine)) > 0
	for _, param := range a.routine.Scope.Declarations().Params {
		v := w.fresh(anything)
		v.handle = runtimes.DeviceType(lastName(a.binder.VarType(param)))
		w.declare(param)
		w.set(param, v)
		if param.Attributes.Has(ir.ByReference) && v.handle == runtimes.NoWord {
			w.variables.Get(param).place.home = groupLevel // it may be the group's own memory
		}
	}
	w.block(a.body)
	w.findDivergences()
}

func (a *analysis) takesItem() bool {
	if a.routine.Marks.Has(ir.MarkSYCL) {
		for _, param := range a.routine.Scope.Declarations().Params {
			if runtimes.DeviceType(lastName(param.Type)) != runtimes.NoWord {
				return true
			}
		}
	}
	return false
}

func (a *analysis) noteLambdas(s *ir.Declare) {
	for _, item := range s.Items {
		if lambda, isLambda := item.Init.(*ir.Lambda); isLambda {
			if a.lambdas == nil {
				a.lambdas = map[*ir.Variable]*ir.Lambda{}
			}
			a.lambdas[item.Var] = lambda
		}
	}
}

// parallelFor reads the lambda or the functor of a SYCL launch.
func (a *analysis) parallelFor(launch *ir.Call) {
	kernel := launch.Args[len(launch.Args)-1].Value
	lambda, _ := kernel.(*ir.Lambda)
	if name, isName := kernel.(*ir.Name); isName {
		lambda = a.lambdas[name.Var]
	}
	routine, params, body := a.routine, []*ir.Variable(nil), (*ir.Block)(nil)
	if lambda != nil {
		params, body = lambda.Params, lambda.Body
	} else if record := a.binder.TypeOf(kernel).Record; record != nil {
		if routine = a.binder.Method(record, "operator()", 1); routine != nil {
			params, body = routine.Scope.Declarations().Params, a.bodyOf(routine)
		}
	}
	if body == nil || len(params) == 0 {
		return
	}
	w := a.newGridWalker(SYCL, routine)
	defer w.finish()
	w.span, w.grid.shape = launch.Fun.Pos(), a.shapeOf(launch)
	if w.grid.single {
		return
	}
	for axis := w.axis; axis != nil; axis = axis.outer {
		axis.Span = w.span
	}
	w.frame.this.home = threadLevel
	for _, param := range params {
		w.declare(param)
	}
	w.set(params[0], w.vector(runtimes.GlobalIndex))
	w.block(body)
	w.findRaces()
	w.findDivergences()
}

// fastest returns the dimension along which neighbouring threads lie.
func (w *walker) fastest() axes {
	used := w.grid.used & threadAxes
	if w.model == SYCL && used != 0 {
		return 1 << (bits.Len32(uint32(used)) - 1)
	}
	return used & -used
}

// populated returns the axes that are sure to hold several groups or threads. Groups are often one thread high.
func (w *walker) populated() axes {
	return w.grid.used&groupAxes | w.fastest() | w.grid.tiled&threadAxes
}

// component returns one dimension of a thread's index, or of a group's size.
func (w *walker) component(of handle, dimension int64) value {
	if dimension < 0 || dimension >= dimensions {
		return w.fresh(anything)
	}
	group, thread, size := w.grid.group[dimension], w.grid.thread[dimension], w.grid.size[dimension]
	var result value
	switch of {
	case runtimes.LocalIndex:
		result.polynomial = thread.alone()
	case runtimes.GroupIndex, runtimes.OwnGroup:
		result.polynomial = group.alone()
	case runtimes.LocalSize:
		result.polynomial = size.alone()
	default:
		start, _ := group.alone().times(size.alone())
		result.polynomial = start.plus(1, thread.alone())
	}
	w.grid.used |= result.variation().surely
	return result
}

// vector returns all dimensions as one value. It is the first dimension wherever it is used as a number.
func (w *walker) vector(of handle) value {
	used := w.grid.used
	result := w.component(of, 0)
	first := result.variation().surely
	others := w.atomFor(signature(of).and(gridDepth), variation{exact: first<<1 | first<<2})
	result.polynomial, result.handle, w.grid.used = result.plus(1, others.alone()), of, used
	return result
}

// builtinOf recognises threadIdx.x and hipThreadIdx_x.
func builtinOf(expr ir.Expr) (of handle, dimension int64) {
	var variable, member string
	switch x := expr.(type) {
	case *ir.Member:
		if name, isName := x.Base.(*ir.Name); isName {
			variable, member = name.Name, x.Name
		}
	case *ir.Name:
		variable, member, _ = strings.Cut(x.Name, "_")
	}
	if len(member) != 1 {
		return runtimes.NoWord, 0
	}
	return runtimes.DeviceVariable(variable), int64(member[0]) - 'x'
}

func (w *walker) isBuiltin(expr ir.Expr) bool {
	if w.grid == nil {
		return false
	}
	of, _ := builtinOf(expr)
	return of != runtimes.NoWord || w.handleOf(rootOf(expr)) != runtimes.NoWord
}

func (w *walker) handleOf(v *ir.Variable) handle { return w.values.Get(v).handle }

// builtin evaluates a thread's index, or a part of one.
func (w *walker) builtin(expr ir.Expr) (value, bool) {
	if of, dimension := builtinOf(expr); of != runtimes.NoWord {
		v := w.component(of, dimension)
		if w.frame.fortran && of != runtimes.LocalSize {
			v.polynomial = v.plus(1, constant(1))
		}
		return v, true
	}
	var base, part ir.Expr
	dimension := int64(-1)
	switch x := expr.(type) {
	case *ir.Name:
		v := w.values.Get(x.Var).value
		if v.handle != runtimes.NoWord && expr != w.asked {
			w.grid.used |= v.variation().surely
		}
		return v, v.handle != runtimes.NoWord
	case *ir.Index:
		base, part = x.Base, x.Subscripts[0]
	case *ir.Member:
		base, dimension = x.Base, int64(x.Name[0])-'x'
	default:
		return value{}, false
	}
	if _, isCall := base.(*ir.Call); !isCall && w.handleOf(rootOf(base)) == runtimes.NoWord {
		return value{}, false
	}
	object := w.object(base)
	if part != nil {
		subscript := w.value(part)
		if object.points != nil {
			return w.load(expr, object.points.moved(subscript.polynomial)), true
		}
		dimension = dimensionOf(subscript)
	}
	if object.handle == runtimes.NoWord {
		return w.fresh(object.variation().or(unfollowed)), true
	}
	return w.component(object.handle, dimension), true
}

// object evaluates what is passed on, or asked for a part of itself. That is no use of its first dimension.
func (w *walker) object(expr ir.Expr) value {
	w.asked = expr
	return w.value(expr)
}

func dimensionOf(v value) int64 {
	if dimension, known := v.asConstant(); known {
		return dimension
	}
	return -1
}

// gridCall evaluates the calls that ask for an index, and barriers.
func (w *walker) gridCall(call *ir.Call, word runtimes.DeviceWord) (value, bool) {
	switch {
	case word == runtimes.GroupBarrier:
		w.reachBarrier(call)
		return w.unknownCall(call), true
	case word == runtimes.GroupCall:
		subject := call.Receiver
		if subject == nil && len(call.Args) > 0 {
			subject = call.Args[0].Value
		}
		if of := w.object(subject).handle; of == runtimes.OwnGroup || of == runtimes.OwnItem || of == runtimes.GlobalIndex {
			w.reachBarrier(call)
		}
		if call.Receiver == nil {
			return w.unknownCall(call), true
		}
		w.phase++
		return value{}, true
	case call.Receiver == nil && word == runtimes.OwnItem:
		return w.vector(runtimes.GlobalIndex), true
	case call.Receiver == nil && word == runtimes.OwnGroup:
		return w.vector(word), true
	case call.Receiver == nil || call.Callee != nil:
		return value{}, false
	}
	if typ := w.binder.TypeOf(call.Receiver); word == runtimes.Unwraps && strings.HasSuffix(lastName(typ), runtimes.Accessor) {
		if object := w.locate(call.Receiver); object != nil {
			if data := w.viewed(object, typ); data != nil {
				return value{points: data.first()}, true
			}
		}
		return w.fresh(anything), true
	}
	whole := w.asked != ir.Expr(call)
	object := w.object(call.Receiver)
	switch {
	case object.handle != runtimes.NoWord:
		answer := w.ask(object.handle, word, call)
		if whole && answer.handle != runtimes.OwnGroup {
			w.grid.used |= answer.variation().surely
		}
		return answer, true
	case word == runtimes.Unwraps && object.points != nil:
		return object, true
	}
	return value{}, false
}

// ask evaluates a method of an item, an id or a group.
func (w *walker) ask(object handle, word runtimes.DeviceWord, call *ir.Call) value {
	if word == runtimes.Unwraps || object == runtimes.OwnGroup && word == runtimes.GlobalIndex {
		word = object
	}
	switch word {
	case runtimes.LocalIndex, runtimes.GroupIndex, runtimes.GlobalIndex, runtimes.LocalSize, runtimes.OwnGroup:
		if len(call.Args) == 1 {
			return w.component(word, dimensionOf(w.value(call.Args[0].Value)))
		}
	case runtimes.LinearLocalIndex:
		word = runtimes.LocalIndex
	case runtimes.LinearGroupIndex:
		word = runtimes.GroupIndex
	case runtimes.LinearGlobalIndex:
		if word = runtimes.GlobalIndex; object == runtimes.OwnGroup {
			word = runtimes.GroupIndex
		}
	case runtimes.Leader:
		return w.compare(ir.Equal, w.vector(runtimes.LocalIndex), value{})
	case runtimes.Uniform:
		return w.inquiry(call)
	default:
		return w.fresh(anything)
	}
	return w.vector(word)
}
