package syntax

import "sync"

const (
	shardCount = 16
	// A shard is emptied when it holds this many bytes, which bounds the cache at 48 MB.
	shardBytes = 3 << 20
	nodeBytes  = 16
	entryBytes = 64
)

// Cache holds the trees of statements by their shape: their form and their symbols.
// Its zero value is ready, and it is safe for concurrent use.
type Cache struct {
	shards [shardCount]shard
}

type shard struct {
	sync.RWMutex
	trees map[string]tree
	bytes int
}

func (c *Cache) shardOf(shape []byte) *shard { return &c.shards[len(shape)%shardCount] }

func (c *Cache) get(shape []byte) (tree, bool) {
	s := c.shardOf(shape)
	s.RLock()
	defer s.RUnlock()
	nodes, found := s.trees[string(shape)]
	return nodes, found
}

func (c *Cache) put(shape []byte, nodes tree) {
	size := entryBytes + len(shape) + nodeBytes*len(nodes)
	if size > shardBytes {
		return
	}
	s := c.shardOf(shape)
	s.Lock()
	defer s.Unlock()
	if s.bytes += size; s.trees == nil || s.bytes > shardBytes {
		s.trees, s.bytes = map[string]tree{}, size
	}
	s.trees[string(shape)] = nodes
}
