package ranking

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// MaxReplayEvents bounds the events that one transaction reads and folds again,
// and so the time for which it holds a contest's lock.
const MaxReplayEvents = 500_000

// MaxUserReplayEvents is the longest log of one user that a transaction reads.
const MaxUserReplayEvents = 50_000

// ErrReplayTooLarge is the answer of [Archive.WholeRecords] past that bound.
var ErrReplayTooLarge = TooLarge.Errorf("replay_too_large",
	"late scores and corrections replay their users' logs, and these users have over %d events; send them in smaller batches", MaxReplayEvents)

// ErrLongLog refuses what would replay the log of a user past [MaxUserReplayEvents].
var ErrLongLog = TooLarge.Errorf("replay_too_large",
	"a late score or a correction replays its user's log, and this user has over %d events; only a score whose at is no earlier than their latest can be added",
	MaxUserReplayEvents)

// A pendingRequest is one request on its way into a Ledger. It works on copies, so a
// request that fails halfway is simply dropped.
type pendingRequest struct {
	*Ledger
	request Request
	results []Result
	waiting []int // drafts whose users need a replay

	newEvents       []Event
	newByID         map[string]Event
	newReplacements map[string][]Event
	copies          map[string]*Record
}

func (t *pendingRequest) try(i int) (err error) {
	d := &t.request.Drafts[i]
	ownsScores := !t.contest.IsSeries() || t.request.Derived
	switch {
	case !ownsScores && (d.Kind == KindScore || d.Kind == KindRemove || d.isVoiding()):
		return errSeries
	case d.Kind == KindScore:
		t.results[i], err = t.score(d)
	case d.isVoiding():
		t.results[i], err = t.voidOrUnvoid(d)
	default:
		t.results[i] = t.enter(d)
	}
	if err != nil {
		return err
	}
	switch record := t.record(t.results[i].UserID); {
	case !record.stale:
	case record.Whole:
		t.waiting = append(t.waiting, i)
		return nil
	case t.request.Replayed == nil:
		return ErrLongLog
	default:
		*record = *t.request.Replayed
	}
	return t.show(i)
}

func (t *pendingRequest) score(d *Draft) (Result, error) {
	e, err := t.contest.scoreOf(d, t.now)
	if err != nil {
		return Result{}, err
	}
	if first, retry := t.find(d.EventID); retry {
		if field := difference(first, e); field != "" {
			return Result{}, Conflict.Errorf("event_id_reused",
				"event_id %q was already used with another %s; a new event needs a new id", d.EventID, field)
		}
		return Result{Seq: first.Seq, Duplicate: true, Void: t.isVoid(first), UserID: d.UserID, Board: t.shownBoard(first.At)}, nil
	}
	if t.request.NewUsersOnly && len(t.record(d.UserID).Tallies) > 0 {
		return Result{UserID: d.UserID}, nil
	}
	if d.TargetID != "" {
		replaced, err := t.replaced(d)
		if err != nil {
			return Result{}, err
		}
		e.At = replaced.At
		if replaced.UserID == d.UserID {
			t.setVoid(replaced, KindVoid)
		} else { // even if it is void already, since only the void leads to this score
			t.appendVoid(replaced, KindVoid)
		}
	}
	if !t.request.Derived {
		if err := t.contest.checkEvent(&e, t.now); err != nil {
			return Result{}, err
		}
	}
	return Result{Seq: t.append(e), UserID: d.UserID, Board: t.shownBoard(e.At)}, nil
}

// replaced returns the score that a draft replaces, and refuses the two slips
// that would make one submission count twice.
func (t *pendingRequest) replaced(d *Draft) (Event, error) {
	old, err := t.target(d)
	switch {
	case err != nil:
		return old, err
	case d.AtGiven && d.At != old.At:
		return old, InvalidField("at", "is inherited from the event that this one replaces; leave it out")
	case t.contest.Operator == ICPC && d.Task == "" && old.Task != "":
		return old, InvalidField("task", "is not inherited; the event that this one replaces has %q", old.Task)
	}
	return old, t.checkNotReplaced(old)
}

func (t *pendingRequest) shownBoard(at Instant) Board {
	if t.request.Period == "" {
		return Overall
	}
	return Board{Period: t.request.Period.name(t.contest.local(at))}
}

func (t *pendingRequest) voidOrUnvoid(d *Draft) (Result, error) {
	target, err := t.target(d)
	if err != nil {
		return Result{}, err
	}
	return Result{Seq: t.setVoid(target, d.Kind), UserID: target.UserID}, nil
}

// target returns the score that a draft is about.
func (t *pendingRequest) target(d *Draft) (Event, error) {
	e, found := t.find(d.TargetID)
	name := fmt.Sprintf("event_id %q", d.TargetID)
	if d.TargetID == "" {
		e, found = t.bySeq[d.TargetSeq]
		name = fmt.Sprint("seq ", d.TargetSeq)
	}
	switch {
	case !found:
		return e, NotFound.Errorf("event_not_found", "there is no event with %s", name)
	case e.Kind != KindScore:
		return e, Conflict.Errorf("not_a_score", "the event with %s is of kind %s, and only a score can be voided or replaced", name, e.Kind)
	}
	return e, nil
}

// setVoid appends a void or an unvoid, unless the score is so already.
func (t *pendingRequest) setVoid(score Event, kind EventKind) (seq int64) {
	if t.isVoid(score) == (kind == KindVoid) {
		return 0
	}
	return t.appendVoid(score, kind)
}

func (t *pendingRequest) appendVoid(score Event, kind EventKind) (seq int64) {
	return t.append(Event{Kind: kind, UserID: score.UserID, At: t.now, TargetSeq: score.Seq})
}

func (t *pendingRequest) isVoid(score Event) bool {
	if record := t.record(score.UserID); record != nil && record.Whole {
		return record.isVoid(score.Seq)
	}
	return t.void[score.Seq]
}

// enter appends a hide, an unhide, a division or a removal, unless it would
// change nothing.
func (t *pendingRequest) enter(d *Draft) Result {
	e := Event{Kind: d.Kind, UserID: d.UserID, At: t.now, Divisions: d.divisions()}
	record := t.record(d.UserID)
	entrant := record.Entrant
	if entrant.enter(&e); !entrant.Equal(record.Entrant) || d.Kind == KindRemove && record.hasScores() {
		return Result{Seq: t.append(e), UserID: d.UserID}
	}
	return Result{UserID: d.UserID}
}

// show puts the user's entry, as it now is, in a result.
func (t *pendingRequest) show(i int) error {
	result := &t.results[i]
	record := t.record(result.UserID)
	if result.Board == Overall {
		result.Board = record.home()
	}
	if entry, ok := record.Entry(result.Board); ok && !t.request.Bulk {
		result.Entry = &entry
	}
	if t.copies[result.UserID] == nil {
		return nil
	}
	return record.checkRange(t.contest)
}

// settle replays the records that need it, and finishes their results.
func (t *pendingRequest) settle() error {
	stale := slices.DeleteFunc(slices.Collect(maps.Values(t.copies)), func(r *Record) bool { return !r.stale })
	if len(stale) > 0 && t.replayed > MaxReplayEvents {
		return Busy.Errorf("contest_busy", "too many late scores and corrections arrived at once; try again, and send them in batches")
	}
	for _, record := range stale {
		*record = *record.Replay(t.contest)
		t.replayed += len(record.Log)
	}
	for _, i := range t.waiting {
		if err := t.show(i); err != nil {
			return &ItemError{Index: i, Err: err}
		}
	}
	for _, record := range stale { // one may have lost a score to another user's draft
		if err := record.checkRange(t.contest); err != nil {
			return err
		}
	}
	return nil
}

// find looks for an event by its id, in the log and in this transaction.
func (t *pendingRequest) find(eventID string) (Event, bool) {
	if e, ok := t.newByID[eventID]; ok {
		return e, true
	}
	return t.known(eventID)
}

func (t *pendingRequest) record(userID string) *Record {
	return cmp.Or(t.copies[userID], t.changed[userID], t.stored[userID])
}

// append numbers an event and hands it to its user's record.
func (t *pendingRequest) append(e Event) int64 {
	e.Seq = t.contest.Seq + int64(len(t.newEvents)) + 1
	t.newEvents = append(t.newEvents, e)
	if t.copies == nil {
		t.copies, t.newByID, t.newReplacements = map[string]*Record{}, map[string]Event{}, map[string][]Event{}
	}
	if e.Replaces != "" {
		t.newReplacements[e.Replaces] = append(t.newReplacements[e.Replaces], e)
	}
	if e.EventID != "" {
		t.newByID[e.EventID] = e
	}
	if t.copies[e.UserID] == nil {
		t.copies[e.UserID] = t.record(e.UserID).clone()
	}
	t.copies[e.UserID].take(t.contest, e)
	return e.Seq
}

func (t *pendingRequest) accept() {
	for _, e := range t.newEvents {
		t.contest.Seq = e.Seq
		if !e.AtGiven {
			t.contest.Clock = t.now
		}
		if e.EventID != "" {
			t.byKey[KeyOfEvent(e.EventID)] = e
		}
		t.noteReplacement(e)
	}
	t.events = append(t.events, t.newEvents...)
	maps.Copy(t.changed, t.copies)
}
