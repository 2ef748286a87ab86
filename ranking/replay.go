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
	erased   int64                     // the seq of the last erase
	seats    map[string]change[League] // by period

	checkpoint *Checkpoint // from which it starts, in place of the user's base
	hasStarted bool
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
		record:    &Record{UserID: r.UserID, LongLog: true, Seals: r.Seals, Solvers: r.Solvers, Base: r.Base},
		void:      map[int64]timeline[bool]{},
	}
}

// Add takes the next event. All that are not scores must come first, by seq,
// because they decide which scores count and where. The scores follow by `at`
// and then seq, or in a series by seq alone.
func (rp *Replayer) Add(e *Event) {
	switch e.Kind {
	case KindScore:
		rp.start()
		for _, b := range rp.boardsOf(e) {
			rp.record.fold(rp.partition, e, b, rp.isUnrankedOn(b))
		}
	case KindVoid, KindUnvoid:
		rp.void[e.TargetSeq] = append(rp.void[e.TargetSeq], change[bool]{e.Seq, e.Kind == KindVoid})
	case KindSeat:
		if rp.seats == nil {
			rp.seats = map[string]change[League]{}
		}
		rp.seats[e.Period] = change[League]{e.Seq, e.League()}
	case KindTrimmed:
	default:
		next := rp.statuses.at(endOfLog)
		switch {
		case e.Kind == KindErase:
			rp.erased, rp.seats = e.Seq, nil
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

// start gives the record the rows of the scores that it will not be given. Those depend on the user's status
// and seats, so it must come between the other events and the scores. Only the first call does anything.
func (rp *Replayer) start() {
	if rp.hasStarted {
		return
	}
	rp.hasStarted = true
	if rp.checkpoint != nil {
		rp.checkpoint.restore(rp)
	} else {
		rp.startFromBase()
	}
}

// boardsOf lists the boards that a score counts on.
func (rp *Replayer) boardsOf(e *Event) (boards []Board) {
	if rp.counts(e, "") {
		boards = rp.appendBoards(nil, "", e.At, e.Task)
	}
	for _, kind := range rp.partition.Periods {
		if period := rp.partition.periodAt(kind, e.At).String(); rp.counts(e, period) {
			boards = rp.appendBoards(boards, period, e.At, e.Task)
		}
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

// counts reports whether a score stands in a period, or with "" in all time: it is neither void nor removed there,
// and came before any seal.
func (rp *Replayer) counts(e *Event, period string) bool {
	through := rp.lastSeqOf(period)
	return e.Seq <= through && e.Seq > max(rp.statuses.at(through).removed, rp.erased) && !rp.void[e.Seq].at(through)
}

func (rp *Replayer) leagueIn(period string) League {
	if seat := rp.seats[period]; seat.seq <= rp.lastSeqOf(period) {
		return seat.value
	}
	return ""
}

// appendBoards adds the boards of one period, or with "" those of all time. Only disqualifications pass a seal.
func (rp *Replayer) appendBoards(boards []Board, period string, at Instant, task string) []Board {
	p := rp.partition
	s := rp.statuses.at(rp.lastSeqOf(period))
	entrant := s.Entrant
	entrant.Divisions = s.divisionsIn(p, period)
	entrant.Disqualified = rp.record.Disqualified
	return p.appendBoards(boards, entrant, Board{Period: period, Task: task, League: rp.leagueIn(period)}, at)
}

// Record returns the replayed record with newer events added, which must be in seq
// order. It reports false if one of them needs another replay.
func (rp *Replayer) Record(since []Event) (*Record, bool) {
	rp.start()
	record := rp.record.clone()
	rp.finish(record)
	for _, e := range since {
		record.addEvent(rp.partition, e)
	}
	return record, !record.stale
}

// finish adds to a replayed record what does not come from its own scores.
func (rp *Replayer) finish(r *Record) {
	r.list(rp.partition)
	r.Value(rp.partition, r.Solvers)
	r.Seats = make(map[string]League, len(rp.seats))
	for period, seat := range rp.seats {
		if rp.partition.Keeps(Board{Period: period}) {
			r.Seats[period] = seat.value
		}
	}
}

// Replay derives a whole record again from its log and its base.
func (r *Record) Replay(p *Partition) *Record {
	if !r.Whole {
		panic("ranking: replay of a record without its log")
	}
	rp := r.Replayer(p)
	rp.checkpoint = r.checkpoint
	for _, e := range rp.addAllButScores(r.Log) {
		rp.Add(e)
	}
	rp.start()
	rp.finish(rp.record)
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
// a later state of the partition, whose log must still have every event since.
func (p *Partition) ReplaysAlike(later *Partition) bool {
	a, b := &p.Upkeep, &later.Upkeep
	return len(p.Diff(later.Settings)) == 0 && a.Generation == b.Generation && maps.Equal(a.Oldest, b.Oldest) &&
		a.Seals.LastSeq == b.Seals.LastSeq && maps.Equal(a.Seals.DueThrough, b.Seals.DueThrough) &&
		b.Trimming.LastSeq <= p.Seq
}
