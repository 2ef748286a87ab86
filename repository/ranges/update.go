package ranges

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// An ID names a stored range. The root is not one: it lives in the board's row.
type ID struct {
	Level int
	First ranking.Key
}

// Edits are the ranges to store, with nil for those to delete.
type Edits map[ID]*Range

// A move is one entry joining (+1) or leaving (-1) at a key.
type move struct {
	key   ranking.Key
	delta int64
}

// Update adjusts the counts for a change that the Store's entries already show. It takes
// one pass however large the change is, so a bulk load builds its ranges in bulk.
// The caller stores the edits and the new root.
func (t *Tree) Update(change ranking.BoardChange) (Edits, error) {
	moves := make([]move, 0, len(change.Removed)+len(change.Added))
	for _, e := range change.Removed {
		moves = append(moves, move{e.Key, -1})
	}
	for _, e := range change.Added {
		moves = append(moves, move{e.Key, +1})
	}
	slices.SortFunc(moves, func(a, b move) int { return a.key.Compare(b.key) })

	u := update{Tree: t, edits: Edits{}}
	top, err := u.apply(t.root(), moves)
	if err != nil {
		return nil, err
	}
	u.setRoot(top)
	return u.edits, nil
}

type update struct {
	*Tree
	edits Edits
}

// apply returns the ranges that replace n after the moves inside it: one, or
// several if it has grown too large.
func (u *update) apply(n node, moves []move) ([]Range, error) {
	if n.level == 0 {
		for _, m := range moves {
			n.Count += m.delta
		}
		return u.fit(n)
	}
	stored, counts, err := u.children(n)
	if err != nil {
		return nil, err
	}
	if n.level == 1 {
		if recounted, ok := u.recount(n, stored, slices.Clone(counts), moves); ok {
			return []Range{recounted}, nil
		}
	}
	return u.revise(n, withCounts(stored, counts), func(child node) ([]Range, error) {
		inside := sort.Search(len(moves), func(i int) bool { return moves[i].key.Compare(child.end) >= 0 })
		if inside == 0 {
			return nil, nil
		}
		own := moves[:inside]
		moves = moves[inside:]
		return u.apply(child, own)
	})
}

// recount is nearly every update of a range of level 1: only its Parts change. It reports
// false if a range would have to be split or merged.
func (u *update) recount(n node, children []Range, counts []int64, moves []move) (Range, bool) {
	for _, m := range moves {
		counts[indexOf(children, m.key)] += m.delta
		n.Count += m.delta
	}
	for i, count := range counts {
		if count > u.Shape.Entries || i > 0 && u.shouldMerge(0, counts[i-1], count) {
			return Range{}, false
		}
	}
	n.Parts = pack(counts)
	return n.Range, n.Count <= u.Shape.capacity(1)
}

// fit splits a range of level 0 that holds too many entries.
func (u *update) fit(n node) ([]Range, error) {
	if n.Count <= u.Shape.Entries {
		return []Range{n.Range}, nil
	}
	keys, err := u.Store.Keys(n.span(), math.MaxInt32)
	if err != nil {
		return nil, err
	}
	return u.cut(n, keys), nil
}

// cut returns the ranges of level 0 that hold all the keys of n.
func (u *update) cut(n node, keys []ranking.Key) []Range {
	entries := make([]Range, max(1, len(keys)))
	for i, k := range keys {
		entries[i] = Range{First: k, Count: 1}
	}
	entries[0].First = n.First
	return u.group(0, entries)
}

// revise calls replace for each child of n, and returns the ranges that then replace n.
// A nil result keeps the child.
func (u *update) revise(n node, old []Range, replace func(child node) ([]Range, error)) ([]Range, error) {
	next := make([]Range, 0, len(old)+1)
	for i := range old {
		parts, err := replace(n.child(old, i))
		if err != nil {
			return nil, err
		}
		if parts == nil {
			parts = old[i : i+1]
		}
		for _, part := range parts {
			next = u.appendOrMerge(n.level-1, next, part)
		}
	}
	if slices.Equal(old, next) && n.Count == sum(next) && n.Parts == partsOf(n.level, next) {
		return []Range{n.Range}, nil
	}
	u.noteEdits(n.level-1, old, next)
	return u.group(n.level, next), nil
}

// shouldMerge reports whether either of two neighbours is empty, or they would fill at most half a range.
func (u *update) shouldMerge(level int, first, second int64) bool {
	return first <= 0 || second <= 0 || first+second <= u.Shape.capacity(level)/2
}

// appendOrMerge appends r, or merges it into the last range. A merge moves no entry: it only deletes a boundary.
func (u *update) appendOrMerge(level int, ranges []Range, r Range) []Range {
	if len(ranges) == 0 {
		return append(ranges, r)
	}
	last := &ranges[len(ranges)-1]
	if !u.shouldMerge(level, last.Count, r.Count) {
		return append(ranges, r)
	}
	last.Count += r.Count
	last.Stamp = newStamp()
	last.Parts += r.Parts
	return ranges
}

// group puts consecutive parts into one range of a level if they fit, and
// otherwise into equal ones with room to grow.
func (u *update) group(level int, parts []Range) []Range {
	left := sum(parts)
	capacity := u.Shape.capacity(level)
	pieces := int64(1)
	if left > capacity {
		roomy := capacity - capacity/4
		pieces = (left + roomy - 1) / roomy
	}
	var groups []Range
	for ; len(parts) > 0; pieces-- {
		g := Range{First: parts[0].First, Stamp: newStamp()}
		size := 0
		for ; size < len(parts) && (size == 0 || pieces == 1 || g.Count < left/pieces); size++ {
			g.Count += parts[size].Count
		}
		g.Parts = partsOf(level, parts[:size])
		if level > 0 {
			u.Memo.stage(level, g, parts[:size:size])
		}
		groups = append(groups, g)
		parts = parts[size:]
		left -= g.Count
	}
	return groups
}

// noteEdits notes the edits that turn one list of ranges into another.
func (u *update) noteEdits(level int, old, next []Range) {
	for len(old) > 0 || len(next) > 0 {
		switch {
		case len(old) > 0 && len(next) > 0 && old[0].First == next[0].First:
			if level > 0 && old[0] != next[0] {
				u.edits[ID{level, next[0].First}] = &next[0]
			}
			old, next = old[1:], next[1:]
		case len(next) == 0 || len(old) > 0 && old[0].First.Compare(next[0].First) < 0:
			u.edits[ID{level, old[0].First}] = nil
			old = old[1:]
		default:
			u.edits[ID{level, next[0].First}] = &next[0]
			next = next[1:]
		}
	}
}

// setRoot makes a root of the ranges that replaced the old one. The tree grows a level
// when the root has split, and loses one when the root has a single child.
func (u *update) setRoot(top []Range) {
	for len(top) > 1 {
		u.noteEdits(u.Height, nil, top)
		u.Height++
		top = u.group(u.Height, top)
	}
	u.Root = top[0]
	for u.Height > 0 {
		children, ok := u.Memo.get(u.root())
		if !ok || len(children) > 1 {
			return
		}
		u.Height--
		count := u.Root.Count // That of a child on level 0 is known only to its parent.
		u.Root = children[0]
		u.Root.Count = count
		u.edits[ID{u.Height, u.Root.First}] = nil
	}
}

func newStamp() int64 { return rand.Int64() }
