package ranking

import (
	"maps"
	"slices"
)

// A source holds a period that a series names: keep_periods then drops its boards only for
// readers. The rows stay and follow the log like any others, so a hide or an erasure
// reaches them, and the series can sum them again at any time.

// maxHeldRuns bounds the held periods, which every commit of their contest stores.
const maxHeldRuns = 200

// isFixedPeriod reports whether a name stands for one period, and does not move on with the calendar.
func isFixedPeriod(name string) bool {
	_, ok := parsePeriod(name)
	return ok && name != noSeason
}

// MustHold reports whether a period that a series names is, or could be, dropped for want of a hold.
func (c *Contest) MustHold(period string) bool {
	if c.KeepPeriods == nil && len(c.Upkeep.Oldest) == 0 || !isFixedPeriod(period) || c.Upkeep.Held.has(period) {
		return false
	}
	kind := kindOfPeriod(period)
	return slices.Contains(c.Periods, kind) && (c.KeepPeriods != nil || isBefore(period, c.Upkeep.Oldest[kind]))
}

// CheckRoomToHold refuses more periods than the contest's row can list.
func (c *Contest) CheckRoomToHold(periods ...string) error {
	held := c.Upkeep.Held
	for _, period := range periods {
		held = held.with(periodRun{period, period})
	}
	if len(periods) > 0 && held.runs() > maxHeldRuns {
		return InvalidField("keep_periods", "lets series name at most %d separate runs of the periods of contest %s; "+
			"delete a series that has ended", maxHeldRuns, ContestOf(c.ID))
	}
	return nil
}

// Hold keeps a period's boards. If they were dropped already, it reports that a sweep must build them again.
func (c *Contest) Hold(period string, now Instant) (build bool) {
	if c.Upkeep.Held.has(period) {
		return false
	}
	run := periodRun{period, period}
	c.Upkeep.Held = c.Upkeep.Held.with(run)
	if !isBefore(period, c.oldest(kindOfPeriod(period), now)) {
		return false
	}
	c.Upkeep.Building.Unsealed = c.Upkeep.Building.Unsealed.with(run)
	c.Upkeep.NewGeneration()
	return true
}

// holding returns the contest as a series sees it, for which a period that is held is not dropped.
func (c *Contest) holding(period string) *Contest {
	if !c.Upkeep.Held.has(period) {
		return c
	}
	undropped := *c
	undropped.KeepPeriods, undropped.Upkeep.Oldest = nil, nil
	return &undropped
}

// storedPeriod is [Contest.period] for a change of seals or a disqualification. Those reach a held
// period too, since it still counts in a series.
func (c *Contest) storedPeriod(name string, now Instant) (string, error) {
	return c.holding(name).period(name, now)
}

// HoldsPeriods reports whether the contest holds any.
func (c *Contest) HoldsPeriods() bool { return len(c.Upkeep.Held) > 0 }

// ReleaseAllBut ends the hold on every period that is not named, and reports whether there was any.
func (c *Contest) ReleaseAllBut(named []string) bool {
	var kept periodSet
	for _, period := range named {
		if isFixedPeriod(period) && c.Upkeep.Held.has(period) {
			kept = kept.with(periodRun{period, period})
		}
	}
	released := !maps.EqualFunc(kept, c.Upkeep.Held, slices.Equal)
	c.Upkeep.Held = kept
	return released
}

// oldestStored returns the first period of a kind that may still have boards.
func (c *Contest) oldestStored(kind PeriodKind) string {
	oldest := c.Upkeep.Oldest[kind]
	if held := c.Upkeep.Held[kind]; len(held) > 0 && isBefore(held[0].First, oldest) {
		return held[0].First
	}
	return oldest
}
