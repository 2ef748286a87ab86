package ranking

import (
	"maps"
	"slices"
	"time"
)

// The setting seal_after needs no timer to be exact. Every transaction first seals
// whatever is due, so no later event can come before the seal. A job does the same
// for a contest that nobody writes to.

// maxSealAfter is a year, in seconds.
const maxSealAfter = 366 * 24 * 60 * 60

// maxEmptySeals bounds the periods without entries that get a seal event at once, as they do
// when no instance has run for a long time.
const maxEmptySeals = 366

// firstInstant is the start of the year 1, before which periods have no names.
var firstInstant = InstantOf(time.Time{})

// SealDue seals all that seal_after calls for by now. It returns the events to append,
// and whether it has changed the partition, which it may do with no event.
//
// The periods that were already due when seal_after was set, or at a thaw, may be too many to
// have an event each. Only those with entries get one, which usedPeriods is called to list.
func (p *Partition) SealDue(
	now Instant, usedPeriods func() ([]string, error),
) (events []Event, changed bool, err error) {
	if p.SealAfter == nil || p.IsSealed() {
		return nil, false, nil
	}
	s := &p.Upkeep.Seals
	endedBy := p.lastDueEnd(now)
	for _, kind := range p.Periods {
		last := p.periodAt(kind, endedBy).plus(-1)
		if !isBefore(s.DueThrough[kind], last.String()) {
			continue
		}
		through := s.DueThrough[kind]
		if overdue := p.lastOverdue(last); isBefore(through, overdue) {
			if p.NeedsSweep() { // Until the sweep ends, any period may have entries.
				continue
			}
			used, err := usedPeriods()
			if err != nil {
				return nil, false, err
			}
			events = append(events, p.sealOverdue(through, overdue, used, now)...)
			through = overdue
		}
		for _, name := range periodsAfter(through, last.String()) {
			if !s.Periods.has(name) {
				events = append(events, p.seal(name, now))
			}
		}
		s.DueThrough = withEntry(s.DueThrough, kind, last.String())
		changed = true
	}
	if p.awaitsEnd() && *p.EndsAt <= endedBy {
		s.DueEnd = p.EndsAt
		events = append(events, p.seal("", now))
		changed = true
	}
	return events, changed, nil
}

// lastOverdue returns the latest of the due periods that get an event only if they have entries.
func (p *Partition) lastOverdue(lastDue period) string {
	s := &p.Upkeep.Seals
	if s.DueThrough[lastDue.kind] == "" {
		return lastDue.String()
	}
	last := lastDue.plus(-maxEmptySeals)
	if s.ResumedAt != 0 {
		last.n = max(last.n, p.periodAt(lastDue.kind, p.lastDueEnd(s.ResumedAt)).n-1)
	}
	through, _ := parsePeriod(s.DueThrough[lastDue.kind])
	last.n = max(through.n, min(last.n, lastDue.n))
	return last.String()
}

// sealOverdue seals the periods after one and up to another, and returns the events of those that are used.
func (p *Partition) sealOverdue(after, last string, used []string, now Instant) (events []Event) {
	s := &p.Upkeep.Seals
	slices.SortFunc(used, comparePeriods)
	for _, name := range slices.Compact(used) {
		if kindOfPeriod(name) == kindOfPeriod(last) && isBefore(after, name) && !isBefore(last, name) &&
			!s.Periods.has(name) {
			events = append(events, p.appendSeal(KindSeal, name, now))
		}
	}
	run := periodRun{Last: last}
	if after != "" {
		run.First = neighbour(after, +1)
	}
	if last != noSeason {
		s.Periods = s.Periods.with(run)
	}
	return events
}

// lastDueEnd returns the latest end whose seal is due. Any that fell due during
// a freeze waits for the thaw.
func (p *Partition) lastDueEnd(now Instant) Instant {
	if p.FreezeAt != nil {
		now = min(now, *p.FreezeAt-1)
	}
	return max(now.Add(-p.sealDelay()), firstInstant)
}

func (p *Partition) sealDelay() time.Duration { return time.Duration(*p.SealAfter) * time.Second }

func (p *Partition) awaitsEnd() bool {
	return p.EndsAt != nil && !equalValues(p.EndsAt, p.Upkeep.Seals.DueEnd)
}

// NextSeal returns when [Partition.SealDue] will next have work. It reports false if
// that first takes a change of settings, or an unseal.
func (p *Partition) NextSeal(now Instant) (Instant, bool) {
	if p.SealAfter == nil || p.IsSealed() {
		return 0, false
	}
	var times []Instant
	for _, kind := range p.Periods {
		if last, begun := parsePeriod(p.Upkeep.Seals.DueThrough[kind]); begun {
			times = append(times, p.endOf(last.plus(1)).Add(p.sealDelay()))
		} else {
			times = append(times, now.Add(time.Second)) // The first seal waits for a sweep, so look again soon.
		}
	}
	if p.awaitsEnd() {
		times = append(times, p.EndsAt.Add(p.sealDelay()))
	}
	if len(times) == 0 {
		return 0, false
	}
	next := slices.Min(times)
	return next, p.FreezeAt == nil || next < *p.FreezeAt
}

// periodsAfter lists the periods after one period, up to and including another.
func periodsAfter(after, last string) (names []string) {
	for name := after; after != "" && isBefore(name, last); names = append(names, name) {
		name = neighbour(name, +1)
	}
	return names
}

// withEntry returns a copy of a map with one entry set, since copies of a partition share the old map.
func withEntry(byKind map[PeriodKind]string, kind PeriodKind, name string) map[PeriodKind]string {
	next := map[PeriodKind]string{}
	maps.Copy(next, byKind)
	next[kind] = name
	return next
}
