package lists

// Pile hands out items that all end their lives together, and then uses their room again. Its zero value is empty.
type Pile[T any] struct {
	blocks []*[blockSize]T
	count  int
}

const (
	blockSize = 32
	// What waits to be reused counts as alive in each collection, so the room of a very large pile is not kept.
	maxSpareBlocks = 512
)

// New returns a zero item.
func (p *Pile[T]) New() *T {
	if p.count == len(p.blocks)*blockSize {
		p.blocks = append(p.blocks, new([blockSize]T))
	}
	p.count++
	return &p.blocks[(p.count-1)/blockSize][(p.count-1)%blockSize]
}

// Clear ends the use of all items.
func (p *Pile[T]) Clear() {
	if len(p.blocks) > maxSpareBlocks {
		clear(p.blocks[maxSpareBlocks:])
		p.blocks = p.blocks[:maxSpareBlocks]
	}
	for i, block := range p.blocks[:min(len(p.blocks), (p.count+blockSize-1)/blockSize)] {
		clear(block[:min(blockSize, p.count-i*blockSize)])
	}
	p.count = 0
}
