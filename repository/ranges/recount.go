package ranges

import (
	"fmt"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// maxHeight is more than the smallest Shape needs for any board.
const maxHeight = 24

// A Recount is one step of comparing a board's ranges with its entries.
type Recount struct {
	Next    ranking.Key // to go on from; Everything.To after the last step
	Entries int         // that were counted
	Faults  []string
	Edits   Edits // that repair the faults, together with the tree's new root
}

// Recount checks the ranges from the one that holds a key onwards, until it has read
// as many entries as the given number of full ranges hold. It bypasses the Memory.
//
// After storing its edits, take the same step again: a range with far too many
// entries is cut only as far as they were read.
func (t *Tree) Recount(from ranking.Key, ranges int) (Recount, error) {
	t.Memo = Memo{}
	r := recounter{update: update{Tree: t, edits: Edits{}}, budget: ranges * int(t.Shape.Entries)}
	r.Next = from
	r.Edits = r.edits
	if t.Height < 0 || t.Height > maxHeight {
		r.fault(t.Height, Everything.From, "is on no level that a root can be")
		t.Height = 0
	}
	top, err := r.visit(t.root())
	if err == nil {
		r.setRoot(top)
	}
	return r.Recount, err
}

type recounter struct {
	update
	Recount
	budget int
}

// visit returns the ranges that should replace n, or nil if n is outside this step.
func (r *recounter) visit(n node) (parts []Range, err error) {
	switch {
	case r.Entries >= r.budget || n.end.Compare(r.Next) <= 0:
		return nil, nil
	case n.level == 0:
		parts, err = r.countEntries(n)
	default:
		parts, err = r.countChildren(n)
	}
	// A range that spans several steps is judged in its last, when the faults
	// inside it have been found.
	if err == nil && r.Next == n.end && sum(parts) != n.Count {
		r.fault(n.level, n.First, fmt.Sprintf("has the count %d, and holds %d", n.Count, sum(parts)))
	}
	return parts, err
}

func (r *recounter) countEntries(n node) ([]Range, error) {
	limit := max(r.budget, int(DefaultShape.Entries)+1) // any Shape reads what another wrote
	keys, err := r.Store.Keys(n.span(), limit)
	if err != nil {
		return nil, err
	}
	r.Next = n.end
	r.Entries += max(len(keys), 1)
	if len(keys) < limit {
		return r.cut(n, keys), nil
	}
	r.fault(0, n.First, fmt.Sprintf("holds %d entries or more, and was never split", limit))
	return append(r.cut(n, keys[:limit-1]), Range{First: keys[limit-1], Count: 1}), nil
}

func (r *recounter) countChildren(n node) ([]Range, error) {
	children, err := r.Store.Ranges(n.level-1, n.span())
	if err != nil {
		return nil, err
	}
	if len(children) == 0 || children[0].First != n.First {
		r.fault(n.level-1, n.First, "is missing")
		lost := Range{First: n.First}
		children = slices.Insert(children, 0, lost)
		r.edits[ID{n.level - 1, n.First}] = &lost
	}
	counts := n.countsOf(children, nil)
	if len(counts) != len(children) {
		r.fault(n.level, n.First, fmt.Sprintf("lacks one count for each of its %d ranges", len(children)))
	}
	r.Memo.stage(n.level, n.Range, children)
	return r.revise(n, withCounts(children, counts), r.visit)
}

func (r *recounter) fault(level int, first ranking.Key, what string) {
	place := fmt.Sprintf("from the stored score %d", first.StoredScore())
	if first == Everything.From {
		place = "at the top"
	}
	r.Faults = append(r.Faults, fmt.Sprintf("the range of level %d %s %s", level, place, what))
}
