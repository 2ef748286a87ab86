package ranges

import (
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
	// maxKeyBytes holds two million plain keys. In any other range the database counts.
	maxKeyBytes   = 64_000_000
	plainKeyBytes = 32
	// maxKeyReads is how many ranges of a board one transaction reads, since each takes a round trip.
	maxKeyReads = 16
)

type keysID struct{ epoch, stamp int64 }

// cachedKeys has no keys for a range that has been asked for only once.
type cachedKeys struct {
	keys  ranking.KeyList // best first, and never changed
	count int64
}

func newKeyCache() limit.Cache[keysID, cachedKeys] {
	// A range of plain keys weighs as much before they are read as after. So a range that the cache is too full
	// to keep is forgotten before it is asked for again, and its keys are not read in vain.
	return otter.Must(&otter.Options[keysID, cachedKeys]{
		MaximumWeight: maxKeyBytes,
		Weigher: func(_ keysID, k cachedKeys) uint32 {
			const ownBytes = 256
			return uint32(ownBytes + max(plainKeyBytes*int(k.count), k.keys.Size()))
		},
	})
}

// Keys returns the keys of the range that begins at a place, or none if the caller had
// better ask the database. Reading them costs more than one count, so that is done
// only when a second transaction asks for a range.
func (t *Tree) Keys(p Place) (none ranking.KeyList, err error) {
	n, _, err := t.locate(p.First)
	if err != nil || t.Memo.Epoch == 0 || n.Stamp == 0 || n.Count == 0 || n.Count > t.Shape.Entries {
		return none, err
	}
	id := keysID{t.Memo.Epoch, n.Stamp}
	cache := t.Memo.memory.keys
	cached, askedBefore := cache.GetIfPresent(id)
	if cached.keys.Len() > 0 {
		return cached.keys, nil
	}
	if askedBefore && !t.Memo.asked[n.Stamp] && t.Memo.keyReads < maxKeyReads {
		t.Memo.keyReads++
		keys, err := t.Store.Keys(n.span(), int(n.Count)+1)
		if err != nil || int64(len(keys)) != n.Count { // A damaged count is for an audit to find.
			return none, err
		}
		cached.keys = ranking.NewKeyList(len(keys))
		for _, k := range keys {
			cached.keys.Add(k)
		}
	}
	if !askedBefore || cached.keys.Len() > 0 {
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
	if cached.keys.Len() > 0 {
		cached.keys = applyMoves(cached.keys, moves, max(to.Count, 0))
	}
	if cached.keys.Len() == 0 || int64(cached.keys.Len()) == to.Count {
		m.memory.keys.Set(keysID{m.Epoch, to.Stamp}, cachedKeys{cached.keys, max(to.Count, 0)})
	}
}

// applyMoves merges two sorted lists into a new one, which should have count keys.
func applyMoves(keys ranking.KeyList, moves []move, count int64) ranking.KeyList {
	next := ranking.NewKeyList(int(count))
	done := 0
	for _, m := range moves {
		i, found := keys.Search(m.key)
		i = max(i, done)
		next.AddFrom(keys, done, i)
		done = i
		if m.delta > 0 {
			next.Add(m.key)
		} else if found {
			done = min(done+1, keys.Len())
		}
	}
	next.AddFrom(keys, done, keys.Len())
	return next
}
