package ranking

// A Forecast is a transaction that was computed without reading the database, for a
// bulk load. It may be committed only if the partition is still at the version From.
type Forecast struct {
	From      Version
	Partition Partition // as the commit will leave it
	Events    []Event
	Updates   []RecordUpdate
}

// NewForecast computes the commit of a request. The caller must guarantee that the
// request has only scores, and that none of their users or event ids is in p's log.
func NewForecast(p Partition, now Instant, r Request) (Forecast, error) {
	l := newLedger(&p, now)
	l.byKey = map[EventKey]Event{}
	l.stored = make(map[string]*Record, len(r.Drafts))
	for i := range r.Drafts {
		id := r.Drafts[i].UserID
		l.stored[id] = &Record{UserID: id, Whole: true}
	}
	if _, err := l.Apply(r); err != nil {
		return Forecast{}, err
	}
	from := p.Version
	p.Version = from.Next()
	p.Tip = p.Version.Nonce
	return Forecast{From: from, Partition: p, Events: l.Events(), Updates: l.Updates()}, nil
}
