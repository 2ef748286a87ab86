// Package ranges finds an entry's position on a board without walking it.
//
// A board's order is cut into consecutive ranges of a few hundred entries, and
// each range's count is stored. Ranges of those ranges are counted too, level
// upon level, up to one root that counts the whole board:
//
//	level 2   [                 1000                 ]
//	level 1   [       450       ][        550        ]
//	level 0   [ 200 ][   250    ][ 180 ][ 170 ][ 200 ]
//	                                       ^ 450 + 180 + those before it here
//
// A range is cut by key and not by score, so a tie of any size is cut like any
// other run. It begins at its First key, which need not be an entry's, and ends
// where the next one on its level begins. Positions count from zero.
package ranges

import (
	"encoding/binary"
	"slices"
	"sort"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A Span is the keys from From up to, but not including, To.
type Span struct{ From, To ranking.Key }

// Everything spans every key that an entry can have.
var Everything = Span{From: ranking.Key{Score: 1 << 62}, To: ranking.Key{Score: -1 << 62}}

// A Range is a run of a board's order and the number of entries in it.
type Range struct {
	First ranking.Key
	Count int64
	// Stamp is drawn at random whenever the rows of the ranges inside this one change, so one stamp
	// always stands for the same rows. A range of level 0 has none. Nor does its row have its
	// count, so on level 1 only a split or a merge needs a new stamp.
	Stamp int64
	// Parts is set on level 1 only: the counts of the ranges inside, as varints.
	// They are stored here and not each in its own row, so a batch of writes
	// changes a row for each range of level 1 that it touches, and none below.
	Parts string
}

func pack(counts []int64) string {
	parts := make([]byte, 0, 2*len(counts))
	for _, count := range counts {
		parts = binary.AppendUvarint(parts, uint64(count))
	}
	return string(parts)
}

// partsOf returns the Parts of a range that has these children.
func partsOf(level int, children []Range) string {
	if level != 1 {
		return ""
	}
	return pack(appendCounts(nil, children))
}

func appendCounts(counts []int64, ranges []Range) []int64 {
	for i := range ranges {
		counts = append(counts, ranges[i].Count)
	}
	return counts
}

// countsOf overwrites a buffer with the counts of n's stored children. If n.Parts is
// damaged, there may not be one for each.
func (n node) countsOf(stored []Range, buffer []int64) []int64 {
	counts := buffer[:0]
	if n.level != 1 {
		return appendCounts(counts, stored)
	}
	for parts := []byte(n.Parts); len(parts) > 0; {
		count, size := binary.Uvarint(parts)
		if size <= 0 {
			return nil
		}
		counts, parts = append(counts, int64(count)), parts[size:]
	}
	return counts
}

// withCounts returns a copy of some ranges, with as many of these counts as there are.
func withCounts(stored []Range, counts []int64) []Range {
	ranges := slices.Clone(stored)
	for i := range min(len(ranges), len(counts)) {
		ranges[i].Count = counts[i]
	}
	return ranges
}

// A Shape bounds the size of ranges.
type Shape struct {
	Entries int64 // the most in a range of level 0
	Fanout  int64 // how many times more on each level above; at least 4
}

// DefaultShape gives 25 million entries a root on level 2.
var DefaultShape = Shape{Entries: 256, Fanout: 512}

func (s Shape) capacity(level int) int64 {
	capacity := s.Entries
	for range level {
		capacity *= s.Fanout
	}
	return capacity
}

// A Store reads one board at one moment. Both methods list in the board's order.
// For a range on level 0 it stores only First; the count is in the parent's Parts.
type Store interface {
	Ranges(level int, span Span) ([]Range, error)
	Keys(span Span, limit int) ([]ranking.Key, error)
}

// A Tree is the ranges of one board at one moment.
type Tree struct {
	Height int // the root's level; a small board is one range of level 0
	Root   Range

	Shape Shape
	Store Store
	Memo  Memo

	counts []int64 // the buffer of [Tree.children]
}

// A Place is the start of a range of level 0.
type Place struct {
	First  ranking.Key
	Before int64 // entries in earlier ranges
}

// Locate returns the range that holds k.
func (t *Tree) Locate(k ranking.Key) (Place, error) {
	return t.descend(func(children []Range, _ []int64, _ int64) int { return indexOf(children, k) })
}

// indexOf returns which of some consecutive ranges holds a key.
func indexOf(ranges []Range, k ranking.Key) int {
	return sort.Search(len(ranges)-1, func(i int) bool { return ranges[i+1].First.Compare(k) > 0 })
}

// At returns the range that holds a position.
func (t *Tree) At(position int64) (Place, error) {
	return t.descend(func(_ []Range, counts []int64, before int64) int {
		for i, count := range counts {
			before += count
			if before > position {
				return i
			}
		}
		return len(counts) - 1
	})
}

// descend goes from the root to level 0, into the child that choose picks.
func (t *Tree) descend(choose func(children []Range, counts []int64, before int64) int) (Place, error) {
	n, before := t.root(), int64(0)
	for n.level > 0 {
		children, counts, err := t.children(n)
		if err != nil {
			return Place{}, err
		}
		i := choose(children, counts, before)
		for _, count := range counts[:i] {
			before += count
		}
		n = n.child(children, i)
	}
	return Place{First: n.First, Before: before}, nil
}

// A node is a range with its level and the key at which it ends.
type node struct {
	Range
	level int
	end   ranking.Key
}

func (t *Tree) root() node {
	t.Root.First = Everything.From
	return node{Range: t.Root, level: t.Height, end: Everything.To}
}

func (n node) span() Span { return Span{From: n.First, To: n.end} }

func (n node) child(children []Range, i int) node {
	child := node{Range: children[i], level: n.level - 1, end: n.end}
	if i+1 < len(children) {
		child.end = children[i+1].First
	}
	return child
}

// children returns the ranges inside n as they are stored, which must not be changed. It
// also returns their counts, which are valid until its next call.
func (t *Tree) children(n node) (stored []Range, counts []int64, err error) {
	stored, isKnown := t.Memo.get(n)
	if !isKnown {
		if stored, err = t.Store.Ranges(n.level-1, n.span()); err != nil {
			return nil, nil, err
		}
	}
	t.counts = n.countsOf(stored, t.counts)
	if len(stored) == 0 || len(t.counts) != len(stored) {
		return nil, nil, errDamaged
	}
	if !isKnown {
		t.Memo.put(n.level, n.Range, stored)
	}
	return stored, t.counts, nil
}

// errDamaged reports ranges that cannot have been written by this package.
var errDamaged = ranking.Unavailable.Errorf("board_damaged",
	"the board's counts do not match its entries; run leaderboard rebuild")

func sum(ranges []Range) (count int64) {
	for i := range ranges {
		count += ranges[i].Count
	}
	return count
}
