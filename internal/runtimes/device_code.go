package runtimes

import (
	"strings"

	"offlint/internal/ir"
	"offlint/internal/lookup"
)

// DeviceWord is what a name that device code gets from its runtime stands for.
type DeviceWord uint8

// The meanings. A work-group is CUDA's block.
const (
	NoWord DeviceWord = iota

	LocalIndex  // of a thread in its work-group
	GroupIndex  // of a work-group in the launch
	GlobalIndex // of a thread in the launch
	LocalSize
	LinearLocalIndex // over all dimensions
	LinearGroupIndex
	LinearGlobalIndex
	OwnItem  // the calling thread's SYCL item
	OwnGroup // the calling thread's work-group
	Leader   // true in one thread of a group

	GroupBarrier // every thread of the work-group must reach it
	GroupCall    // the same, for the group that is its object or first argument
	TakesLock
	ReleasesLock
	Exchanges // what hand-written locks are made of

	Uniform  // the same in all threads, whatever the arguments
	Inquires // reads only the shape or type of its arguments
	Computes // depends on its arguments alone
	Rounds   // also maps many values to one integer
	Modulo
	ShiftsRight
	Greatest
	Least
	BitwiseAnd
	BitwiseOr
	BitwiseXor
	Chooses // Fortran's merge
	Unwraps // gives the pointer that its object holds
)

func wordTable(lists map[DeviceWord]string) map[string]DeviceWord {
	table := map[string]DeviceWord{}
	for word, names := range lists {
		for name := range strings.FieldsSeq(names) {
			table[name] = word
		}
	}
	return table
}

var deviceVariables = wordTable(map[DeviceWord]string{
	LocalIndex: "threadIdx threadidx hipThreadIdx",
	GroupIndex: "blockIdx blockidx hipBlockIdx",
	LocalSize:  "blockDim blockdim hipBlockDim",
})

var deviceFunctions = wordTable(map[DeviceWord]string{
	OwnItem:  "get_nd_item this_nd_item",
	OwnGroup: "this_thread_block get_work_group this_group",
	GroupBarrier: "__syncthreads __syncthreads_and __syncthreads_or __syncthreads_count " +
		"syncthreads syncthreads_and syncthreads_or syncthreads_count",
	GroupCall: "group_barrier sync group_broadcast reduce_over_group inclusive_scan_over_group exclusive_scan_over_group " +
		"any_of_group all_of_group none_of_group joint_reduce joint_inclusive_scan joint_exclusive_scan joint_any_of joint_all_of joint_none_of",
	TakesLock:    "omp_set_lock omp_set_nest_lock omp_test_lock omp_test_nest_lock",
	ReleasesLock: "omp_unset_lock omp_unset_nest_lock",
	Exchanges:    "atomicCAS atomiccas atomicExch atomicexch atomic_compare_exchange_strong atomic_exchange",
	Uniform:      "omp_get_num_threads omp_get_num_teams omp_get_max_threads omp_get_thread_limit omp_is_initial_device omp_get_device_num acc_on_device",
	Inquires:     "size shape lbound ubound kind len rank allocated associated present huge tiny epsilon storage_size sizeof c_sizeof",
	Computes: "abs fabs fabsf sqrt sqrtf rsqrt rsqrtf cbrt exp expf exp2 log logf log2 log2f log10 pow powf sin sinf cos cosf tan tanf tanh tanhf " +
		"atan atan2 atan2f acos asin hypot hypotf erf fma fmaf clamp isnan isinf isfinite __ldg __mul24 __umul24 mul24",
	Rounds:      "int nint ifix idint idnint floor floorf ceil ceilf ceiling round roundf rint lround lrint trunc __float2int_rd __float2int_rn __float2int_rz",
	Modulo:      "mod modulo",
	ShiftsRight: "shiftr shifta rshift",
	Greatest:    "max fmax fmaxf fmaxl max0 amax1 dmax1",
	Least:       "min fmin fminf fminl min0 amin1 dmin1",
	BitwiseAnd:  "iand",
	BitwiseOr:   "ior",
	BitwiseXor:  "ieor",
	Chooses:     "merge",
})

var deviceMethods = wordTable(map[DeviceWord]string{
	LocalIndex:        "get_local_id thread_index",
	GroupIndex:        "get_group_id group_index",
	GlobalIndex:       "get_global_id get_id",
	LocalSize:         "get_local_range group_dim",
	LinearLocalIndex:  "get_local_linear_id thread_rank",
	LinearGroupIndex:  "get_group_linear_id",
	LinearGlobalIndex: "get_global_linear_id get_linear_id",
	OwnGroup:          "get_group",
	Leader:            "leader",
	GroupCall:         "barrier sync",
	Exchanges:         "exchange compare_exchange_strong compare_exchange_weak test_and_set",
	Uniform:           "get_range get_global_range get_group_range size",
	Unwraps:           "get get_pointer get_multi_ptr get_raw",
})

var deviceTypes = wordTable(map[DeviceWord]string{
	OwnItem:  "nd_item",
	OwnGroup: "group thread_block",
})

// DeviceVariable returns the meaning of a built-in variable, such as threadIdx.
func DeviceVariable(name string) DeviceWord { return deviceVariables[LastPart(name)] }

// DeviceFunction returns the meaning of a function that the project does not define.
func DeviceFunction(name string) DeviceWord { return deviceFunctions[LastPart(name)] }

// DeviceMethod returns the meaning of a method of an item, a group or an accessor.
func DeviceMethod(name string) DeviceWord { return deviceMethods[name] }

var barrierKeys = func() (keys lookup.ByNumber[ir.NameKey, bool]) {
	for _, table := range []map[string]DeviceWord{deviceFunctions, deviceMethods} {
		for name, word := range table {
			if word == GroupBarrier || word == GroupCall {
				keys.Set(ir.KeyOf(name), true)
			}
		}
	}
	return keys
}()

// MayBeBarrier reports whether a call of a name may be one that a whole group must reach.
func MayBeBarrier(name ir.NameKey) bool { return barrierKeys.Get(name) }

// DeviceType returns what a value of a runtime's type is to the thread that holds it.
func DeviceType(name string) DeviceWord { return deviceTypes[name] }

// Names of types and calls that decide what a SYCL kernel shares.
const (
	ParallelFor   = "parallel_for"
	Accessor      = "accessor"
	LocalAccessor = "local_accessor"
	LocalTarget   = "local" // an accessor's template argument, before SYCL 2020
)

// IsAtomicType reports whether the operators of a type are atomic.
func IsAtomicType(name string) bool { return strings.Contains(strings.ToLower(name), "atomic") }

// IsRange reports whether a name is that of a type which gives the size of a launch.
func IsRange(name string) bool {
	last := LastPart(name)
	return last == "range" || last == "nd_range" || last == "dim3"
}
