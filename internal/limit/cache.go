package limit

import (
	"iter"

	"github.com/maypok86/otter/v2"
)

// A Cache is the part of an otter cache that is used here. Fields must have this type and
// not otter's own, or the compiler instantiates all of otter again in every package that
// can reach the field, which takes many seconds for each.
type Cache[K comparable, V any] interface {
	GetIfPresent(key K) (V, bool)
	Set(key K, value V) (V, bool)
	Invalidate(key K) (V, bool)
	Compute(key K, remap func(old V, found bool) (V, otter.ComputeOp)) (V, bool)
	SetMaximum(weight uint64)
	Values() iter.Seq[V]
}
