package ranking

import (
	"cmp"
	"slices"
)

// A Replayer derives a user's record from their log. It keeps no scores, so its
// memory does not grow with a log that is streamed to it.
type Replayer struct {
	contest *Contest
	record  *Record
	void    map[int64]bool
	removed int64 // the seq of the last removal
}

// NewReplayer returns a Replayer that has seen no event.
func NewReplayer(c *Contest, userID string) *Replayer {
	return &Replayer{contest: c, record: &Record{UserID: userID, LongLog: true}, void: map[int64]bool{}}
}

// Add takes the next event. All that are not scores must come first, by seq,
// because they decide which scores count and where. The scores follow by `at`
// and then seq, or in a series by seq alone.
func (p *Replayer) Add(e *Event) {
	switch e.Kind {
	case KindScore:
		if e.Seq > p.removed && !p.void[e.Seq] {
			p.record.fold(p.contest, e)
		}
	case KindVoid:
		p.void[e.TargetSeq] = true
	case KindUnvoid:
		delete(p.void, e.TargetSeq)
	case KindRemove:
		p.removed = e.Seq
	default:
		p.record.apply(e)
	}
}

// Record returns the replayed record with newer events added, which must be in seq
// order. It reports false if one of them needs another replay.
func (p *Replayer) Record(since []Event) (*Record, bool) {
	record := p.record.clone()
	for _, e := range since {
		record.addEvent(p.contest, e)
	}
	return record, !record.stale
}

// Replay derives a whole record again from its log alone.
func (r *Record) Replay(c *Contest) *Record {
	if !r.Whole {
		panic("ranking: replay of a record without its log")
	}
	p := NewReplayer(c, r.UserID)
	scores := make([]*Event, 0, len(r.Log))
	for i := range r.Log {
		if e := &r.Log[i]; e.Kind == KindScore {
			scores = append(scores, e)
		} else {
			p.Add(e)
		}
	}
	if !c.IsSeries() { // a series stays in seq order, since each of its scores replaces the one before
		slices.SortFunc(scores, func(a, b *Event) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Seq, b.Seq)) })
	}
	for _, e := range scores {
		p.Add(e)
	}
	p.record.Whole, p.record.LongLog, p.record.Log = true, false, r.Log
	return p.record
}
