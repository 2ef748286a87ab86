package ranking

import (
	"cmp"
	"maps"
)

// A trial is one request on its way into a Ledger. It works on copies, so a
// request that fails halfway is simply dropped.
type trial struct {
	*Ledger
	request Request
	results []Result
	waiting []int // drafts whose users need a replay

	newEvents []Event
	newKeys   map[EventKey]Event
	copies    map[string]*Record
}

// maxReplayEvents bounds the time for which replays hold a contest's lock.
const maxReplayEvents = 500_000

func (t *trial) try(i int) (err error) {
	d := &t.request.Drafts[i]
	e := Event{Kind: d.Kind, UserID: d.UserID, At: t.timeOf(d), AtGiven: d.AtGiven}
	if d.Kind == KindScore {
		t.results[i], err = t.score(d, e)
	} else if len(t.record(d.UserID).Tallies) > 0 {
		t.results[i].Seq = t.append(e)
	}
	if err != nil {
		return err
	}
	if t.record(d.UserID).stale {
		t.waiting = append(t.waiting, i)
		return nil
	}
	return t.show(i)
}

// show puts the user's entry, as it now is, in a result.
func (t *trial) show(i int) error {
	record := t.record(t.request.Drafts[i].UserID)
	if entry, ok := record.Entry(Overall); ok && !t.request.Bulk {
		t.results[i].Entry = &entry
	}
	return record.checkRange()
}

// settle replays the records that need it, and finishes their results.
func (t *trial) settle() error {
	if len(t.waiting) > 0 && t.replayed > maxReplayEvents {
		return Busy.Errorf("contest_busy", "too many late scores and corrections arrived at once; try again, and send them in batches")
	}
	for id, record := range t.copies {
		if record.stale {
			t.copies[id] = record.Replay(t.contest)
			t.replayed += len(record.Log)
		}
	}
	for _, i := range t.waiting {
		if err := t.show(i); err != nil {
			return &ItemError{Index: i, Err: err}
		}
	}
	return nil
}

func (t *trial) score(d *Draft, e Event) (Result, error) {
	var err error
	e.EventID, e.Task, e.Penalty = d.EventID, d.Task, d.Penalty
	if e.Score, err = d.Score.Scale(t.contest.Decimals); err != nil {
		return Result{}, err
	}
	if first, retry := t.find(d.EventID); retry {
		if field := difference(first, e); field != "" {
			return Result{}, Conflict.Errorf("event_id_reused",
				"event_id %q was already used with another %s; a new event needs a new id", d.EventID, field)
		}
		return Result{Seq: first.Seq, Duplicate: true}, nil
	}
	if t.request.NewUsersOnly && len(t.record(d.UserID).Tallies) > 0 {
		return Result{}, nil
	}
	if e.At > t.now.Add(MaxClockLead) {
		return Result{}, InvalidField("at", "is more than %v ahead of the server's clock, which reads %s", MaxClockLead, t.now)
	}
	return Result{Seq: t.append(e)}, nil
}

// find looks for an event by its id, in the log and in this transaction.
func (t *trial) find(eventID string) (Event, bool) {
	if eventID == "" {
		return Event{}, false
	}
	key := KeyOfEvent(eventID)
	if e, ok := t.newKeys[key]; ok {
		return e, true
	}
	e, ok := t.byKey[key]
	return e, ok
}

func (t *trial) record(userID string) *Record {
	return cmp.Or(t.copies[userID], t.changed[userID], t.stored[userID])
}

// append numbers an event and hands it to its user's record.
func (t *trial) append(e Event) int64 {
	e.Seq = t.contest.Seq + int64(len(t.newEvents)) + 1
	t.newEvents = append(t.newEvents, e)
	if t.copies == nil {
		t.copies, t.newKeys = map[string]*Record{}, map[EventKey]Event{}
	}
	if e.EventID != "" {
		t.newKeys[KeyOfEvent(e.EventID)] = e
	}
	if t.copies[e.UserID] == nil {
		t.copies[e.UserID] = t.record(e.UserID).clone()
	}
	t.copies[e.UserID].take(t.contest, e)
	return e.Seq
}

func (t *trial) accept() {
	for _, e := range t.newEvents {
		t.contest.Seq = e.Seq
		if !e.AtGiven {
			t.contest.Clock = t.now
		}
	}
	t.events = append(t.events, t.newEvents...)
	maps.Copy(t.byKey, t.newKeys)
	maps.Copy(t.changed, t.copies)
}
