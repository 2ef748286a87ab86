package ranking

import (
	"maps"
	"slices"
)

// A Slot is where a user's cell belongs. With no Task it stands for the tally.
type Slot struct {
	Board Board
	Task  string
}

// A Record is what one user's events add up to in one contest.
//
// To fold in a score that comes in order, a record needs only the tallies and
// cells that the score touches, however long the user's log is. Anything else
// is done by replaying that log, for which the record must be Whole.
type Record struct {
	UserID string
	Entrant
	Tallies map[Board]Tally
	Cells   map[Slot]Cell // of named tasks

	Whole bool    // every stored row of the user is here, and so is Log
	Log   []Event // in seq order

	stale bool // Log has events that the tallies and cells do not show yet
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

// SetCell puts a cell in the record.
func (r *Record) SetCell(slot Slot, cell Cell) {
	if r.Cells == nil {
		r.Cells = map[Slot]Cell{}
	}
	r.Cells[slot] = cell
}

// Equal reports whether two records would be stored alike.
func (r *Record) Equal(other *Record) bool {
	return r.Entrant.Equal(other.Entrant) && maps.Equal(r.Tallies, other.Tallies) && maps.Equal(r.Cells, other.Cells)
}

func (r *Record) clone() *Record {
	c := *r
	c.Tallies, c.Cells, c.Log = maps.Clone(r.Tallies), maps.Clone(r.Cells), slices.Clip(r.Log)
	return &c
}

// isLate reports whether a score at this time belongs before one that is
// already folded in.
func (r *Record) isLate(c *Contest, at Instant) bool {
	t, ok := r.Tallies[r.home()]
	return ok && at < t.LastAt && !c.IsSeries()
}

// take adds the newest event of the log. If that leaves r stale, replay it.
func (r *Record) take(c *Contest, e Event) {
	if r.Whole {
		r.Log = append(r.Log, e)
	}
	r.enter(&e)
	if r.stale = r.stale || e.Kind != KindScore || r.isLate(c, e.At); !r.stale {
		r.fold(c, &e)
	}
}

// enter follows an event that changes the user's boards.
func (e *Entrant) enter(event *Event) {
	switch event.Kind {
	case KindHide, KindUnhide:
		e.Hidden = event.Kind == KindHide
	case KindDivision:
		e.Divisions = event.Divisions
	default:
	}
}

// fold adds a score that is not earlier than any before it, to each of its boards.
func (r *Record) fold(c *Contest, e *Event) {
	for _, b := range c.boardsOf(r.Entrant, e.At) {
		t, slot := r.Tallies[b], Slot{b, e.Task}
		old := t.Plain
		if e.Task != "" {
			old = r.Cells[slot]
		}
		next := c.combine(old, e)
		if e.Task != "" {
			r.SetCell(slot, next)
		} else {
			t.Plain = next
		}
		r.SetTally(b, c.advance(t, e, old, next))
	}
}

// Replay derives a whole record again from its log alone.
func (r *Record) Replay(c *Contest) *Record {
	if !r.Whole {
		panic("ranking: replay of a record without its log")
	}
	fresh := &Record{UserID: r.UserID, Whole: true, Log: r.Log}
	void := map[int64]bool{}
	for i := range r.Log {
		if e := &r.Log[i]; e.TargetSeq != 0 {
			void[e.TargetSeq] = e.Kind == KindVoid
		} else {
			fresh.enter(e)
		}
	}
	scores := slices.DeleteFunc(r.scores(), func(e *Event) bool { return void[e.Seq] })
	slices.SortFunc(scores, c.foldOrder)
	for _, e := range scores {
		fresh.fold(c, e)
	}
	return fresh
}

// scores returns those of a whole record that came after its last removal.
func (r *Record) scores() (scores []*Event) {
	for i := range r.Log {
		if e := &r.Log[i]; e.Kind == KindScore {
			scores = append(scores, e)
		} else if e.Kind == KindRemove {
			scores = scores[:0]
		}
	}
	return scores
}

// isVoid reports whether a whole record's score is void.
func (r *Record) isVoid(seq int64) bool {
	for i := len(r.Log) - 1; i >= 0 && r.Log[i].Seq > seq; i-- {
		if r.Log[i].TargetSeq == seq {
			return r.Log[i].Kind == KindVoid
		}
	}
	return false
}

// heirOf returns the score of a whole record that counts in place of another,
// after however many replacements.
func (r *Record) heirOf(eventID string) *Event {
	line := map[string]bool{eventID: true}
	for _, e := range r.scores() {
		if e.Replaces == "" || !line[e.Replaces] {
			continue
		}
		if line[e.EventID] = true; !r.isVoid(e.Seq) {
			return e
		}
	}
	return nil
}

// checkRange refuses a record with a total that a client could not read exactly.
func (r *Record) checkRange(c *Contest) error {
	check := func(b Board, score, penalty int64) error {
		switch {
		case inRange(score) && inRange(penalty), c.Upkeep.Building.has(b):
			return nil
		case inRange(score):
			return outOfRange("the total penalty of " + r.UserID)
		}
		return outOfRange("the total score of " + r.UserID)
	}
	for b, t := range r.Tallies {
		if err := check(b, t.Score, t.Penalty); err != nil {
			return err
		}
		if err := check(b, t.Plain.Score, t.Plain.Penalty); err != nil {
			return err
		}
	}
	for slot, cell := range r.Cells {
		if err := check(slot.Board, cell.Score, cell.Penalty); err != nil {
			return err
		}
	}
	return nil
}

// A Revision is a record as it is stored and as it should be.
type Revision struct{ Old, New *Record }
