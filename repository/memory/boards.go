// Package memory holds an instance's busiest boards whole, so that a rank, a page or a score
// needs no query. The database stays the truth: a board here is only ever used as the copy of one
// version, and anything may be dropped at any time.
//
//   - boards.go chooses which boards to hold, within a budget.
//   - board.go serves one of them, and applies this instance's commits to it.
//   - step.go fills it, and catches up with the commits of other instances.
//   - entries.go is the data itself, made of order.go, record.go and arena.go.
package memory

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

const (
	// AgeEvery is how often [Boards.Age] must be called.
	AgeEvery = 10 * time.Second
	// maxIdleAges drops a board that nobody has used for half an hour.
	maxIdleAges = 180

	// boardBytes is a board with no entries. minEntryBytes is an entry with a short id and a plain key.
	boardBytes, minEntryBytes = 2048, 80
	// maxBoardsOfPartition bounds the work of a commit, which passes its version on to each.
	maxBoardsOfPartition = 256
	// maxQueued is how many boards may wait for the loader. Any other is queued when it is next used.
	maxQueued = 256
	// maxCandidates bounds the boards whose uses are counted although they are not held.
	maxCandidates = 10_000
	// A dropped board is not copied again for restFactor times as long as its copy took. So
	// a board that is erased from every minute, or nearly fits, costs a bounded share of a core.
	restFactor = 4
	// tooLargeRest is that wait for a board that has turned out to be larger than the budget.
	tooLargeRest = time.Minute
)

// Boards are all that an instance holds.
type Boards struct {
	budget int64
	bytes  atomic.Int64 // charged to the boards, and changed only under mu
	wanted chan *Board

	mu          sync.RWMutex
	byPartition map[string]map[ranking.Board]*Board
	candidates  map[ID]candidate
}

// An account is what the budget knows of a board.
type account struct {
	charged  atomic.Int64
	idleAges int
}

// A candidate is a board that was used lately, and is not held.
type candidate struct {
	uses      int64
	notBefore time.Time
}

// New returns Boards that take at most so many bytes. With a budget of zero they hold nothing.
func New(budget int64) *Boards {
	return &Boards{
		budget:      budget,
		wanted:      make(chan *Board, maxQueued),
		byPartition: map[string]map[ranking.Board]*Board{},
		candidates:  map[ID]candidate{},
	}
}

// Get returns a board that is held or being filled, or else nil.
func (bs *Boards) Get(id ID) *Board {
	bs.mu.RLock()
	defer bs.mu.RUnlock()
	return bs.byPartition[id.PartitionID][id.Board]
}

// HoldsAny reports whether [Boards.Get] would find any board of a partition.
func (bs *Boards) HoldsAny(partitionID string) bool {
	bs.mu.RLock()
	defer bs.mu.RUnlock()
	return len(bs.byPartition[partitionID]) > 0
}

// Apply passes a commit on to the boards of its partition.
func (bs *Boards) Apply(c Commit) {
	for _, b := range bs.of(c.Partition.ID) {
		b.change(func() { b.apply(c) })
	}
}

// Forget drops the boards of a partition.
func (bs *Boards) Forget(partitionID string) {
	for _, b := range bs.of(partitionID) {
		bs.drop(b)
	}
}

func (bs *Boards) of(partitionID string) []*Board {
	bs.mu.RLock()
	defer bs.mu.RUnlock()
	return slices.Collect(maps.Values(bs.byPartition[partitionID]))
}

// Want counts some uses of a board that has a total of entries at a version. Unless it is held at that
// version, it is queued to be filled or to catch up, if it fits in place of boards that are far less used.
// An empty board is never held, since a reader can make up any number of those.
func (bs *Boards) Want(id ID, version ranking.Version, total, uses int64) {
	b := bs.Get(id)
	if b == nil && total > 0 && boardBytes+minEntryBytes*total <= bs.maxBoardBytes() {
		b = bs.admit(id, total, uses)
	} else if b != nil {
		b.uses.Add(uses)
	}
	if b != nil && !b.At(version, func(*Entries) {}) {
		bs.enqueue(b)
	}
}

// Wanted yields the boards that need a call of [Board.Load].
func (bs *Boards) Wanted() <-chan *Board { return bs.wanted }

func (bs *Boards) enqueue(b *Board) {
	if b.isQueued.Swap(true) {
		return
	}
	select {
	case bs.wanted <- b:
	default:
		b.isQueued.Store(false)
	}
}

// admit returns the new board, or nil if it must wait.
func (bs *Boards) admit(id ID, total, uses int64) *Board {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	siblings := bs.byPartition[id.PartitionID]
	if b := siblings[id.Board]; b != nil {
		return b
	}
	c, isCounted := bs.candidates[id]
	// A search for boards to evict visits them all, so it is repeated only when the uses have doubled.
	hasDoubled := c.uses^(c.uses+uses) > c.uses
	c.uses += uses
	size := boardBytes + minEntryBytes*total
	mayLoad := len(siblings) < maxBoardsOfPartition && len(bs.wanted) < maxQueued && !time.Now().Before(c.notBefore)
	if !mayLoad || !bs.hasRoom(size) && (!hasDoubled || c.uses < minUsesToEvict || !bs.evict(size, c.uses/2)) {
		if isCounted || len(bs.candidates) < maxCandidates {
			bs.candidates[id] = c
		}
		return nil
	}
	delete(bs.candidates, id)
	b := &Board{ID: id, boards: bs, entries: newEntries(), progress: progress{total: total}}
	b.uses.Store(c.uses)
	b.charged.Store(size)
	bs.bytes.Add(size)
	if bs.byPartition[id.PartitionID] == nil {
		bs.byPartition[id.PartitionID] = map[ranking.Board]*Board{}
	}
	bs.byPartition[id.PartitionID][id.Board] = b
	return b
}

// minUsesToEvict keeps a crowd that visits each of very many boards once from copying them all in turn.
const minUsesToEvict = 16

// roomyBytes leaves a tenth of the budget for the boards that are held to grow into.
func (bs *Boards) roomyBytes() int64 { return bs.budget / 10 * 9 }

func (bs *Boards) maxBoardBytes() int64 { return min(bs.roomyBytes(), maxArenaBytes/2) }

func (bs *Boards) hasRoom(size int64) bool { return bs.bytes.Load()+size <= bs.roomyBytes() }

// evict makes room for so many bytes by dropping the least used boards. If those
// have more than maxUses in all, it drops none and reports false.
func (bs *Boards) evict(size, maxUses int64) bool {
	type used struct {
		board *Board
		uses  int64 // as they were, since a sort needs them to stand still
	}
	var all []used
	bs.each(func(b *Board) { all = append(all, used{b, b.uses.Load()}) })
	slices.SortFunc(all, func(a, b used) int { return cmp.Compare(a.uses, b.uses) })
	victims := 0
	for ; victims < len(all) && !bs.hasRoom(size); victims++ {
		size -= all[victims].board.charged.Load()
		if maxUses -= all[victims].uses; maxUses < 0 {
			return false
		}
	}
	for _, victim := range all[:victims] {
		bs.remove(victim.board, restFactor*victim.board.timeToFill())
	}
	return true
}

// charge records a board's new size, and keeps all of them within the budget.
func (bs *Boards) charge(b *Board, size int64) {
	if size == b.charged.Load() {
		return
	}
	bs.mu.Lock()
	defer bs.mu.Unlock()
	if bs.byPartition[b.PartitionID][b.Board] != b {
		return
	}
	bs.bytes.Add(size - b.charged.Swap(size))
	switch {
	case size > min(bs.budget, maxArenaBytes/2):
		bs.remove(b, tooLargeRest)
	case bs.bytes.Load() > bs.budget:
		bs.evict(0, math.MaxInt64)
	}
}

func (bs *Boards) drop(b *Board) {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	bs.remove(b, restFactor*b.timeToFill())
}

// remove forgets a board, which is then not admitted again for some time.
func (bs *Boards) remove(b *Board, rest time.Duration) {
	siblings := bs.byPartition[b.PartitionID]
	if siblings[b.Board] != b {
		return
	}
	if delete(siblings, b.Board); len(siblings) == 0 {
		delete(bs.byPartition, b.PartitionID)
	}
	bs.bytes.Add(-b.charged.Load())
	if rest >= AgeEvery || len(bs.candidates) < maxCandidates { // Few boards are large enough for a long rest.
		bs.candidates[b.ID] = candidate{notBefore: time.Now().Add(rest)}
	}
}

// Age lets earlier uses count for less, and drops the boards that have been idle for long.
func (bs *Boards) Age() {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	bs.each(func(b *Board) {
		b.idleAges++
		if uses := b.uses.Load(); uses > 0 {
			b.uses.Add(uses/2 - uses)
			b.idleAges = 0
		}
		if b.idleAges >= maxIdleAges {
			bs.remove(b, 0)
		}
	})
	maps.DeleteFunc(bs.candidates, func(_ ID, c candidate) bool { return !time.Now().Before(c.notBefore) })
}

func (bs *Boards) each(visit func(*Board)) {
	for _, siblings := range bs.byPartition {
		for _, b := range siblings {
			visit(b)
		}
	}
}

// Usage is what the boards hold, for metrics.
type Usage struct {
	Bytes   int64 // with the room that is kept for the boards that are being filled
	Boards  int   // that have been filled
	Entries int64 // of those
	Filling int
}

// Usage adds up the boards.
func (bs *Boards) Usage() Usage {
	var all []*Board
	bs.mu.RLock()
	bs.each(func(b *Board) { all = append(all, b) })
	bs.mu.RUnlock()
	u := Usage{Bytes: bs.bytes.Load()}
	for _, b := range all {
		b.viewIf(func() bool { return b.isFilled }, func(_ *ranking.Partition, e *Entries) {
			u.Boards++
			u.Entries += e.Total()
		})
	}
	u.Filling = len(all) - u.Boards
	return u
}
