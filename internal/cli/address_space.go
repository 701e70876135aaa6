package cli

import (
	"math"
	"runtime"
	"syscall"
)

// What a limit on address space must allow for: the reservations of Go's runtime
// and of its first threads, and then each processor's stack, malloc arena and share of the heap.
const (
	reservedAtStart      = 1536 << 20
	reservedPerProcessor = 256 << 20
)

// addressSpace returns what "ulimit -v" leaves for the work. Login nodes of clusters often set it.
func addressSpace() uint64 {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil {
		return math.MaxUint64
	}
	return max(limit.Cur, reservedAtStart+reservedPerProcessor) - reservedAtStart
}

// fitAddressSpace uses no more processors than there is room for.
func fitAddressSpace() {
	if room := addressSpace() / reservedPerProcessor; room < uint64(runtime.GOMAXPROCS(0)) {
		runtime.GOMAXPROCS(int(room))
	}
}
