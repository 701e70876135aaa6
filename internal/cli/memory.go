package cli

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	// The heap may grow to firstHeap, and to rareGrowth times what the last
	// collection left: much of what a run allocates lives until it ends.
	firstHeap  = 48 << 20
	rareGrowth = 8
	// roomyHeap leaves room, within 500 MB, for the gaps in the heap, the program itself and the C parsers.
	// A project that needs more gets leastGrowth percent over what was left.
	roomyHeap   = 340 << 20
	leastGrowth = 35

	heapWatchInterval = 4 * time.Millisecond
)

// tuneCollector is for a single run, and yields to GOGC and GOMEMLIMIT. Go's own pacing favours
// short pauses: it starts early, and keeps all that is allocated meanwhile. Near a memory
// limit that takes three times as many collections as letting the heap fill and then waiting.
var tuneCollector = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(-1)
		go watchHeap()
	}
})

func watchHeap() {
	samples := []metrics.Sample{{Name: "/gc/cycles/total:gc-cycles"}, {Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	var cycles, allocatedBefore uint64
	room := min(roomyHeap, addressSpace()/2)
	for range time.Tick(heapWatchInterval) {
		metrics.Read(samples)
		now, live, allocated := samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64()
		if now != cycles {
			cycles, allocatedBefore = now, allocated
			debug.SetGCPercent(-1)
		} else if live+allocated-allocatedBefore > heapLimit(live, room) {
			// That puts the heap past its goal: the next allocation starts a collection, and all others help with it.
			debug.SetGCPercent(leastGrowth)
		}
	}
}

func heapLimit(live, room uint64) uint64 {
	return max(firstHeap, min(rareGrowth*live, room), live+live*leastGrowth/100)
}
