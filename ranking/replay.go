package ranking

import (
	"maps"
	"math"
	"slices"
	"sort"
)

// A Replayer derives a user's record from their log. It keeps no scores, so its
// memory does not grow with a log that is streamed to it.
type Replayer struct {
	partition *Partition
	record    *Record

	// A sealed period needs the voids and the status as they were at its seal, so their earlier values are kept.
	void     map[int64]timeline[bool] // by the seq of a score
	statuses timeline[status]
	erased   int64 // the seq of the last erase
}

// A status is what decides whether a user's scores count, and where.
type status struct {
	Entrant
	removed int64  // the seq of the last removal
	moves   []move // in order
}

// A timeline is the values that something has had, in the order of the events that set them.
type timeline[T any] []change[T]

type change[T any] struct {
	seq   int64
	value T
}

// endOfLog is after every event.
const endOfLog = math.MaxInt64

// at returns the value that the events up to a seq have left, which at first is zero.
func (t timeline[T]) at(seq int64) (value T) {
	if i := sort.Search(len(t), func(i int) bool { return t[i].seq > seq }); i > 0 {
		return t[i-1].value
	}
	return value
}

// Replayer returns a new replayer for the record's user.
func (r *Record) Replayer(p *Partition) *Replayer {
	return &Replayer{
		partition: p,
		record:    &Record{UserID: r.UserID, LongLog: true, Seals: r.Seals, Solvers: r.Solvers},
		void:      map[int64]timeline[bool]{},
	}
}

// Add takes the next event. All that are not scores must come first, by seq,
// because they decide which scores count and where. The scores follow by `at`
// and then seq, or in a series by seq alone.
func (rp *Replayer) Add(e *Event) {
	switch e.Kind {
	case KindScore:
		for _, b := range rp.boardsOf(e) {
			rp.record.fold(rp.partition, e, b, rp.isUnrankedOn(b))
		}
	case KindVoid, KindUnvoid:
		rp.void[e.TargetSeq] = append(rp.void[e.TargetSeq], change[bool]{e.Seq, e.Kind == KindVoid})
	default:
		next := rp.statuses.at(endOfLog)
		switch {
		case e.Kind == KindErase:
			rp.erased = e.Seq
			next.moves = nil
		case e.Kind == KindRemove:
			next.removed = e.Seq
		case e.IsMove:
			next.moves = append(next.moves, move{at: e.At, left: next.Divisions})
		case e.Kind == KindDivision:
			next.moves = nil
		}
		next.apply(e)
		rp.setStatus(e.Seq, next)
	}
}

func (rp *Replayer) setStatus(seq int64, s status) {
	rp.statuses = append(rp.statuses, change[status]{seq, s})
	rp.record.Entrant = s.Entrant
}

// boardsOf lists the boards that a score counts on.
func (rp *Replayer) boardsOf(e *Event) []Board {
	boards := rp.appendBoards(nil, e, "")
	for _, kind := range rp.partition.Periods {
		boards = rp.appendBoards(boards, e, rp.partition.periodAt(kind, e.At).String())
	}
	return boards
}

// lastSeqOf returns how much of the log a period goes by: a sealed one up to its seal, and any other all of it.
func (rp *Replayer) lastSeqOf(period string) int64 {
	if rp.partition.inSealedPeriod(Board{Period: period}) {
		return rp.record.Seals[period]
	}
	return endOfLog
}

func (rp *Replayer) isUnrankedOn(b Board) bool {
	return rp.statuses.at(rp.lastSeqOf(b.Period)).Unranked
}

// appendBoards adds the boards of one period, or with "" those of all time. Only disqualifications pass a seal.
func (rp *Replayer) appendBoards(boards []Board, e *Event, period string) []Board {
	p := rp.partition
	through := rp.lastSeqOf(period)
	s := rp.statuses.at(through)
	if e.Seq > through || e.Seq <= max(s.removed, rp.erased) || rp.void[e.Seq].at(through) {
		return boards
	}
	entrant := s.Entrant
	entrant.Divisions = s.divisionsIn(p, period)
	entrant.Disqualified = rp.record.Disqualified
	return p.appendBoards(boards, entrant, period, e.At, e.Task)
}

// Record returns the replayed record with newer events added, which must be in seq
// order. It reports false if one of them needs another replay.
func (rp *Replayer) Record(since []Event) (*Record, bool) {
	record := rp.record.clone()
	record.finish(rp.partition)
	for _, e := range since {
		record.addEvent(rp.partition, e)
	}
	return record, !record.stale
}

// finish adds to a replayed record what does not come from its own scores.
func (r *Record) finish(p *Partition) {
	r.list(p)
	r.Value(p, r.Solvers)
}

// Replay derives a whole record again from its log alone.
func (r *Record) Replay(p *Partition) *Record {
	if !r.Whole {
		panic("ranking: replay of a record without its log")
	}
	rp := r.Replayer(p)
	if r.checkpoint != nil {
		r.checkpoint.restore(rp)
	}
	for _, e := range rp.addAllButScores(r.Log) {
		rp.Add(e)
	}
	rp.record.finish(p)
	rp.record.Whole = true
	rp.record.LongLog = r.LongLog
	rp.record.Log = r.Log
	rp.record.checkpoint = r.checkpoint
	return rp.record
}

// addAllButScores takes a log in seq order, and returns its scores in the order for [Replayer.Add].
func (rp *Replayer) addAllButScores(log []Event) []*Event {
	scores := make([]*Event, 0, len(log))
	for i := range log {
		if e := &log[i]; e.Kind == KindScore {
			scores = append(scores, e)
		} else {
			rp.Add(e)
		}
	}
	if !rp.partition.IsSeries() { // a series stays in seq order, since each of its scores replaces the one before
		slices.SortFunc(scores, func(a, b *Event) int { return Stamp{a.At, a.Seq}.Compare(Stamp{b.At, b.Seq}) })
	}
	return scores
}

// ReplaysAlike reports whether a replay under p gives the same record as one under
// a later state of the partition.
func (p *Partition) ReplaysAlike(later *Partition) bool {
	a, b := &p.Upkeep, &later.Upkeep
	return len(p.Diff(later.Settings)) == 0 && a.Generation == b.Generation && maps.Equal(a.Oldest, b.Oldest) &&
		a.Seals.LastSeq == b.Seals.LastSeq && maps.Equal(a.Seals.DueThrough, b.Seals.DueThrough)
}
