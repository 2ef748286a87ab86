package ranges

import "github.com/maypok86/otter/v2"

// maxMemoRanges, at 64 bytes each, covers boards of some 70 million entries in
// all. Beyond that a look-up reads a level or two from the database.
const maxMemoRanges = 400_000

// Memory remembers the children of ranges, across transactions. Nothing in it
// can be out of date: children are used only for the stamp that they came with.
type Memory struct{ cache *otter.Cache[memoKey, family] }

type memoKey struct {
	contestID, board string
	ID
}

type family struct {
	stamp    int64
	children []Range
}

// NewMemory returns an empty Memory.
func NewMemory() Memory {
	return Memory{otter.Must(&otter.Options[memoKey, family]{
		MaximumWeight: maxMemoRanges,
		Weigher:       func(_ memoKey, f family) uint32 { return uint32(4 + len(f.children)) },
	})}
}

// Of returns one transaction's view of the memory of a board.
func (m Memory) Of(contestID, board string) Memo {
	return Memo{memory: m, contestID: contestID, board: board}
}

// A Memo is one board's part of a Memory, and what one transaction adds to it.
// The zero Memo knows only what it holds.
type Memo struct {
	memory           Memory
	contestID, board string
	held             map[ID]family
}

func (m *Memo) get(n node) ([]Range, bool) {
	id := ID{n.level, n.First}
	f, ok := m.held[id]
	if (!ok || f.stamp != n.Stamp) && m.memory.cache != nil {
		f, ok = m.memory.cache.GetIfPresent(memoKey{m.contestID, m.board, id})
	}
	return f.children, ok && f.stamp == n.Stamp
}

func (m *Memo) put(level int, parent Range, children []Range) {
	m.share(ID{level, parent.First}, family{parent.Stamp, children})
}

func (m *Memo) share(id ID, f family) {
	if m.memory.cache != nil {
		m.memory.cache.Set(memoKey{m.contestID, m.board, id}, f)
	}
}

// hold keeps new children back until Publish, since until the commit readers
// still want the old ones.
func (m *Memo) hold(level int, parent Range, children []Range) {
	if m.held == nil {
		m.held = map[ID]family{}
	}
	m.held[ID{level, parent.First}] = family{parent.Stamp, children}
}

// Publish shares what the transaction changed. Call it after the commit.
func (m *Memo) Publish() {
	for id, f := range m.held {
		m.share(id, f)
	}
}
