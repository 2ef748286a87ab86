package ranges

import (
	"github.com/maypok86/otter/v2"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
)

// maxMemoRanges, at 88 bytes each, covers boards of some 70 million entries in
// all. Beyond that a look-up reads a level or two from the database.
const maxMemoRanges = 400_000

// Memory caches the children of ranges across transactions. It needs no invalidation:
// children are stored with their parent's stamp, and used only while that stamp matches.
type Memory struct {
	cache limit.Cache[memoKey, stampedChildren]
}

type memoKey struct {
	partitionID, board string
	ID
}

type stampedChildren struct {
	stamp    int64
	children []Range
}

// weight counts ranges, and one more for each that its key's tie-breaks could fill.
func (f stampedChildren) weight() uint32 {
	const ownWeight, rangeBytes = 4, 88
	bytes := 0
	for i := range f.children {
		bytes += rangeBytes + len(f.children[i].First.Tiebreaks)
	}
	return uint32(ownWeight + bytes/rangeBytes)
}

// NewMemory returns an empty Memory.
func NewMemory() Memory {
	return Memory{otter.Must(&otter.Options[memoKey, stampedChildren]{
		MaximumWeight: maxMemoRanges,
		Weigher:       func(_ memoKey, f stampedChildren) uint32 { return f.weight() },
	})}
}

// Of returns one transaction's view of the memory of a board.
func (m Memory) Of(partitionID, board string) Memo {
	return Memo{memory: m, partitionID: partitionID, board: board}
}

// A Memo is one transaction's view of a board's Memory, plus the changes that it has
// not yet committed. The zero Memo has no Memory behind it.
type Memo struct {
	memory             Memory
	partitionID, board string
	staged             map[ID]stampedChildren
}

func (m *Memo) get(n node) ([]Range, bool) {
	id := ID{n.level, n.First}
	f, ok := m.staged[id]
	if (!ok || f.stamp != n.Stamp) && m.memory.cache != nil {
		f, ok = m.memory.cache.GetIfPresent(memoKey{m.partitionID, m.board, id})
	}
	return f.children, ok && f.stamp == n.Stamp
}

func (m *Memo) put(level int, parent Range, children []Range) {
	m.share(ID{level, parent.First}, stampedChildren{parent.Stamp, children})
}

func (m *Memo) share(id ID, f stampedChildren) {
	if m.memory.cache != nil {
		m.memory.cache.Set(memoKey{m.partitionID, m.board, id}, f)
	}
}

// stage keeps new children private until Publish, because other readers need the old
// ones until the commit.
func (m *Memo) stage(level int, parent Range, children []Range) {
	if m.staged == nil {
		m.staged = map[ID]stampedChildren{}
	}
	m.staged[ID{level, parent.First}] = stampedChildren{parent.Stamp, children}
}

// Publish shares what the transaction changed. Call it after the commit.
func (m *Memo) Publish() {
	for id, f := range m.staged {
		m.share(id, f)
	}
}
