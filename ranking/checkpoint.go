package ranking

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// A transaction does not read a long log, since it holds its contest's lock. If it cannot do
// without a replay, it refuses the request with a [LongLogsError]. The writer then folds the early
// part of that log into a checkpoint, beside other writes, and sends the request again with it.
// Only the scores from the late or corrected one on are replayed under the lock.

// checkpointMargin lets a checkpoint also serve the scores that arrive a little late while it is made.
const checkpointMargin = 10 * time.Second

// A CheckpointNeed says which checkpoint of one user's log a request needs.
type CheckpointNeed struct {
	From    Instant // the time of the earliest score that must be replayed
	entrant Entrant // as the request leaves them
}

// A LongLogsError refuses a request until it has a checkpoint for each of these users.
type LongLogsError struct{ Needs map[string]CheckpointNeed }

var errLongLogs = Busy.Errorf("contest_busy", "the contest or the user kept changing while a long log was replayed; try again")

func (*LongLogsError) Error() string { return errLongLogs.Error() }

func (*LongLogsError) Unwrap() error { return errLongLogs }

// A Checkpoint is one user's log at one moment, with its early scores folded. Once it
// is finished it never changes, and may be shared.
type Checkpoint struct {
	contest  *Contest
	need     CheckpointNeed
	replayer *Replayer // of the early scores
	log      []Event   // all the other events
	hasBegun bool      // whether the scores have
}

// NewCheckpoint begins one for the user of a record that was read from the same snapshot as c.
func (r *Record) NewCheckpoint(c *Contest, need CheckpointNeed) *Checkpoint {
	need.From = need.From.Add(-checkpointMargin)
	return &Checkpoint{contest: c, need: need, replayer: r.Replayer(c)}
}

// Add takes the next event, in the order of [Replayer.Add].
func (k *Checkpoint) Add(e *Event) {
	if e.Kind == KindScore {
		k.beginScores()
	}
	if !k.hasFolded(e) {
		k.log = append(k.log, *e)
	}
	if e.Kind != KindScore || k.hasFolded(e) {
		k.replayer.Add(e)
	}
}

// beginScores has them folded for the user as the request will leave them. So a checkpoint can
// serve the very request that puts a hidden or a disqualified user back.
func (k *Checkpoint) beginScores() {
	if k.hasBegun {
		return
	}
	k.hasBegun = true
	next := k.replayer.statuses.at(endOfLog)
	next.Hidden, next.Disqualified = k.need.entrant.Hidden, k.need.entrant.Disqualified
	k.replayer.setStatus(k.contest.Seq+1, next)
}

// Finish follows the last event.
func (k *Checkpoint) Finish() {
	k.beginScores()
	slices.SortFunc(k.log, func(a, b Event) int { return cmp.Compare(a.Seq, b.Seq) })
}

// hasFolded reports whether an event is a score of the early part. A series is folded in the order of its log.
func (k *Checkpoint) hasFolded(e *Event) bool {
	if k.contest.IsSeries() {
		return e.Kind == KindScore && e.Seq <= k.contest.Seq
	}
	return e.Kind == KindScore && e.At < k.need.From
}

// Events counts those that are left to replay.
func (k *Checkpoint) Events() int { return len(k.log) }

// Size counts its events and rows, which take most of its memory.
func (k *Checkpoint) Size() int {
	return 2*len(k.log) + len(k.replayer.record.Tallies) + len(k.replayer.record.Cells)
}

// Meets reports whether the checkpoint is worth trying for a need.
func (k *Checkpoint) Meets(need CheckpointNeed) bool {
	return k.need.From <= need.From && k.replayer.record.Entrant.Equal(need.entrant)
}

// holdsIn reports whether a later state of the contest folds the early scores alike, and has erased none.
func (k *Checkpoint) holdsIn(c *Contest) bool {
	return k.contest.ReplaysAlike(c) && k.contest.Amended == c.Amended
}

// resume gives a record with a long log the rest of that log, and the user's newer events.
func (r *Record) resume(k *Checkpoint, since []Event) {
	r.Whole, r.Log, r.checkpoint = true, slices.Concat(k.log, since), k
}

// hasLogFrom reports whether the record has all of its user's scores from a time on.
func (r *Record) hasLogFrom(at Instant) bool {
	return r.Whole && (r.checkpoint == nil || r.checkpoint.need.From <= at)
}

// canReplay reports whether the record has its log, or the rest of it and no newer event
// that changes how the checkpoint's early scores count.
func (r *Record) canReplay() bool {
	k := r.checkpoint
	if k == nil {
		return r.Whole
	}
	for i := len(k.log); i < len(r.Log); i++ {
		if e := &r.Log[i]; k.hasFolded(e) || e.Kind.removes() || e.TargetSeq != 0 && !r.hasEvent(e.TargetSeq) {
			return false
		}
	}
	return r.Entrant.Equal(k.replayer.record.Entrant)
}

func (r *Record) hasEvent(seq int64) bool {
	_, found := slices.BinarySearchFunc(r.Log, seq, func(e Event, seq int64) int { return cmp.Compare(e.Seq, seq) })
	return found
}

// restore gives a new replayer the fold of the early scores.
func (k *Checkpoint) restore(p *Replayer) {
	p.record.Tallies, p.record.Cells = maps.Clone(k.replayer.record.Tallies), maps.Clone(k.replayer.record.Cells)
}
