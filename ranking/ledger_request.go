package ranking

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// A stagedRequest is a request that a Ledger has not yet accepted. It changes only
// copies of records, so a request that fails halfway needs no undoing.
type stagedRequest struct {
	*Ledger
	request Request
	results []Result
	waiting []int // drafts whose users need a replay

	newEvents       []Event
	newByID         map[string]Event
	newReplacements map[string][]Event
	copies          map[string]*Record

	// These are for users with long logs.
	earliest map[string]Instant // of the scores that the request touches
	lacking  []string           // the users whose logs it lacks

	reach map[string]Key // how far its scores could move each user's total; see checkReach
}

// applyDraft applies one draft. If that calls for a replay, its result waits for replayStale.
func (p *stagedRequest) applyDraft(i int) (err error) {
	d := &p.request.Drafts[i]
	ownsScores := !p.partition.IsSeries() || p.request.Derived
	switch {
	case !ownsScores && (d.Kind == KindScore || d.Kind == KindRemove || d.isVoiding()):
		return errSeries
	case d.Kind == KindList && p.partition.Order != Descending:
		return errListingOrder
	case d.Kind == KindScore:
		p.results[i], err = p.score(d)
	case d.isVoiding():
		p.results[i], err = p.voidOrUnvoid(d)
	case d.Kind.disqualifies():
		p.results[i], err = p.disqualify(d)
	default:
		p.results[i] = p.changeStatus(d)
	}
	if err != nil {
		return err
	}
	if len(p.newEvents) > 0 && p.partition.IsSealed() && !p.request.Derived && !d.Kind.disqualifies() {
		return errSealed
	}
	if p.record(p.results[i].UserID).stale {
		p.waiting = append(p.waiting, i)
		return nil
	}
	return p.fillResult(i)
}

func (p *stagedRequest) score(d *Draft) (Result, error) {
	e, err := p.partition.scoreOf(d, p.now)
	if err != nil {
		return Result{}, err
	}
	if first, retry := p.find(d.EventID); retry {
		if d.AtIsOfDelivery {
			e.At, e.AtGiven = first.At, first.AtGiven
		}
		if field := difference(first, e); field != "" {
			return Result{}, Conflict.Errorf("event_id_reused",
				"event_id %q was already used with another %s; a new event needs a new id", d.EventID, field)
		}
		return Result{Seq: first.Seq, Duplicate: true, Void: p.isVoid(first), UserID: d.UserID, Board: p.request.shownBoard(p.partition, first.At)}, nil
	}
	if p.request.NewUsersOnly && p.record(d.UserID).hasEntry() {
		return Result{UserID: d.UserID}, nil
	}
	if p.partition.IsSealed() { // This comes first, since no other fault could be mended.
		return Result{}, errSealed
	}
	if d.TargetID != "" {
		replaced, err := p.replaced(d)
		if err != nil {
			return Result{}, err
		}
		e.At = replaced.At
		if replaced.UserID == d.UserID {
			p.setVoid(replaced, KindVoid, d.Reason)
			// The void is appended even if the score is void already, because a later
			// search finds this replacement only by the void just before it.
		} else {
			p.appendVoid(replaced, KindVoid, d.Reason)
		}
	}
	if !p.request.Derived {
		if err := p.partition.checkEvent(&e, p.now); err != nil {
			return Result{}, err
		}
	}
	if err := p.checkReach(&e); err != nil {
		return Result{}, err
	}
	e.AtGiven = e.AtGiven && !d.AtIsOfDelivery // Its sender gave none, and may retry without.
	return Result{Seq: p.append(e), UserID: d.UserID, Board: p.request.shownBoard(p.partition, e.At)}, nil
}

// checkReach keeps a sender who may not see a total from finding it out, by scores that are just
// large enough to be refused for making it overflow.
func (p *stagedRequest) checkReach(e *Event) error {
	if !p.request.Public || !p.partition.Private && !p.partition.IsFrozen(p.now.Add(MaxClockLead)) {
		return nil
	}
	if p.reach == nil {
		p.reach = map[string]Key{}
	}
	reach := p.reach[e.UserID]
	reach.Score += max(e.Score, -e.Score)
	reach.Penalty += max(e.Penalty, -e.Penalty)
	p.reach[e.UserID] = reach
	if max(reach.Score, reach.Penalty) > MaxScore/2 {
		return Invalid.Errorf("out_of_range",
			"this key cannot see the contest's totals, and so may move one by at most half of 15 digits in a request")
	}
	return nil
}

// replaced returns the score that a draft replaces. It refuses a draft that gives
// another time, or forgets the task under icpc, or whose target is replaced already.
func (p *stagedRequest) replaced(d *Draft) (Event, error) {
	old, err := p.target(d)
	switch {
	case err != nil:
		return old, err
	case d.AtGiven && d.At != old.At:
		return old, InvalidField("at", "is inherited from the event that this one replaces; leave it out")
	case p.partition.Operator == ICPC && d.Task == "" && old.Task != "":
		return old, InvalidField("task", "is not inherited; the event that this one replaces has %q", old.Task)
	}
	return old, p.checkNotReplaced(old)
}

func (p *stagedRequest) voidOrUnvoid(d *Draft) (Result, error) {
	target, err := p.target(d)
	if err != nil {
		return Result{}, err
	}
	return Result{Seq: p.setVoid(target, d.Kind, d.Reason), UserID: target.UserID}, nil
}

// target returns the score that a draft is about.
func (p *stagedRequest) target(d *Draft) (Event, error) {
	e, found := p.find(d.TargetID)
	name := fmt.Sprintf("event_id %q", d.TargetID)
	if d.TargetID == "" {
		e, found = p.bySeq[d.TargetSeq]
		name = fmt.Sprint("seq ", d.TargetSeq)
	}
	switch {
	case !found && d.UserID != "" && p.partition.Partitions.Several():
		return e, NotFound.Errorf("event_not_found", "there is no event with %s in this user's partition; to give a score to another user, void it and post a new one", name)
	case !found:
		return e, NotFound.Errorf("event_not_found", "there is no event with %s", name)
	case e.Kind != KindScore:
		return e, Conflict.Errorf("not_a_score", "the event with %s is of kind %s, and only a score can be voided or replaced", name, e.Kind)
	}
	return e, nil
}

// setVoid appends a void or an unvoid, unless the score is so already.
func (p *stagedRequest) setVoid(score Event, kind EventKind, reason string) (seq int64) {
	if p.isVoid(score) == (kind == KindVoid) {
		return 0
	}
	return p.appendVoid(score, kind, reason)
}

func (p *stagedRequest) appendVoid(score Event, kind EventKind, reason string) (seq int64) {
	return p.append(Event{Kind: kind, UserID: score.UserID, At: p.now, TargetSeq: score.Seq, Reason: reason})
}

func (p *stagedRequest) isVoid(score Event) bool {
	if record := p.record(score.UserID); record != nil && record.Whole {
		return record.isVoid(score.Seq)
	}
	return p.void[score.Seq]
}

// changeStatus applies a draft about a user's status, or a removal.
func (p *stagedRequest) changeStatus(d *Draft) Result {
	e := Event{Kind: d.Kind, UserID: d.UserID, Divisions: d.divisions(), Name: d.Name, Reason: d.Reason}
	if entrant := p.record(d.UserID).Entrant; d.Kind == KindDivision {
		if slices.Equal(e.Divisions, entrant.Divisions) {
			return Result{UserID: d.UserID}
		}
		e.IsMove = entrant.hasHadDivisions()
	}
	return p.changeEntrant(e)
}

// changeEntrant dates and appends such an event, unless it would change nothing.
func (p *stagedRequest) changeEntrant(e Event) Result {
	e.Seq, e.At = p.nextSeq(), p.now
	record := p.record(e.UserID)
	entrant := record.Entrant
	entrant.apply(&e)
	if !entrant.Equal(record.Entrant) || e.Kind == KindRemove && record.hasScores() || e.Kind == KindErase {
		return Result{Seq: p.append(e), UserID: e.UserID}
	}
	return Result{UserID: e.UserID}
}

// fillResult puts the user's current entry in a result, and checks that it is in range.
func (p *stagedRequest) fillResult(i int) error {
	result := &p.results[i]
	record := p.record(result.UserID)
	if result.Board == Overall && !p.request.Public {
		result.Board = record.home()
	}
	if entry, ok := record.Entry(result.Board); ok && !p.request.Bulk {
		result.Entry = &entry
	}
	if p.copies[result.UserID] == nil {
		return nil
	}
	return record.checkRange(p.partition)
}

// find looks for an event by its id, in the log and in this transaction.
func (p *stagedRequest) find(eventID string) (Event, bool) {
	if e, ok := p.newByID[eventID]; ok {
		return e, true
	}
	return p.eventByID(eventID)
}

func (p *stagedRequest) record(userID string) *Record {
	return cmp.Or(p.copies[userID], p.changed[userID], p.stored[userID])
}

func (p *stagedRequest) nextSeq() int64 { return p.partition.Seq + int64(len(p.newEvents)) + 1 }

// append numbers an event and hands it to its user's record.
func (p *stagedRequest) append(e Event) int64 {
	e.Seq = p.nextSeq()
	p.newEvents = append(p.newEvents, e)
	if p.copies == nil {
		p.copies, p.newByID, p.newReplacements = map[string]*Record{}, map[string]Event{}, map[string][]Event{}
	}
	if e.Replaces != "" {
		p.newReplacements[e.Replaces] = append(p.newReplacements[e.Replaces], e)
	}
	if e.EventID != "" {
		p.newByID[e.EventID] = e
	}
	if p.copies[e.UserID] == nil {
		p.copies[e.UserID] = p.record(e.UserID).clone()
	}
	if e.Kind == KindScore {
		p.touch(e.UserID, e.At)
	}
	p.copies[e.UserID].addEvent(p.partition, e)
	return e.Seq
}

// accept makes the request's events and records part of the ledger.
func (p *stagedRequest) accept() {
	for _, e := range p.newEvents {
		p.partition.Seq = e.Seq
		if !e.AtGiven {
			p.partition.Clock = p.now
		}
		if e.EventID != "" {
			p.byKey[KeyOfEvent(e.EventID)] = e
		}
		p.partition.Upkeep.note(&e)
		p.noteReplacement(e)
	}
	p.events = append(p.events, p.newEvents...)
	maps.Copy(p.changed, p.copies)
}
