package link

import (
	"sync"

	"offlint/internal/ir"
)

// maxSharedBytes bounds the source of the bodies that a program keeps. Past it, it starts afresh.
const maxSharedBytes = 256 << 10

// sharedBodies are bound once for all binders of a program: the same few helpers are called from most kernels.
type sharedBodies struct {
	lock      sync.Mutex
	byRoutine map[*ir.Routine]func() sharedBody
	bytes     int
}

type sharedBody struct {
	body        *ir.Block
	assumptions *Assumptions
}

// SharedBody is the body that Bind gives, for a caller that only reads it.
func (b *Binder) SharedBody(r *ir.Routine) *ir.Block {
	shared := b.program.bodies.of(b.program, r)()
	store(&b.assumed.borrowed, shared.assumptions, struct{}{})
	return shared.body
}

func (s *sharedBodies) of(p *Program, r *ir.Routine) func() sharedBody {
	s.lock.Lock()
	defer s.lock.Unlock()
	return remember(&s.byRoutine, r, func() func() sharedBody {
		size := int(r.Extent.End - r.Extent.Start)
		if s.bytes += size; s.bytes > maxSharedBytes {
			s.byRoutine, s.bytes = nil, size
		}
		return sync.OnceValue(func() sharedBody {
			own := p.NewBinder()
			body := own.Bind(r).Body
			return sharedBody{body, own.Assumptions()}
		})
	})
}
