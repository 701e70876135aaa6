package syntax

import (
	"strconv"
	"testing"
)

func TestCacheIsBounded(t *testing.T) {
	var cache Cache
	nodes := make(tree, 1000)
	for i := range 10_000 {
		cache.put([]byte(strconv.Itoa(i)), nodes)
	}
	if _, found := cache.get([]byte("9999")); !found {
		t.Error("the latest tree is gone")
	}
	size := 0
	for i := range cache.slots {
		if held := cache.slots[i].Load(); held != nil {
			size += len(held.tree) * nodeBytes
		}
	}
	if size > cacheBytes {
		t.Errorf("it holds %d bytes", size)
	}
}
