package ranking

import (
	"maps"
	"slices"
)

// A series may name a period of a source, and the source then holds that period. The setting
// keep_periods still drops a held period for readers, but its rows stay and follow the log like
// any others. So a hide or an erasure reaches them, and the series can sum them again at any time.

// maxHeldRuns bounds the held periods, which every commit of their partition stores.
const maxHeldRuns = 200

// isFixedPeriod reports whether a name stands for one period, and does not move on with the calendar.
func isFixedPeriod(name string) bool {
	_, ok := parsePeriod(name)
	return ok && name != noSeason
}

// MustHold reports whether a period that a series names needs a hold: it has none yet, and
// keep_periods has dropped it or could drop it.
func (p *Partition) MustHold(period string) bool {
	if p.KeepPeriods == nil && len(p.Upkeep.Oldest) == 0 || !isFixedPeriod(period) || p.Upkeep.Held.has(period) {
		return false
	}
	kind := kindOfPeriod(period)
	if p.IsTrimmed() && isBefore(period, p.Upkeep.Oldest[kind]) {
		return false // The bases have left it out since it was dropped, so it cannot be built again.
	}
	return slices.Contains(p.Periods, kind) && (p.KeepPeriods != nil || isBefore(period, p.Upkeep.Oldest[kind]))
}

// CheckRoomToHold refuses more periods than the partition's row can store.
func (p *Partition) CheckRoomToHold(periods ...string) error {
	held := p.Upkeep.Held
	for _, period := range periods {
		held = held.with(periodRun{period, period})
	}
	if len(periods) > 0 && held.runs() > maxHeldRuns {
		return InvalidField("keep_periods", "lets series name at most %d separate runs of the periods of contest %s; "+
			"delete a series that has ended", maxHeldRuns, ContestOf(p.ID))
	}
	return nil
}

// Hold keeps a period's boards. If they were dropped already, it reports that a sweep must build them again.
func (p *Partition) Hold(period string, now Instant) (build bool) {
	if p.Upkeep.Held.has(period) || p.IsTrimmed() && isBefore(period, p.Upkeep.Oldest[kindOfPeriod(period)]) {
		return false
	}
	run := periodRun{period, period}
	p.Upkeep.Held = p.Upkeep.Held.with(run)
	if !isBefore(period, p.oldest(kindOfPeriod(period), now)) {
		return false
	}
	p.Upkeep.Building.Unsealed = p.Upkeep.Building.Unsealed.with(run)
	p.Upkeep.NewGeneration()
	return true
}

// holding returns the partition as a series sees it. If the period is held, no period counts as dropped.
func (p *Partition) holding(period string) *Partition {
	if !p.Upkeep.Held.has(period) {
		return p
	}
	undropped := *p
	undropped.KeepPeriods = nil
	undropped.Upkeep.Oldest = nil
	return &undropped
}

// storedPeriod is [Partition.period] for a change of seals or a disqualification. Those reach a held
// period too, since it still counts in a series.
func (p *Partition) storedPeriod(name string, now Instant) (string, error) {
	return p.holding(name).period(name, now)
}

// HoldsPeriods reports whether the partition holds any period for a series.
func (p *Partition) HoldsPeriods() bool { return len(p.Upkeep.Held) > 0 }

// ReleaseAllBut ends the hold on every period that is not named, and reports whether there was any.
func (p *Partition) ReleaseAllBut(named []string) bool {
	var kept periodSet
	for _, period := range named {
		if isFixedPeriod(period) && p.Upkeep.Held.has(period) {
			kept = kept.with(periodRun{period, period})
		}
	}
	released := !maps.EqualFunc(kept, p.Upkeep.Held, slices.Equal)
	p.Upkeep.Held = kept
	return released
}

// oldestStored returns the first period of a kind that may still have boards.
func (p *Partition) oldestStored(kind PeriodKind) string {
	oldest := p.Upkeep.Oldest[kind]
	if held := p.Upkeep.Held[kind]; len(held) > 0 && isBefore(held[0].First, oldest) {
		return held[0].First
	}
	return oldest
}
