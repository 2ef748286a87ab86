package ranking

import (
	"cmp"
	"math/rand/v2"
	"slices"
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
			err = InvalidField("contest_id", "must be at most %d characters long in a contest with partitions", maxPartitionedID)
		}
	}
	return p, cmp.Or(CheckContestID(id), err)
}

// Contents is what a change of settings needs to know of a contest's log.
type Contents struct {
	HasScores bool
	// HasChangedTasks is whether there are cells of the tasks that [TaskList.Changed] lists.
	HasChangedTasks bool
	// HasSealEvents is whether another partition has any. The contest itself knows of its own.
	HasSealEvents bool
	// IsMirrored is whether the scores mirror a judge system's, so that the caller can date them anew.
	// The start and the penalty of an icpc contest may then change, until something is sealed.
	IsMirrored bool
}

// Reconfigure changes the settings, unless the log has scores and that would
// change what they mean. It reports whether boards must now be built from the log.
func (p *Partition) Reconfigure(patch Patch, now Instant, contents Contents) (build bool, err error) {
	next, err := p.With(patch)
	if err = cmp.Or(p.checkNotCopying(), err); err != nil {
		return false, err
	}
	if err := p.checkEffect(&next); err != nil {
		return false, err
	}
	if next.Partitions != p.Partitions {
		return false, Conflict.Errorf("setting_fixed", "partitions is fixed at creation; the command leaderboard copy makes a contest with more of them")
	}
	fixed := []string{"order", "operator", "decimals"}
	mayRetime := contents.IsMirrored && !p.IsSealed() && !p.HasSealedPeriods() && !p.Partitions.Several()
	if p.Operator == ICPC && !mayRetime {
		fixed = append(fixed, "starts_at", "penalty_minutes")
	}
	if p.IsSeries() != next.IsSeries() {
		fixed = append(fixed, "sources")
	}
	for _, name := range p.Diff(next) {
		if (contents.HasScores || p.Upkeep.Partitioning.Opened) && slices.Contains(fixed, name) {
			return false, Conflict.Errorf("setting_fixed",
				"%s is fixed, because the contest has scores that it would give another meaning; create another contest", name)
		}
	}
	if (p.Upkeep.Listings || p.Upkeep.Partitioning.Listed) && next.Order != p.Order {
		return false, Conflict.Errorf("setting_fixed", "order is fixed, because the contest has listed entrants; create another contest")
	}
	if name := p.settingThatBreaksASeal(&next, contents); name != "" {
		return false, Conflict.Errorf("setting_fixed", "this change of %s would alter boards that are sealed; create another contest, or unseal them if they were sealed by hand", name)
	}
	return p.adopt(next, now, contents), nil
}

// adopt takes on settings that have been checked.
func (p *Partition) adopt(next Settings, now Instant, contents Contents) (build bool) {
	p.ExpirePeriods(now) // what the old keep_periods has dropped stays dropped
	build = p.planBuilds(&next, contents)
	if slices.Contains(p.Diff(next), "sources") {
		p.Upkeep.Summing = next.IsSeries()
		p.Upkeep.Halted = ""
	}
	p.noteFreeze(next.FreezeAt, now)
	if next.SealAfter != nil && (p.SealAfter == nil || p.IsFrozen(now)) {
		p.Upkeep.Seals.ResumedAt = now
	}
	before := p.Settings
	p.Settings = next
	p.ExpirePeriods(now)
	for _, kind := range periodKinds {
		if before.movesPeriods(&next, kind) {
			p.keepCurrentPeriod(kind, now)
		}
		if before.movesPeriods(&next, kind) || !slices.Contains(next.Periods, kind) {
			p.Upkeep.Seals.forget(kind)
		}
	}
	return build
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
