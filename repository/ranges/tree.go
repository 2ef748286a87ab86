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
	// Stamp is drawn at random whenever a range inside this one changes, so one
	// stamp always stands for the same children. On level 0 it is not stored; see keys.go.
	Stamp int64
	// Parts is set on level 1 only: the counts of the ranges inside, as varints.
	// They are stored here and not each in its own row, so a batch of writes
	// changes a row for each range of level 1 that it touches, and none below.
	Parts string
}

func pack(level int, children []Range) string {
	var parts []byte
	for i := 0; level == 1 && i < len(children); i++ {
		parts = binary.AppendUvarint(parts, uint64(children[i].Count))
	}
	return string(parts)
}

// unpack fills in the counts of n's children from n.Parts, and reports whether
// there is exactly one count for each child.
func (n node) unpack(children []Range) bool {
	if n.level != 1 {
		return true
	}
	parts := []byte(n.Parts)
	for i := range children {
		count, size := binary.Uvarint(parts)
		if size <= 0 {
			return false
		}
		children[i].Count = int64(count)
		children[i].Stamp = newStamp()
		parts = parts[size:]
	}
	return len(parts) == 0
}

// A Shape bounds the size of ranges.
type Shape struct {
	Entries int64 // the most in a range of level 0
	Fanout  int64 // how many times more on each level above; at least 4
}

// DefaultShape gives 25 million entries a root on level 3.
var DefaultShape = Shape{Entries: 256, Fanout: 128}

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
}

// A Place is the start of a range of level 0.
type Place struct {
	First  ranking.Key
	Before int64 // entries in earlier ranges
}

// Locate returns the range that holds k.
func (t *Tree) Locate(k ranking.Key) (Place, error) {
	n, before, err := t.locate(k)
	return Place{First: n.First, Before: before}, err
}

func (t *Tree) locate(k ranking.Key) (n node, before int64, err error) {
	return t.descend(func(children []Range, _ int64) int {
		return sort.Search(len(children)-1, func(i int) bool { return children[i+1].First.Compare(k) > 0 })
	})
}

// At returns the range that holds a position.
func (t *Tree) At(position int64) (Place, error) {
	n, before, err := t.descend(func(children []Range, before int64) int {
		for i, child := range children {
			before += child.Count
			if before > position {
				return i
			}
		}
		return len(children) - 1
	})
	return Place{First: n.First, Before: before}, err
}

// descend goes from the root to level 0, into the child that choose picks.
func (t *Tree) descend(choose func(children []Range, before int64) int) (n node, before int64, err error) {
	n = t.root()
	for n.level > 0 {
		children, err := t.children(n)
		if err != nil {
			return node{}, 0, err
		}
		i := choose(children, before)
		before += sum(children[:i])
		n = n.child(children, i)
	}
	return n, before, nil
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

// children returns the ranges inside n, which must not be changed.
func (t *Tree) children(n node) ([]Range, error) {
	if children, ok := t.Memo.get(n); ok {
		return children, nil
	}
	children, err := t.Store.Ranges(n.level-1, n.span())
	if err != nil {
		return nil, err
	}
	if len(children) == 0 || !n.unpack(children) {
		return nil, errDamaged
	}
	t.Memo.put(n.level, n.Range, children)
	return children, nil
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
