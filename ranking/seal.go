package ranking

import "maps"

// A seal makes results final. The boards of a sealed period are the fold of the log
// up to its seal event. So sealing changes no row: later events just pass those rows
// by, and a [Replayer] stops at the seal. A sealed contest takes no more events at all.

// maxSealedRuns bounds a [periodSet], which every commit of its partition stores.
const maxSealedRuns = 500

// seals is what a partition's [Upkeep] records of its seals. Their seqs are left to the log,
// since only a replay needs those. A period that is sealed and has no seal event
// had no entries when seal_after came to it, and so stays empty.
type seals struct {
	Contest bool      `json:"contest,omitzero"`
	Periods periodSet `json:"periods,omitempty"`
	// LastSeq is the seq of the latest seal or unseal.
	LastSeq int64 `json:"last_seq,omitzero"`

	// seal_after has dealt with the periods up to these, and with this ends_at.
	// What is then unsealed by hand therefore stays so.
	DueThrough map[PeriodKind]string `json:"due_through,omitempty"`
	DueEnd     *Instant              `json:"due_end,omitzero"`
	// ResumedAt is when seal_after last began to apply: when it was set, or when the settings
	// changed during a freeze, as they do at the thaw.
	ResumedAt Instant `json:"resumed_at,omitzero"`

	Revisions revisions `json:"revisions,omitzero"`
}

var errSealed = Conflict.Errorf("sealed", "the contest is sealed, and takes no more events; unseal it first")

// IsSealed reports whether the whole contest is sealed.
func (p *Partition) IsSealed() bool { return p.Upkeep.Seals.Contest }

// IsFinal reports whether a board is sealed, by its period or with the whole contest.
func (p *Partition) IsFinal(b Board) bool { return p.IsSealed() || p.inSealedPeriod(b) }

// IsFrozen reports whether the freeze has begun by a time.
func (s *Settings) IsFrozen(at Instant) bool { return s.FreezeAt != nil && *s.FreezeAt <= at }

// HasSealedPeriods reports whether a replay needs the log's seal events.
func (p *Partition) HasSealedPeriods() bool { return len(p.Upkeep.Seals.Periods) > 0 }

func (p *Partition) inSealedPeriod(b Board) bool { return p.Upkeep.Seals.Periods.has(b.Period) }

// Seal makes a period final, or with "" the whole contest. It returns the event to
// append, or none if that is sealed already. The name is as in a [Filter].
func (p *Partition) Seal(name string, now Instant) ([]Event, error) {
	name, err := p.storedPeriod(name, now)
	if err != nil {
		return nil, err
	}
	_, end, isPeriod := p.PeriodBounds(Board{Period: name})
	switch {
	case p.Upkeep.Seals.Periods.has(name), p.IsSealed() && !isPeriod:
		return nil, nil
	case p.IsSealed():
		return nil, errSealed
	case isPeriod && now < end:
		return nil, Conflict.Errorf("not_ended", "%s ends at %s, and can be sealed only then", name, end)
	case p.IsFrozen(now), !isPeriod && p.IsFrozen(now.Add(MaxClockLead)): // A score may be dated that far ahead.
		return nil, Conflict.Errorf("frozen", "the contest is frozen, so the public's board is not the result; "+
			"set freeze_at to null first")
	case p.Upkeep.Summing:
		return nil, errBuilding
	}
	return []Event{p.seal(name, now)}, p.checkSealedRuns()
}

func (p *Partition) seal(name string, now Instant) Event {
	s := &p.Upkeep.Seals
	if name == "" {
		s.Contest = true
	} else {
		kind := kindOfPeriod(name)
		s.Periods = s.Periods.since(kind, p.oldestStored(kind)).with(periodRun{name, name})
	}
	return p.appendSeal(KindSeal, name, now)
}

// Unseal is the opposite of [Partition.Seal]. The boards of a period are then being
// built, until a sweep has brought them up to the whole log.
func (p *Partition) Unseal(name string, now Instant) ([]Event, error) {
	name, err := p.storedPeriod(name, now)
	s := &p.Upkeep.Seals
	switch {
	case err != nil:
		return nil, err
	case s.Contest && name != "":
		return nil, errSealed
	case !s.Contest && !s.Periods.has(name):
		return nil, nil
	}
	if err := p.checkRebuildable(name, now); err != nil {
		return nil, err
	}
	return []Event{p.unseal(name, now)}, p.checkSealedRuns()
}

func (p *Partition) unseal(name string, now Instant) Event {
	s := &p.Upkeep.Seals
	if name == "" {
		s.Contest = false
		s.Revisions.OfAll++
	} else {
		s.Revisions.raise(map[string]bool{name: true})
		s.Periods = s.Periods.without(name)
		p.Upkeep.Building.Unsealed = p.Upkeep.Building.Unsealed.with(periodRun{name, name})
		p.Upkeep.NewGeneration()
	}
	return p.appendSeal(KindUnseal, name, now)
}

// appendSeal numbers an event. It also moves the clock on, so that no instance whose
// own clock is behind dates a new score in a period that is sealed.
func (p *Partition) appendSeal(kind EventKind, period string, now Instant) Event {
	p.Seq++
	p.Clock = max(p.Clock, now)
	p.Upkeep.Seals.LastSeq = p.Seq
	return Event{Seq: p.Seq, Kind: kind, At: p.Clock, Period: period, TargetSeq: p.Seq}
}

func (p *Partition) checkSealedRuns() error {
	if max(p.Upkeep.Seals.Periods.runs(), p.Upkeep.Building.Unsealed.runs()) > maxSealedRuns {
		return Conflict.Errorf("too_many_seals", "the sealed periods may have at most %d gaps between them; "+
			"seal those in between first", maxSealedRuns)
	}
	return nil
}

// forget drops the seals of a kind of period that is no longer kept, or whose names now stand for
// other times. The caller has made sure that none of its sealed boards has entries.
func (s *seals) forget(kind PeriodKind) {
	if s.Periods[kind] != nil || s.DueThrough[kind] != "" {
		s.Periods = s.Periods.replacing(kind, nil)
		s.DueThrough = maps.Clone(s.DueThrough)
		delete(s.DueThrough, kind)
	}
}
