package syntax

import (
	"bytes"
	"hash/maphash"
	"sync/atomic"
)

const (
	cacheSlots = 1 << 16
	// maxProbes is how many slots a shape may be in.
	maxProbes = 8
	// The cache is emptied when it has taken in this many bytes.
	cacheBytes = 48 << 20
	nodeBytes  = 16
	entryBytes = 64
)

// Cache holds the trees of statements by their shape: their form and their symbols.
// Its zero value is ready, and it is safe for concurrent use. It takes no lock, since each statement asks it several times.
type Cache struct {
	slots [cacheSlots]atomic.Pointer[entry]
	bytes atomic.Int64
}

type entry struct {
	shape []byte
	tree  tree
	room  [16]byte // for a short shape, which spares a trip to memory
}

var cacheSeed = maphash.MakeSeed()

// find returns the slot of a shape, or else one to put it in.
func (c *Cache) find(s shape) (*atomic.Pointer[entry], *entry) {
	hash := maphash.Bytes(cacheSeed, s)
	for probe := range uint64(maxProbes) {
		slot := &c.slots[(hash+probe)%cacheSlots]
		if held := slot.Load(); held == nil || bytes.Equal(held.shape, s) {
			return slot, held
		}
	}
	return &c.slots[hash%cacheSlots], nil
}

func (c *Cache) get(s shape) (tree, bool) {
	if _, held := c.find(s); held != nil {
		return held.tree, true
	}
	return nil, false
}

func (c *Cache) put(s shape, nodes tree) {
	size := int64(entryBytes + len(s) + nodeBytes*len(nodes))
	if c.bytes.Add(size) > cacheBytes {
		c.bytes.Store(size)
		for i := range c.slots {
			c.slots[i].Store(nil)
		}
	}
	slot, _ := c.find(s)
	added := &entry{tree: nodes}
	added.shape = append(added.room[:0], s...)
	slot.Store(added)
}
