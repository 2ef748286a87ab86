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

	// A sealed period needs these as they were at its seal, so each keeps its past.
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

// Replayer returns one for the record's user that has seen no event.
func (r *Record) Replayer(p *Partition) *Replayer {
	return &Replayer{partition: p, record: &Record{UserID: r.UserID, LongLog: true, Seals: r.Seals, Solvers: r.Solvers}, void: map[int64]timeline[bool]{}}
}

// Add takes the next event. All that are not scores must come first, by seq,
// because they decide which scores count and where. The scores follow by `at`
// and then seq, or in a series by seq alone.
func (p *Replayer) Add(e *Event) {
	switch e.Kind {
	case KindScore:
		p.record.fold(p.partition, e, p.boardsOf(e))
	case KindVoid, KindUnvoid:
		p.void[e.TargetSeq] = append(p.void[e.TargetSeq], change[bool]{e.Seq, e.Kind == KindVoid})
	default:
		next := p.statuses.at(endOfLog)
		switch {
		case e.Kind == KindErase:
			p.erased, next.moves = e.Seq, nil
		case e.Kind == KindRemove:
			next.removed = e.Seq
		case e.IsMove:
			next.moves = append(next.moves, move{at: e.At, left: next.Divisions})
		case e.Kind == KindDivision:
			next.moves = nil
		}
		next.apply(e)
		p.setStatus(e.Seq, next)
	}
}

func (p *Replayer) setStatus(seq int64, s status) {
	p.statuses = append(p.statuses, change[status]{seq, s})
	p.record.Entrant = s.Entrant
}

// boardsOf lists the boards that a score counts on.
func (p *Replayer) boardsOf(e *Event) []Board {
	boards := p.appendBoards(nil, e, "")
	for _, kind := range p.partition.Periods {
		boards = p.appendBoards(boards, e, p.partition.periodAt(kind, e.At).String())
	}
	return boards
}

// appendBoards adds the boards of one period, or with "" those of all time. A sealed period goes by
// the log up to its seal, and any other by the whole log. Only disqualifications pass a seal.
func (p *Replayer) appendBoards(boards []Board, e *Event, period string) []Board {
	part, through := p.partition, int64(endOfLog)
	if part.inSealedPeriod(Board{Period: period}) {
		through = p.record.Seals[period]
	}
	s := p.statuses.at(through)
	if e.Seq > through || e.Seq <= max(s.removed, p.erased) || p.void[e.Seq].at(through) {
		return boards
	}
	entrant := s.Entrant
	entrant.Divisions, entrant.Disqualified = s.divisionsIn(part, period), p.record.Disqualified
	return part.appendBoards(boards, entrant, period, e.At, e.Task)
}

// Record returns the replayed record with newer events added, which must be in seq
// order. It reports false if one of them needs another replay.
func (p *Replayer) Record(since []Event) (*Record, bool) {
	record := p.record.clone()
	record.finish(p.partition)
	for _, e := range since {
		record.addEvent(p.partition, e)
	}
	return record, !record.stale
}

// finish adds to a replayed record what does not come from its own scores.
func (r *Record) finish(p *Partition) {
	r.list(p)
	r.Value(p, r.Solvers)
}

// Replay derives a whole record again from its log alone.
func (r *Record) Replay(part *Partition) *Record {
	if !r.Whole {
		panic("ranking: replay of a record without its log")
	}
	p := r.Replayer(part)
	if r.checkpoint != nil {
		r.checkpoint.restore(p)
	}
	for _, e := range p.addAllButScores(r.Log) {
		p.Add(e)
	}
	p.record.finish(part)
	p.record.Whole, p.record.LongLog = true, r.LongLog
	p.record.Log, p.record.checkpoint = r.Log, r.checkpoint
	return p.record
}

// addAllButScores takes a log in seq order, and returns its scores in the order for [Replayer.Add].
func (p *Replayer) addAllButScores(log []Event) []*Event {
	scores := make([]*Event, 0, len(log))
	for i := range log {
		if e := &log[i]; e.Kind == KindScore {
			scores = append(scores, e)
		} else {
			p.Add(e)
		}
	}
	if !p.partition.IsSeries() { // a series stays in seq order, since each of its scores replaces the one before
		slices.SortFunc(scores, func(a, b *Event) int { return Stamp{a.At, a.Seq}.Compare(Stamp{b.At, b.Seq}) })
	}
	return scores
}

// ReplaysAlike reports whether a replay under c gives the same record as one under
// a later state of the contest.
func (p *Partition) ReplaysAlike(later *Partition) bool {
	a, b := &p.Upkeep, &later.Upkeep
	return len(p.Diff(later.Settings)) == 0 && a.Generation == b.Generation && maps.Equal(a.Oldest, b.Oldest) &&
		a.Seals.LastSeq == b.Seals.LastSeq && maps.Equal(a.Seals.DueThrough, b.Seals.DueThrough)
}
