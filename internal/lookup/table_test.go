package lookup

import (
	"maps"
	"testing"

	"pgregory.net/rapid"
)

func TestTableAgreesWithMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var table Table[int, int]
		hashes := rapid.IntRange(1, 200).Draw(t, "hashes") // few make keys collide
		for range 3 {
			want := map[int]int{}
			for step, key := range rapid.SliceOfN(rapid.IntRange(0, 300), 0, 400).Draw(t, "keys") {
				hash := OfNumber(int64(key % hashes))
				wanted, isThere := want[key]
				if got, found := table.Find(key, hash); got != wanted || found != isThere {
					t.Fatalf("Find(%d) = %d, %t; want %d, %t", key, got, found, wanted, isThere)
				}
				table.Set(key, hash, step)
				want[key] = step
			}
			if got := maps.Collect(table.All); !maps.Equal(got, want) || table.Len() != len(want) {
				t.Fatalf("the table holds %v, want %v", got, want)
			}
			table.Clear()
		}
	})
}

func TestRememberMayUseTheTable(t *testing.T) {
	var table ByNumber[int64, int64]
	var fibonacci func(int64) int64
	fibonacci = func(n int64) int64 {
		if n < 2 {
			return n
		}
		return table.Remember(n, func() int64 { return fibonacci(n-1) + fibonacci(n-2) })
	}
	if got := fibonacci(80); got != 23416728348467685 {
		t.Errorf("got %d", got)
	}
}
