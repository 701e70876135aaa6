// Package parallel shares numbered work among goroutines.
package parallel

import (
	"sync"
	"sync/atomic"
)

// Each calls work for each index below count, and waits. A worker's number is below workers,
// and belongs to one goroutine.
func Each(count, workers int, work func(worker, index int)) {
	var hired atomic.Int64
	Share(count, workers, func(*Crew) func(int) {
		worker := int(hired.Add(1)) - 1
		return func(index int) { work(worker, index) }
	})
}

// maxWaiting bounds, for each processor, the workers that have a stand-in. Each holds unfinished work.
const maxWaiting = 8

// Crew is the goroutines that share some work.
type Crew struct {
	count, size      int64
	newWorker        func(*Crew) func(index int)
	group            sync.WaitGroup
	next             atomic.Int64
	running, waiting atomic.Int64
}

// Share is Each for workers that may wait for each other. Every goroutine gets its function from newWorker.
func Share(count, size int, newWorker func(*Crew) func(index int)) {
	c := &Crew{count: int64(count), size: int64(size), newWorker: newWorker}
	for range min(count, size) {
		c.hire()
	}
	c.group.Wait()
}

func (c *Crew) hire() {
	c.running.Add(1)
	c.group.Go(func() {
		work := c.newWorker(c)
		for !c.dismiss() {
			index := c.next.Add(1) - 1
			if index >= c.count {
				c.running.Add(-1)
				return
			}
			work(int(index))
		}
	})
}

// dismiss lets one worker go if there are too many.
func (c *Crew) dismiss() bool {
	running := c.running.Load()
	return running > c.size && c.running.CompareAndSwap(running, running-1)
}

// Await waits for a channel to close, while a stand-in keeps the worker's processor busy.
func (c *Crew) Await(done <-chan struct{}) {
	select {
	case <-done:
		return
	default:
	}
	running, waiting := c.running.Add(-1), c.waiting.Add(1)
	if running < c.size && waiting <= maxWaiting*c.size && c.next.Load() < c.count {
		c.hire()
	}
	<-done
	c.waiting.Add(-1)
	c.running.Add(1)
}
