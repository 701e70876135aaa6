package lookup

import (
	"hash/maphash"
	"unsafe"
)

// Hash is that of a key. It differs between runs, and must decide nothing but a place in a Table.
type Hash uint32

// And returns the hash of a key that has two parts.
func (h Hash) And(other Hash) Hash { return OfNumber(uint64(h)<<32 | uint64(other)) }

type number interface {
	~uint8 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~uintptr
}

// OfNumber hashes a number.
func OfNumber[N number](n N) Hash {
	const golden = 0x9e3779b97f4a7c15
	mixed := uint64(n) * golden
	return Hash((mixed ^ mixed>>32) * golden >> 32)
}

// OfPointer hashes an address. What a Table refers to is on the heap, where nothing moves.
func OfPointer[T any](p *T) Hash { return OfNumber(uintptr(unsafe.Pointer(p))) }

var seed = maphash.MakeSeed()

// OfString hashes a string.
func OfString(s string) Hash { return Hash(maphash.String(seed, s)) }

// ByPointer is a Table whose keys are pointers.
type ByPointer[T, V any] struct{ Table[*T, V] }

// Find returns the value of a key, or the zero value.
func (t *ByPointer[T, V]) Find(key *T) (V, bool) { return t.Table.Find(key, OfPointer(key)) }

// Get is Find for a table that holds no zero values.
func (t *ByPointer[T, V]) Get(key *T) V {
	value, _ := t.Table.Find(key, OfPointer(key))
	return value
}

// Set adds a key, or replaces its value.
func (t *ByPointer[T, V]) Set(key *T, value V) { t.Table.Set(key, OfPointer(key), value) }

// Remember computes the value of a key once.
func (t *ByPointer[T, V]) Remember(key *T, compute func() V) V {
	return t.Table.Remember(key, OfPointer(key), compute)
}

// ByNumber is a Table whose keys are numbers.
type ByNumber[N number, V any] struct{ Table[N, V] }

// Find returns the value of a key, or the zero value.
func (t *ByNumber[N, V]) Find(key N) (V, bool) { return t.Table.Find(key, OfNumber(key)) }

// Get is Find for a table that holds no zero values.
func (t *ByNumber[N, V]) Get(key N) V {
	value, _ := t.Table.Find(key, OfNumber(key))
	return value
}

// Set adds a key, or replaces its value.
func (t *ByNumber[N, V]) Set(key N, value V) { t.Table.Set(key, OfNumber(key), value) }

// Remember computes the value of a key once.
func (t *ByNumber[N, V]) Remember(key N, compute func() V) V {
	return t.Table.Remember(key, OfNumber(key), compute)
}
