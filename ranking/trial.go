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

	newEvents []Event
	newKeys   map[EventKey]Event
	copies    map[string]*Record
}

func (t *trial) try(d *Draft) (Result, error) {
	e := Event{Kind: d.Kind, UserID: d.UserID, At: t.timeOf(d), AtGiven: d.AtGiven}
	if d.Kind == KindScore {
		return t.score(d, e)
	}
	record, err := t.settled(d.UserID)
	if err != nil || len(record.Tallies) == 0 {
		return Result{}, err
	}
	return Result{Seq: t.append(e)}, nil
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
		return t.withEntry(Result{Seq: first.Seq, Duplicate: true}, d.UserID)
	}
	if t.request.NewUsersOnly && len(t.record(d.UserID).Tallies) > 0 {
		return Result{}, nil
	}
	if e.At > t.now.Add(MaxClockLead) {
		return Result{}, InvalidField("at", "is more than %v ahead of the server's clock, which reads %s", MaxClockLead, t.now)
	}
	return t.withEntry(Result{Seq: t.append(e)}, d.UserID)
}

func (t *trial) withEntry(r Result, userID string) (Result, error) {
	if t.request.Bulk {
		return r, nil
	}
	record, err := t.settled(userID)
	if entry, ok := record.Entry(Overall); ok {
		r.Entry = &entry
	}
	return r, err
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

// settled returns a user's record with all their events folded in.
func (t *trial) settled(userID string) (*Record, error) {
	record, touched := t.copies[userID]
	if !touched {
		return t.record(userID), nil
	}
	record.settle(t.contest)
	return record, record.checkRange()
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
