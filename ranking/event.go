package ranking

import (
	"cmp"
	"crypto/sha256"
	"time"
)

// An EventKind says what an event does.
type EventKind string

// The kinds of event.
const (
	KindScore  EventKind = "score"
	KindRemove EventKind = "remove"
)

// An Event is one line of a contest's log.
type Event struct {
	Seq     int64
	Kind    EventKind
	UserID  string
	At      Instant
	AtGiven bool // false if At is the time of the commit

	EventID string
	Task    string
	Score   int64 // scaled, with the sign that the client gave it
	Penalty int64
}

// foldOrder puts a late event where it belongs.
func foldOrder(a, b Event) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Seq, b.Seq)) }

// An EventKey stands for an event id. It outlives the id when a user is
// erased, so that a retry is still recognised.
type EventKey [16]byte

// KeyOfEvent hashes an event id.
func KeyOfEvent(eventID string) EventKey {
	sum := sha256.Sum256([]byte(eventID))
	return EventKey(sum[:])
}

// MaxClockLead is how far ahead of the server's clock a given `at` may be.
const MaxClockLead = 5 * time.Minute

// A Draft is an event as a client asks for it, before the contest's settings
// have scaled it and the log has numbered it.
type Draft struct {
	Kind    EventKind
	UserID  string
	At      Instant
	AtGiven bool

	EventID string
	Task    string
	Score   Decimal
	Penalty int64
}

// Check refuses a draft that no contest would take.
func (d *Draft) Check() error {
	if err := CheckID("user_id", d.UserID); err != nil {
		return err
	}
	for _, optional := range [...]struct{ field, id string }{{"event_id", d.EventID}, {"task", d.Task}} {
		if optional.id != "" {
			if err := CheckID(optional.field, optional.id); err != nil {
				return err
			}
		}
	}
	return nil
}

// difference names a field in which a retry differs from the event that was
// first written under its id, or returns "".
func difference(first, retry Event) string {
	switch {
	case first.UserID != retry.UserID:
		return "user_id"
	case first.Task != retry.Task:
		return "task"
	case first.Score != retry.Score:
		return "score"
	case first.Penalty != retry.Penalty:
		return "penalty"
	case first.AtGiven != retry.AtGiven, first.AtGiven && first.At != retry.At:
		return "at"
	}
	return ""
}
