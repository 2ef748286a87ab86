package ranking

import (
	"cmp"
	"errors"
	"math/rand/v2"
)

// A Version names one committed state of a contest. The counter alone would
// repeat after a restore from backup, or when a contest is made again.
type Version struct {
	Counter int64
	Nonce   int64
}

// Next returns the version of the following commit.
func (v Version) Next() Version { return Version{Counter: v.Counter + 1, Nonce: rand.Int64()} }

// A Mark is a position in a contest's log. A copy of a board that was exact at a
// mark can catch up by reading the events after it, if Tip and Amended still match.
type Mark struct {
	Seq int64 // of the last event
	// Tip is the nonce of that event's commit. After a restore from backup another
	// event takes the same seq, but not the same nonce.
	Tip int64
	// Amended is the nonce of the last commit that erased events, or changed entries
	// without appending an event. The log does not show such a change, so a copy
	// from before it cannot catch up and must be made again.
	Amended int64
}

// A Trail says how far a copy of a board has followed the log. The copy mixes rows that were read
// at several moments, none later than Mark. It is right about every user who has no event after
// Mark.Seq − Behind.
type Trail struct {
	Mark
	Behind int64
}

// Lag returns how many of a partition's events the copy has yet to follow.
func (t Trail) Lag(p *Partition) int64 { return t.Behind + p.Seq - t.Seq }

// ErrTrailLost says that a copy cannot catch up, and must be made again.
var ErrTrailLost = errors.New("the log does not explain every change since the copy was made")

// A Partition is one event log, with its contest's settings and its own state. It is one row
// of the table contests, whose lock orders its writes, and each commit gives it a new version.
//
// A contest has just one, unless its setting partitions says otherwise. The first has the
// contest's id, so it also stands for the contest wherever a function returns "a contest".
type Partition struct {
	ID string
	Settings
	Upkeep  Upkeep
	Version Version
	Mark
	Clock Instant // the last default `at`, which never runs backwards
}

// FirstPartition returns that of a new contest, with no events.
func FirstPartition(id string, patch Patch, now Instant) (*Partition, error) {
	p := &Partition{ID: id, Settings: DefaultSettings(), Version: Version{}.Next()}
	p.Upkeep.NewGeneration()
	wanted, err := p.With(patch)
	if err == nil {
		err = p.checkEffect(&wanted)
		p.adopt(wanted, now, Contents{})
	}
	if p.Partitions.Several() {
		p.Upkeep.Partitioning.Origin = rand.Int64()
		if len(id) > maxPartitionedID {
			err = InvalidField("contest_id",
				"must be at most %d characters long in a contest with partitions", maxPartitionedID)
		}
	}
	return p, cmp.Or(CheckContestID(id), err)
}

// A Commit describes what one transaction did to a contest. It has all that a
// cache needs to make the same change.
type Commit struct {
	From      Version
	Partition Partition // as committed
	Boards    []BoardChange
}

// A BoardChange lists the entries that left and joined one board. An entry
// that moved is in both lists.
type BoardChange struct {
	Board   Board
	Total   int64 // afterwards
	Removed []Entry
	Added   []Entry
}
