package ranges

import (
	"slices"

	"github.com/maypok86/otter/v2"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

// Counting inside a range of level 0 is most of what a rank costs the database. So the
// keys of the ranges in which ranks are asked for are remembered, and an update that
// this process makes is applied to them too.
//
// They are kept under the range's stamp, which on level 0 is not stored but drawn by this
// process, and drawn again when the parent's stamp changes. Keys are used only within one
// [Memo.Epoch], which is a run of versions in which no other process has written.

const (
	// maxMemoKeys, at 32 bytes each, takes 64 MB. In any other range the database counts.
	maxMemoKeys = 2_000_000
	// maxKeyReads is how many ranges of a board one transaction reads, since each takes a round trip.
	maxKeyReads = 16
)

type keysID struct{ epoch, stamp int64 }

// cachedKeys has no keys for a range that has been asked for only once.
type cachedKeys struct {
	keys  []ranking.Key // best first, and never changed
	count int64
}

func newKeyCache() limit.Cache[keysID, cachedKeys] {
	// A range weighs as much before its keys are read as after. So a range that the cache is too full
	// to keep is forgotten before it is asked for again, and its keys are not read in vain.
	return otter.Must(&otter.Options[keysID, cachedKeys]{
		MaximumWeight: maxMemoKeys,
		Weigher:       func(_ keysID, k cachedKeys) uint32 { return uint32(8 + k.count) },
	})
}

// Keys returns the keys of the range that begins at a place, or nil if the caller had
// better ask the database. Reading them costs more than one count, so that is done
// only when a second transaction asks for a range.
func (t *Tree) Keys(p Place) ([]ranking.Key, error) {
	n, _, err := t.locate(p.First)
	if err != nil || t.Memo.Epoch == 0 || n.Stamp == 0 || n.Count == 0 || n.Count > t.Shape.Entries {
		return nil, err
	}
	id := keysID{t.Memo.Epoch, n.Stamp}
	cache := t.Memo.memory.keys
	cached, askedBefore := cache.GetIfPresent(id)
	if cached.keys != nil {
		return cached.keys, nil
	}
	if askedBefore && !t.Memo.asked[n.Stamp] && t.Memo.keyReads < maxKeyReads {
		t.Memo.keyReads++
		keys, err := t.Store.Keys(n.span(), int(n.Count)+1)
		if err != nil || int64(len(keys)) != n.Count { // A damaged count is for an audit to find.
			return nil, err
		}
		cached.keys = slices.Clone(keys) // without the spare capacity
	}
	if !askedBefore || cached.keys != nil {
		cache.Set(id, cachedKeys{cached.keys, n.Count})
	}
	if t.Memo.asked == nil {
		t.Memo.asked = map[int64]bool{}
	}
	t.Memo.asked[n.Stamp] = true
	return cached.keys, nil
}

// moveKeys passes what is known of a range on to the range that some moves make of it.
// Nobody else can learn the new stamp unless the transaction commits.
func (m *Memo) moveKeys(from, to Range, moves []move) {
	if m.Epoch == 0 {
		return
	}
	cached, ok := m.memory.keys.Invalidate(keysID{m.Epoch, from.Stamp})
	if !ok {
		return
	}
	if cached.keys != nil {
		cached.keys = applyMoves(cached.keys, moves, max(to.Count, 0))
	}
	if cached.keys == nil || int64(len(cached.keys)) == to.Count {
		m.memory.keys.Set(keysID{m.Epoch, to.Stamp}, cachedKeys{cached.keys, max(to.Count, 0)})
	}
}

// applyMoves merges two sorted lists into a new one, which should have count keys.
func applyMoves(keys []ranking.Key, moves []move, count int64) []ranking.Key {
	next := make([]ranking.Key, 0, count)
	for _, m := range moves {
		i, found := slices.BinarySearchFunc(keys, m.key, ranking.Key.Compare)
		next = append(next, keys[:i]...)
		keys = keys[i:]
		if m.delta > 0 {
			next = append(next, m.key)
		} else if found {
			keys = keys[1:]
		}
	}
	return append(next, keys...)
}
