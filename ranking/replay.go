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
	contest *Contest
	record  *Record

	// A sealed period needs these as they were at its seal, so each keeps its past.
	void     map[int64]timeline[bool] // by the seq of a score
	statuses timeline[status]
	erased   int64 // the seq of the last erase
}

// A status is what decides whether a user's scores count, and where.
type status struct {
	Entrant
	removed int64 // the seq of the last removal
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

// NewReplayer is [Record.Replayer] for a contest that has no sealed periods.
func NewReplayer(c *Contest, userID string) *Replayer { return (&Record{UserID: userID}).Replayer(c) }

// Replayer returns one for the record's user that has seen no event.
func (r *Record) Replayer(c *Contest) *Replayer {
	return &Replayer{contest: c, record: &Record{UserID: r.UserID, LongLog: true, Seals: r.Seals, Solvers: r.Solvers}, void: map[int64]timeline[bool]{}}
}

// Add takes the next event. All that are not scores must come first, by seq,
// because they decide which scores count and where. The scores follow by `at`
// and then seq, or in a series by seq alone.
func (p *Replayer) Add(e *Event) {
	switch e.Kind {
	case KindScore:
		p.record.fold(p.contest, e, p.boardsOf(e))
	case KindVoid, KindUnvoid:
		p.void[e.TargetSeq] = append(p.void[e.TargetSeq], change[bool]{e.Seq, e.Kind == KindVoid})
	case KindErase:
		p.erased = e.Seq
	default:
		next := p.statuses.at(endOfLog)
		if e.Kind == KindRemove {
			next.removed = e.Seq
		}
		next.apply(e)
		p.statuses, p.record.Entrant = append(p.statuses, change[status]{e.Seq, next}), next.Entrant
	}
}

// boardsOf lists the boards that a score counts on: in each sealed period by the
// log up to its seal, and elsewhere by the whole log.
func (p *Replayer) boardsOf(e *Event) (boards []Board) {
	c := p.contest
	if entrant, counts := p.counts(e, endOfLog); counts {
		boards = c.openBoardsOf(entrant, e)
	}
	for kind := range c.Upkeep.Seals.Periods {
		period := c.periodAt(kind, e.At).String()
		if entrant, counts := p.counts(e, p.record.Seals[period]); counts && c.inSealedPeriod(Board{Period: period}) {
			boards = append(boards, slices.DeleteFunc(c.boardsOf(entrant, e.At, e.Task), func(b Board) bool { return b.Period != period })...)
		}
	}
	return boards
}

// counts reports whether a score counts by the log up to a seq, and its user's status there.
func (p *Replayer) counts(e *Event, seq int64) (Entrant, bool) {
	s := p.statuses.at(seq)
	return s.Entrant, e.Seq <= seq && e.Seq > max(s.removed, p.erased) && !p.void[e.Seq].at(seq)
}

// Record returns the replayed record with newer events added, which must be in seq
// order. It reports false if one of them needs another replay.
func (p *Replayer) Record(since []Event) (*Record, bool) {
	record := p.record.clone()
	record.finish(p.contest)
	for _, e := range since {
		record.addEvent(p.contest, e)
	}
	return record, !record.stale
}

// finish adds to a replayed record what does not come from its own scores.
func (r *Record) finish(c *Contest) {
	r.list(c)
	r.Value(c, r.Solvers)
}

// Replay derives a whole record again from its log alone.
func (r *Record) Replay(c *Contest) *Record {
	if !r.Whole {
		panic("ranking: replay of a record without its log")
	}
	p := r.Replayer(c)
	for _, e := range p.addAllButScores(r.Log) {
		p.Add(e)
	}
	p.record.finish(c)
	p.record.Whole, p.record.LongLog, p.record.Log = true, false, r.Log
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
	if !p.contest.IsSeries() { // a series stays in seq order, since each of its scores replaces the one before
		slices.SortFunc(scores, func(a, b *Event) int { return Stamp{a.At, a.Seq}.Compare(Stamp{b.At, b.Seq}) })
	}
	return scores
}

// ReplaysAlike reports whether a replay under c gives the same record as one under
// a later state of the contest.
func (c *Contest) ReplaysAlike(later *Contest) bool {
	a, b := &c.Upkeep, &later.Upkeep
	return len(c.Diff(later.Settings)) == 0 && a.Generation == b.Generation && maps.Equal(a.Oldest, b.Oldest) &&
		a.Seals.LastSeq == b.Seals.LastSeq && maps.Equal(a.Seals.DueThrough, b.Seals.DueThrough)
}
