package ranking

// A Forecast is a transaction worked out with no look at the database. It holds
// only if the contest is still at From when its turn comes.
type Forecast struct {
	From      Version
	Contest   Contest // as the commit will leave it
	Events    []Event
	Revisions []Revision
}

// NewForecast works out a request's commit. The caller vouches that it has only
// scores, and that c's log has none of their users or ids.
func NewForecast(c Contest, now Instant, r Request) (Forecast, error) {
	l := newLedger(&c, now)
	l.byKey, l.stored = map[EventKey]Event{}, make(map[string]*Record, len(r.Drafts))
	for i := range r.Drafts {
		id := r.Drafts[i].UserID
		l.stored[id] = &Record{UserID: id, Whole: true}
	}
	if _, err := l.Apply(r); err != nil {
		return Forecast{}, err
	}
	from := c.Version
	c.Version = from.Next()
	c.Tip = c.Version.Nonce
	return Forecast{From: from, Contest: c, Events: l.Events(), Revisions: l.Revisions()}, nil
}
