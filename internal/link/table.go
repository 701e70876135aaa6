package link

import (
	"sync"

	"offlint/internal/ir"
	"offlint/internal/lookup"
)

// table is a multimap that is filled once. Each key's values lie side by side, in the order of insertion.
type table[V definition | alias | int32] struct {
	groups  lookup.ByNumber[ir.NameKey, int32]
	ends    []int32 // of each group in values; its size until the table is sealed
	values  []V
	groupOf []int32 // of each value, until the table is sealed
}

func (t *table[V]) reserve(size int) {
	t.values, t.groupOf = make([]V, 0, size), make([]int32, 0, size)
}

func (t *table[V]) add(key ir.NameKey, value V) {
	group, known := t.groups.Find(key)
	if !known {
		group = int32(len(t.ends))
		t.groups.Set(key, group)
		t.ends = append(t.ends, 0)
	}
	t.ends[group]++
	t.values, t.groupOf = append(t.values, value), append(t.groupOf, group)
}

// seal sorts the values by group, by counting.
func (t *table[V]) seal() {
	start := int32(0)
	for group, size := range t.ends {
		t.ends[group], start = start, start+size
	}
	sorted := make([]V, len(t.values))
	for i, group := range t.groupOf {
		sorted[t.ends[group]] = t.values[i]
		t.ends[group]++
	}
	t.values, t.groupOf = sorted, nil
}

func (t *table[V]) has(key ir.NameKey) bool {
	_, known := t.groups.Find(key)
	return known
}

func (t *table[V]) all(key ir.NameKey) []V {
	group, known := t.groups.Find(key)
	switch {
	case !known:
		return nil
	case group == 0:
		return t.values[:t.ends[0]]
	}
	return t.values[t.ends[group-1]:t.ends[group]]
}

// fileSet holds files of one program by their numbers.
type fileSet []uint64

func (s fileSet) has(number int32) bool { return s[number/64]&(1<<(number%64)) != 0 }

func (s fileSet) add(number int32) { s[number/64] |= 1 << (number % 64) }

// memo keeps a file's answers by name. It is safe for concurrent use.
type memo[V []*ir.Routine | []ir.NameKey] struct {
	lock    sync.Mutex
	answers lookup.ByNumber[ir.NameKey, V]
}

func (m *memo[V]) get(key ir.NameKey, compute func() V) V {
	m.lock.Lock()
	defer m.lock.Unlock()
	return m.answers.Remember(key, compute)
}
