package memory

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// An ID names a board of a partition.
type ID struct {
	PartitionID string
	ranking.Board
}

// A Row is one user's tally on a board, or says that they have none.
type Row struct {
	UserID string
	ranking.Tally
	IsGone bool
}

// A Commit is what one of this instance's transactions did to a partition's tallies.
type Commit struct {
	From      ranking.Version
	Partition *ranking.Partition      // as committed
	Rows      map[ranking.Board][]Row // in the order in which they were stored
}

// A reader learns of a version a moment before it reads, and in that moment the board may move on. It then
// serves that reader all the same. A version that it left longer ago may be back, after a restore or a
// switchover, so only the database can tell whether the board is newer. A switchover takes longer than this.
const lineageLasts = 100 * time.Millisecond

// A formerVersion is one at which a board was exact, until it moved on.
type formerVersion struct {
	ranking.Version
	until time.Time
}

func (f formerVersion) isOld() bool { return time.Since(f.until) > lineageLasts }

// A Board is a copy of one board. It is either exact at one version of its partition, or is not served.
type Board struct {
	ID
	boards *Boards

	uses     atomic.Int64 // halved by each [Boards.Age]
	isQueued atomic.Bool  // for the loader
	account               // guarded by the mutex of boards

	// stepping lets one snapshot at a time be read for the board; see step.go.
	stepping   sync.Mutex
	stepsBegun atomic.Int64
	fillTime   atomic.Int64 // that copying has taken, as a time.Duration

	mu      sync.RWMutex
	entries *Entries
	progress
	lineage   []formerVersion // the oldest first
	exactStep int64           // the last step after which it was exact
	// While a step reads its snapshot, commits wait here. Those that the snapshot lacks are applied after it.
	isStepping bool
	waiting    []Commit
}

// progress is how much of a board has been copied, and how far the copy has followed the log.
type progress struct {
	partition *ranking.Partition // as of the last step or commit, and nil before the first
	behind    int64              // see [ranking.Trail]
	last      Row                // that was copied
	isWhole   bool               // every row has been copied
	isFilled  bool               // it has been exact once
	total     int64              // of the stored board, while it is being filled
}

func (p *progress) isExact() bool { return p.isWhole && p.behind == 0 }

func (p *progress) isAt(version ranking.Version) bool {
	return p.isExact() && p.partition.Version == version
}

// At calls fn with the entries if they are those of exactly this version, and reports whether they are.
func (b *Board) At(version ranking.Version, fn func(*Entries)) bool {
	return b.viewIf(func() bool { return b.isAt(version) }, func(_ *ranking.Partition, e *Entries) { fn(e) })
}

// AtOrAfter calls fn with the entries as of a version or of a later one, and reports whether it did.
// The version must have been committed before the call. If the board is a little behind, it first
// catches up from a snapshot, which all who wait meanwhile share.
//
// fn must be quick, and must not keep the entries: commits wait for it.
func (b *Board) AtOrAfter(version ranking.Version, read Snapshots, fn func(*ranking.Partition, *Entries)) bool {
	b.uses.Add(1)
	// A higher counter would not prove that the board is newer, since a restore makes counters run again.
	// But any snapshot that begins from now on shows the version, or whatever has taken its place.
	hasJustLeft := func(f formerVersion) bool { return f.Version == version && !f.isOld() }
	stepsBefore := b.stepsBegun.Load()
	var isExact bool
	isNewEnough := func() bool {
		isExact = b.isExact()
		return b.isAt(version) || isExact && (b.exactStep > stepsBefore || slices.ContainsFunc(b.lineage, hasJustLeft))
	}
	if isServed := b.viewIf(isNewEnough, fn); isServed || !isExact {
		return isServed
	}
	func() {
		b.stepping.Lock()
		defer b.stepping.Unlock()
		// A step that has failed meanwhile is not repeated, or each waiter would wait for a timeout in turn.
		if !b.viewIf(isNewEnough, func(*ranking.Partition, *Entries) {}) && b.stepsBegun.Load() == stepsBefore {
			_, _ = b.step(read) // The database answers instead, and reports any fault of its own.
		}
	}()
	return b.viewIf(isNewEnough, fn)
}

func (b *Board) viewIf(condition func() bool, fn func(*ranking.Partition, *Entries)) bool {
	b.mu.RLock()
	defer b.mu.RUnlock()
	holds := condition()
	if holds {
		fn(b.partition, b.entries)
	}
	return holds
}

// change calls fn with the board locked, and then charges its new size to the budget.
func (b *Board) change(fn func()) {
	size := func() int64 {
		b.mu.Lock()
		defer b.mu.Unlock()
		fn()
		return b.size()
	}()
	b.boards.charge(b, size)
}

// size is what the board takes, or while it is being copied what it will take.
func (b *Board) size() int64 {
	// A sample of one step's rows tells how long this board's ids and keys are.
	size, held := b.entries.size(), b.entries.Total()
	if !b.isWhole && held >= rowsPerStep {
		size = max(size, size/held*b.total)
	} else if !b.isWhole {
		size = max(size, minEntryBytes*b.total)
	}
	if b.partition != nil {
		size += int64(b.partition.Size())
	}
	return boardBytes + size
}

// apply takes one of this instance's commits, if it began from the board's version. Otherwise
// the board stays as it is, and catches up when it is next needed.
func (b *Board) apply(c Commit) {
	if b.isStepping {
		b.waiting = append(b.waiting, c)
	} else if b.isAt(c.From) {
		next := b.progress
		next.partition = c.Partition
		b.store(next, c.Rows[b.Board])
	}
}

func (b *Board) store(next progress, rows []Row) {
	for len(b.lineage) > 0 && b.lineage[0].isOld() {
		b.lineage = b.lineage[1:]
	}
	if b.isExact() && b.partition.Version != next.partition.Version {
		b.lineage = append(b.lineage, formerVersion{b.partition.Version, time.Now()})
	}
	b.progress = next
	for _, row := range rows {
		b.entries.set(row)
	}
}

// Profile returns what [Board.SetProfiles] has stored for a user, or else the zero value.
func (b *Board) Profile(userID string) StampedProfile {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.entries.profile(userID)
}

// SetProfiles stores the profiles of those users who have an entry. It does nothing once the budget
// is nearly used up: entries save more than profiles do, and need room to grow.
func (b *Board) SetProfiles(userIDs []string, profileOf func(userID string) StampedProfile) {
	if !b.boards.hasRoom(0) {
		return
	}
	b.change(func() {
		for _, id := range userIDs {
			b.entries.setProfile(id, profileOf(id))
		}
	})
}

func (b *Board) timeToFill() time.Duration { return time.Duration(b.fillTime.Load()) }
