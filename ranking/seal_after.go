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

// SealDue seals all that seal_after calls for by now. It returns the events to append,
// and whether it has changed the contest, which it may do without any.
//
// The periods that were already due when seal_after was set are too many to have an
// event each. Only those with entries get one, which usedPeriods is called to list.
func (c *Contest) SealDue(now Instant, usedPeriods func() ([]string, error)) (events []Event, changed bool, err error) {
	if c.SealAfter == nil || c.IsSealed() {
		return nil, false, nil
	}
	s, endedBy := &c.Upkeep.Seals, c.lastDueEnd(now)
	for _, kind := range c.Periods {
		last, through := c.periodAt(kind, endedBy).plus(-1).String(), s.DueThrough[kind]
		if !isBefore(through, last) || through == "" && c.NeedsSweep() { // Until the sweep ends, any period may have entries.
			continue
		}
		due := periodsAfter(through, last)
		if through == "" {
			if due, err = usedPeriods(); err != nil {
				return nil, false, err
			}
			due = slices.DeleteFunc(due, func(name string) bool { return kindOfPeriod(name) != kind || isBefore(last, name) })
			slices.SortFunc(due, comparePeriods)
		}
		for _, name := range due {
			if !s.Periods.has(name) {
				events = append(events, c.seal(name, now))
			}
		}
		if through == "" && last != noSeason {
			s.Periods = s.Periods.with(periodRun{Last: last})
		}
		s.DueThrough, changed = withEntry(s.DueThrough, kind, last), true
	}
	if c.awaitsEnd() && *c.EndsAt <= endedBy {
		s.DueEnd, events, changed = c.EndsAt, append(events, c.seal("", now)), true
	}
	return events, changed, nil
}

// lastDueEnd returns the latest end whose seal is due. Any that fell due during
// a freeze waits for the thaw.
func (c *Contest) lastDueEnd(now Instant) Instant {
	if c.FreezeAt != nil {
		now = min(now, *c.FreezeAt-1)
	}
	return now.Add(-c.sealDelay())
}

func (c *Contest) sealDelay() time.Duration { return time.Duration(*c.SealAfter) * time.Second }

func (c *Contest) awaitsEnd() bool {
	return c.EndsAt != nil && !equalValues(c.EndsAt, c.Upkeep.Seals.DueEnd)
}

// NextSeal returns when [Contest.SealDue] will next have work. It reports false if
// that first takes a change of settings, or an unseal.
func (c *Contest) NextSeal(now Instant) (Instant, bool) {
	if c.SealAfter == nil || c.IsSealed() {
		return 0, false
	}
	var times []Instant
	for _, kind := range c.Periods {
		if last, begun := parsePeriod(c.Upkeep.Seals.DueThrough[kind]); begun {
			times = append(times, c.endOf(last.plus(1)).Add(c.sealDelay()))
		} else {
			times = append(times, now.Add(time.Second)) // It waits for a sweep.
		}
	}
	if c.awaitsEnd() {
		times = append(times, c.EndsAt.Add(c.sealDelay()))
	}
	if len(times) == 0 {
		return 0, false
	}
	next := slices.Min(times)
	return next, c.FreezeAt == nil || next < *c.FreezeAt
}

// periodsAfter lists those after one period, up to and including another.
func periodsAfter(after, last string) (names []string) {
	for name := after; after != "" && isBefore(name, last); names = append(names, name) {
		name = neighbour(name, +1)
	}
	return names
}

// withEntry leaves the map alone, since copies of a contest share it.
func withEntry(byKind map[PeriodKind]string, kind PeriodKind, name string) map[PeriodKind]string {
	next := map[PeriodKind]string{}
	maps.Copy(next, byKind)
	next[kind] = name
	return next
}
