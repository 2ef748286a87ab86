package ranking

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// A transaction does not read a long log, since it holds its partition's lock. If it cannot do
// without a replay, it refuses the request with a [LongLogsError]. The writer then folds the early
// part of that log into a checkpoint, beside other writes, and sends the request again with it.
// Only the scores from a late one on are replayed under the lock. What the request does to the
// earlier ones, by a void or by a change of the user's status, is folded into the checkpoint.

// checkpointMargin lets a checkpoint also serve the scores that arrive a little late while it is made.
const checkpointMargin = 10 * time.Second

// A CheckpointNeed says which checkpoint of one user's log a request needs.
type CheckpointNeed struct {
	through Instant // the time up to which scores are folded
	entrant Entrant // as the request leaves them
	voids   []Event // and unvoids, that the request appends
}

// A LongLogsError refuses a request until it has a checkpoint for each of these users.
type LongLogsError struct{ Needs map[string]CheckpointNeed }

// ErrReplayOutdated says that a long log's replay can no longer be brought up to date, and must begin again.
var ErrReplayOutdated = Busy.Errorf("contest_busy",
	"the contest or the user kept changing while a long log was replayed; try again")

func (*LongLogsError) Error() string { return ErrReplayOutdated.Error() }

func (*LongLogsError) Unwrap() error { return ErrReplayOutdated }

// A Checkpoint is one user's log at one moment, with its early scores folded. Once it
// is finished it never changes, and may be shared.
type Checkpoint struct {
	partition *Partition
	need      CheckpointNeed
	replayer  *Replayer // of the early scores
	log       []Event   // all the other events
	hasBegun  bool      // beginScores has run
}

// NewCheckpoint begins a checkpoint for the record's user. The record and p must be from the same snapshot.
func (r *Record) NewCheckpoint(p *Partition, need CheckpointNeed) *Checkpoint {
	return &Checkpoint{partition: p, need: need, replayer: r.Replayer(p)}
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

// beginScores gives the replayer the request's voids and the status in which the request leaves the user.
// The early scores are then folded as they will count after the request. Only the first call does anything.
func (k *Checkpoint) beginScores() {
	if k.hasBegun {
		return
	}
	k.hasBegun = true
	seq := k.partition.Seq + 1
	for _, void := range k.need.voids {
		void.Seq = seq
		k.replayer.Add(&void)
	}
	next := k.replayer.statuses.at(endOfLog)
	if next.MovedAt != k.need.entrant.MovedAt {
		next.moves = append(next.moves, move{at: k.need.entrant.MovedAt, left: next.Divisions})
	}
	next.Entrant = k.need.entrant
	k.replayer.setStatus(seq, next)
}

// Finish must be called after the last [Checkpoint.Add].
func (k *Checkpoint) Finish() {
	k.beginScores()
	k.replayer.start()
	slices.SortFunc(k.log, func(a, b Event) int { return cmp.Compare(a.Seq, b.Seq) })
}

// hasFolded reports whether an event is one of the early scores, which the checkpoint folds.
// A series is folded in the order of its log, so its checkpoint folds every score that the log had.
func (k *Checkpoint) hasFolded(e *Event) bool {
	if k.partition.IsSeries() {
		return e.Kind == KindScore && e.Seq <= k.partition.Seq
	}
	return e.Kind == KindScore && Stamp{e.At, e.Seq}.Compare(Stamp{k.need.through, k.partition.Seq}) <= 0
}

// Events counts the events that are left to replay.
func (k *Checkpoint) Events() int { return len(k.log) }

// Size counts its events and rows, which take most of its memory.
func (k *Checkpoint) Size() int {
	return 2*len(k.log) + len(k.replayer.record.Tallies) + len(k.replayer.record.Cells)
}

// Meets reports whether the checkpoint is worth trying for a need.
func (k *Checkpoint) Meets(need CheckpointNeed) bool {
	return k.need.through <= need.through && k.foldsAlike(need.entrant)
}

// foldsAlike reports whether the early scores would reach the same boards for a user of another status.
func (k *Checkpoint) foldsAlike(other Entrant) bool {
	p := k.partition
	own := k.need.entrant
	for _, kind := range p.Periods {
		if p.periodAt(kind, own.MovedAt) != p.periodAt(kind, other.MovedAt) {
			return false
		}
	}
	return own.Hidden == other.Hidden && own.Unranked == other.Unranked && slices.Equal(own.Divisions, other.Divisions) &&
		slices.Equal(own.Disqualified, other.Disqualified)
}

// isValidIn reports whether a later state of the partition folds the early scores alike, and has erased none.
func (k *Checkpoint) isValidIn(p *Partition) bool {
	return k.partition.ReplaysAlike(p) && k.partition.Amended == p.Amended
}

// resume gives a record with a long log the rest of that log, and the user's newer events.
func (r *Record) resume(k *Checkpoint, since []Event) {
	r.Whole = true
	r.Log = slices.Concat(k.log, since)
	r.checkpoint = k
}

// hasLogFrom reports whether the record has all of its user's scores from a time on.
func (r *Record) hasLogFrom(at Instant) bool {
	return r.Whole && (r.checkpoint == nil || r.checkpoint.need.through < at)
}

// canReplay reports whether the record has its log, or the rest of it and no newer event
// that changes how the checkpoint's early scores count.
func (r *Record) canReplay() bool {
	k := r.checkpoint
	if k == nil {
		return r.Whole
	}
	for _, e := range slices.Concat(r.Log[len(k.log):], k.need.voids) {
		isEarlyVoid := e.TargetSeq != 0 && !r.hasEvent(e.TargetSeq)
		if k.hasFolded(&e) || e.Kind.Removes() {
			return false
		}
		if isEarlyVoid && r.isVoid(e.TargetSeq) != k.replayer.void[e.TargetSeq].at(endOfLog) {
			return false
		}
	}
	return k.foldsAlike(r.Entrant)
}

func (r *Record) hasEvent(seq int64) bool {
	_, found := slices.BinarySearchFunc(r.Log, seq, func(e Event, seq int64) int { return cmp.Compare(e.Seq, seq) })
	return found
}

// restore gives a replayer the fold of the early scores.
func (k *Checkpoint) restore(rp *Replayer) {
	rp.record.Tallies = maps.Clone(k.replayer.record.Tallies)
	rp.record.replaceCells(maps.Clone(k.replayer.record.Cells))
	rp.record.joinLeagues(rp.leagueIn) // The user may have been seated since.
}
