package ranking

import (
	"cmp"
	"maps"
	"slices"
)

// A Request is a list of drafts that count together or not at all.
type Request struct {
	Drafts []Draft
	// Bulk marks a large load, whose results carry no entries.
	Bulk bool
	// Ranked asks for each entry and its rank as they are at the commit.
	Ranked bool
	// NewUsersOnly passes over the drafts of users who have an entry.
	NewUsersOnly bool
}

// A Result answers one draft.
type Result struct {
	Seq       int64 // zero if the draft had nothing to do
	Duplicate bool
	Entry     *Entry // nil if the user has none; see [Ledger.Apply]
	Rank      int64  // zero unless the request is Ranked
}

// An Archive is the stored past of a contest, as far as a Ledger needs it.
type Archive interface {
	// EventsByKey returns those of the events that exist.
	EventsByKey(keys []EventKey) (map[EventKey]Event, error)
	// Records returns a record for each user, with its tallies on the boards.
	Records(userIDs []string, boards []Board) (map[string]*Record, error)
	// WholeRecords returns a whole record for each user.
	WholeRecords(userIDs []string) (map[string]*Record, error)
}

// A Ledger works out one transaction. It reads all that it will need when it
// is opened, in a few statements however many requests there are, and from
// then on only computes.
type Ledger struct {
	contest *Contest
	now     Instant // the default `at`
	stored  map[string]*Record

	events   []Event // accepted so far
	byKey    map[EventKey]Event
	changed  map[string]*Record
	replayed int // events folded again so far
}

// OpenLedger prepares for requests, which must then be applied in this order.
// The caller holds the contest's lock.
func OpenLedger(c *Contest, now Instant, archive Archive, requests []Request) (*Ledger, error) {
	l := &Ledger{contest: c, now: max(now, c.Clock), changed: map[string]*Record{}}
	var keys []EventKey
	users := map[string]bool{}
	for d := range drafts(requests) {
		users[d.UserID] = true
		if d.EventID != "" {
			keys = append(keys, KeyOfEvent(d.EventID))
		}
	}
	var err error
	if l.byKey, err = archive.EventsByKey(keys); err != nil {
		return nil, err
	}
	if l.stored, err = archive.Records(slices.Collect(maps.Keys(users)), []Board{Overall}); err != nil {
		return nil, err
	}
	whole, err := archive.WholeRecords(l.usersToReplay(requests))
	maps.Copy(l.stored, whole)
	return l, err
}

func drafts(requests []Request) func(yield func(*Draft) bool) {
	return func(yield func(*Draft) bool) {
		for _, r := range requests {
			for i := range r.Drafts {
				if !yield(&r.Drafts[i]) {
					return
				}
			}
		}
	}
}

// usersToReplay foresees whose logs are needed. It assumes that every request
// succeeds: one that fails can only make a later score less late.
func (l *Ledger) usersToReplay(requests []Request) []string {
	replay := map[string]bool{}
	latest := map[string]Instant{}
	for d := range drafts(requests) {
		if d.EventID != "" {
			if _, retry := l.byKey[KeyOfEvent(d.EventID)]; retry {
				continue
			}
		}
		at := l.timeOf(d)
		last, seen := latest[d.UserID]
		if d.Kind != KindScore || seen && at < last || l.stored[d.UserID].isLate(at) {
			replay[d.UserID] = true
		} else {
			latest[d.UserID] = at
		}
	}
	return slices.Collect(maps.Keys(replay))
}

func (l *Ledger) timeOf(d *Draft) Instant {
	if d.AtGiven {
		return d.At
	}
	return l.now
}

// Apply accepts a request, or refuses it with an [ItemError] and no trace.
//
// A result has the user's entry after its draft. From a draft that calls for a
// replay onwards it has the entry after the whole request, so that a request
// replays each user once and never shows a rejudge half done.
func (l *Ledger) Apply(r Request) ([]Result, error) {
	t := trial{Ledger: l, request: r, results: make([]Result, len(r.Drafts))}
	for i := range r.Drafts {
		if err := t.try(i); err != nil {
			return nil, &ItemError{Index: i, Err: err}
		}
	}
	if err := t.settle(); err != nil {
		return nil, err
	}
	t.accept()
	return t.results, nil
}

// Entry returns a user's entry after all the requests applied so far.
func (l *Ledger) Entry(userID string, b Board) (Entry, bool) {
	return cmp.Or(l.changed[userID], l.stored[userID]).Entry(b)
}

// Events returns the events to append to the log.
func (l *Ledger) Events() []Event { return l.events }

// Revisions returns the records to store.
func (l *Ledger) Revisions() []Revision {
	revisions := make([]Revision, 0, len(l.changed))
	for _, id := range slices.Sorted(maps.Keys(l.changed)) {
		revisions = append(revisions, Revision{Old: l.stored[id], New: l.changed[id]})
	}
	return revisions
}
