package ranking

import (
	"cmp"
	"slices"
)

// Settings and seals are the same in all partitions, but no transaction touches two of
// them. So partition 0 alone decides on a change, and the others follow it without a check.

// partitioning is what the partitions of one contest must agree on before they are read together.
type partitioning struct {
	// Origin is random, and tells these partitions apart from those of an earlier contest with the same id.
	Origin int64 `json:"origin"`
	// ChangeCount counts the changes, of which the creation is the first.
	ChangeCount int64 `json:"revision"`
	// Opened is set by a change that must reach a partition before its first score. Partition 0
	// then knows, under its own lock, whether the settings that give scores their meaning are fixed.
	Opened bool `json:"opened,omitzero"`
	// Listed does the same for the first listed entrant, who fixes only the order.
	Listed bool `json:"listed,omitzero"`
	// Trims does the same for the first event that is trimmed.
	Trims bool `json:"trims,omitzero"`
}

// An UnopenedError refuses the first score or listing of a partition that has not been opened.
type UnopenedError struct {
	under       partitioning // names the settings under which the events are valid
	onlyListing bool
}

var errUnopened = Unavailable.Errorf("contest_changing",
	"the contest's partitions are not yet ready for their first score or listed entrant; try again shortly")

func (UnopenedError) Error() string { return errUnopened.Error() }
func (UnopenedError) Unwrap() error { return errUnopened }

// CheckOpen returns an [UnopenedError] if the partition may not take these events yet.
func (p *Partition) CheckOpen(events []Event) error {
	has := func(kind EventKind) bool {
		return slices.ContainsFunc(events, func(e Event) bool { return e.Kind == kind })
	}
	switch own := p.Upkeep.Partitioning; {
	case !p.Partitions.Several() || own.Opened:
		return nil
	case has(KindScore):
		return UnopenedError{under: own}
	case has(KindList) && !own.Listed:
		return UnopenedError{under: own, onlyListing: true}
	}
	return nil
}

// Open opens the contest for the events that a partition has refused, and reports whether it
// did. It does nothing if that partition had yet to follow a change. The new settings might
// refuse those events, and a refused event must not fix any setting.
func (p *Partition) Open(refusal UnopenedError) bool {
	own := &p.Upkeep.Partitioning
	switch {
	case *own != refusal.under:
		return false
	case refusal.onlyListing:
		own.Listed = true
	default:
		own.Opened = true
	}
	return true
}

// A Change has what the other partitions cannot read from the row of partition 0. Its JSON form is stored.
type Change struct {
	At Instant `json:"at"`
	// Sealing is a seal or an unseal of Period, or empty for a change of settings.
	Sealing EventKind `json:"sealing,omitzero"`
	Period  string    `json:"period,omitzero"`
}

// ChangeSeal is [Partition.Seal] or [Partition.Unseal], with what the other partitions need to follow it.
func (p *Partition) ChangeSeal(kind EventKind, name string, now Instant) (change Change, events []Event, err error) {
	change.Sealing = kind
	if change.Period, err = p.storedPeriod(name, now); err != nil || p.Upkeep.Copying {
		return change, nil, cmp.Or(p.checkNotCopying(), err)
	}
	if kind == KindSeal {
		events, err = p.Seal(change.Period, now)
	} else {
		events, err = p.Unseal(change.Period, now)
	}
	return change, events, err
}

// NewPartition returns another partition of a contest that has just been created.
func (p *Partition) NewPartition(number int) *Partition {
	other := &Partition{ID: PartitionID(p.ID, number), Settings: p.Settings, Version: Version{}.Next()}
	other.Seq = other.BaseSeq()
	other.Upkeep = Upkeep{Partitioning: p.Upkeep.Partitioning, Oldest: p.Upkeep.Oldest}
	other.Upkeep.NewGeneration()
	return other
}

// Follow makes the change that partition 0 has made. It returns the events to append, and
// whether boards must now be built from the log.
func (p *Partition) Follow(first *Partition, change Change) (events []Event, build bool) {
	changed := p.Diff(first.Settings)
	generation := p.Upkeep.Generation
	if changed.timeSeals() {
		events = p.unsealAheadOf(first, change.At)
	}
	p.adopt(first.Settings, change.At, Contents{})
	p.Upkeep.Partitioning = first.Upkeep.Partitioning

	isSealed := p.Upkeep.Seals.Periods.has(change.Period) || change.Period == "" && p.IsSealed()
	switch {
	case change.Sealing == KindSeal && !isSealed:
		events = append(events, p.seal(change.Period, change.At))
	case change.Sealing == KindUnseal && isSealed:
		events = append(events, p.unseal(change.Period, change.At))
	}
	return events, p.Upkeep.Generation != generation
}

// unsealAheadOf takes back what seal_after has sealed here under settings that partition 0
// had already given up. Nobody has read those boards as final, since partition 0 had not sealed them.
func (p *Partition) unsealAheadOf(first *Partition, now Instant) (events []Event) {
	ours, theirs := &p.Upkeep.Seals, &first.Upkeep.Seals
	if !equalValues(ours.DueEnd, theirs.DueEnd) && p.IsSealed() && !first.IsSealed() {
		ours.DueEnd = theirs.DueEnd
		events = append(events, p.unseal("", now))
	}
	for _, kind := range p.Periods {
		for _, name := range periodsAfter(theirs.DueThrough[kind], ours.DueThrough[kind]) {
			if ours.Periods.has(name) && !theirs.Periods.has(name) {
				events = append(events, p.unseal(name, now))
			}
			ours.DueThrough = withEntry(ours.DueThrough, kind, theirs.DueThrough[kind])
		}
	}
	return events
}
