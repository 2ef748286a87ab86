package ranking

import (
	"maps"
	"slices"
)

// A Record is what one user's events add up to in one contest.
//
// To fold in a score that comes in order, a record needs only the tallies that
// the score touches. Anything else is done by replaying the user's log, for
// which the record must be Whole.
type Record struct {
	UserID  string
	Tallies map[Board]Tally

	Whole bool    // every stored row of the user is here, and so is Log
	Log   []Event // in seq order

	stale bool // Log has events that the rest does not show yet
}

// Entry returns the user's entry on a board, if they have one.
func (r *Record) Entry(b Board) (Entry, bool) {
	t, ok := r.Tallies[b]
	return Entry{UserID: r.UserID, Key: t.Key}, ok
}

// SetTally puts a tally in the record.
func (r *Record) SetTally(b Board, t Tally) {
	if r.Tallies == nil {
		r.Tallies = map[Board]Tally{}
	}
	r.Tallies[b] = t
}

func (r *Record) clone() *Record {
	c := *r
	c.Tallies = maps.Clone(r.Tallies)
	c.Log = slices.Clip(r.Log)
	return &c
}

// isLate reports whether a score at this time belongs before one that is
// already folded in.
func (r *Record) isLate(at Instant) bool {
	t, ok := r.Tallies[Overall]
	return ok && at < t.LastAt
}

// take adds the newest event of the log. If that leaves r stale, replay it.
func (r *Record) take(c *Contest, e Event) {
	if r.Whole {
		r.Log = append(r.Log, e)
	}
	if r.stale || e.Kind != KindScore || r.isLate(e.At) {
		r.stale = true
		return
	}
	r.fold(c, &e)
}

// fold adds a score that is not earlier than any before it.
func (r *Record) fold(c *Contest, e *Event) {
	t := r.Tallies[Overall]
	old := t.Plain
	t.Plain = c.combine(old, e)
	r.SetTally(Overall, c.advance(t, e, old, t.Plain))
}

// Replay derives a whole record again from its log alone.
func (r *Record) Replay(c *Contest) *Record {
	if !r.Whole {
		panic("ranking: replay of a record without its log")
	}
	fresh := &Record{UserID: r.UserID, Whole: true, Log: r.Log}
	var scores []Event
	for _, e := range r.Log {
		switch e.Kind {
		case KindScore:
			scores = append(scores, e)
		case KindRemove:
			scores = scores[:0]
		}
	}
	slices.SortFunc(scores, foldOrder)
	for i := range scores {
		fresh.fold(c, &scores[i])
	}
	return fresh
}

func (r *Record) checkRange() error {
	for _, t := range r.Tallies {
		if !inRange(t.Score) {
			return outOfRange("the total score of " + r.UserID)
		}
		if !inRange(t.Penalty) {
			return outOfRange("the total penalty of " + r.UserID)
		}
	}
	return nil
}

// A Revision is a record as it is stored and as it should be.
type Revision struct{ Old, New *Record }
