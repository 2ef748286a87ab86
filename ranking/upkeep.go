package ranking

import (
	"maps"
	"math/rand/v2"
	"slices"
)

// Upkeep is what a contest records about the maintenance of its boards. Its JSON form is stored.
type Upkeep struct {
	// Generation is a random number that changes whenever boards may change without
	// a new event. A series that reads this contest's log must then start over.
	Generation int64 `json:"generation,omitzero"`
	// Building lists the boards that cannot be read until a sweep has replayed every user.
	Building Building `json:"building,omitzero"`
	// Summing is set while a series is far behind a source or waits for one to be
	// built, and so may hold old sums.
	Summing bool `json:"summing,omitzero"`
	// Entrants is set once any user has been hidden or put in a division. Until
	// then a write need not look for that.
	Entrants bool `json:"entrants,omitzero"`
	// Oldest is the first period of each kind that has not been dropped. It only
	// moves forwards, so a dropped board is never made again.
	Oldest map[PeriodKind]string `json:"oldest,omitzero"`
}

// Building is a set of boards: all frozen ones, and all those of some kinds of period.
type Building struct {
	Frozen  bool         `json:"frozen,omitzero"`
	Periods []PeriodKind `json:"periods,omitzero"`
}

// Any reports whether the set has any board, in which case a sweep must run.
func (b Building) Any() bool { return b.Frozen || len(b.Periods) > 0 }

func (b Building) has(board Board) bool {
	return b.Frozen && board.View == Frozen || board.Period != "" && slices.Contains(b.Periods, kindOfPeriod(board.Period))
}

// NewGeneration gives Generation a new random value.
func (u *Upkeep) NewGeneration() { u.Generation = rand.Int64() }

// planBuilds records which boards the next settings need built, and reports whether there are any.
func (c *Contest) planBuilds(next *Settings) bool {
	var fresh Building
	fresh.Frozen = next.FreezeAt != nil && (c.FreezeAt == nil || *c.FreezeAt != *next.FreezeAt)
	for _, kind := range next.Periods {
		if !slices.Contains(c.Periods, kind) || c.TimeZone != next.TimeZone {
			fresh.Periods = append(fresh.Periods, kind)
		}
	}
	if c.Seq == 0 || !fresh.Any() {
		return false
	}
	building := &c.Upkeep.Building
	building.Frozen = building.Frozen || fresh.Frozen
	building.Periods = slices.Compact(slices.Sorted(slices.Values(slices.Concat(building.Periods, fresh.Periods))))
	c.Upkeep.NewGeneration()
	return true
}

// NeedsSweep reports whether any board that is being built is still wanted.
func (c *Contest) NeedsSweep() bool {
	building := c.Upkeep.Building
	return building.Frozen && c.FreezeAt != nil ||
		slices.ContainsFunc(building.Periods, func(kind PeriodKind) bool { return slices.Contains(c.Periods, kind) })
}

func (c *Contest) oldest(kind PeriodKind, now Instant) string {
	if c.KeepPeriods == nil {
		return c.Upkeep.Oldest[kind]
	}
	return max(c.Upkeep.Oldest[kind], kind.back(c.local(now), *c.KeepPeriods))
}

// ExpirePeriods drops the periods that have grown too old by now.
func (c *Contest) ExpirePeriods(now Instant) {
	if c.KeepPeriods == nil {
		return
	}
	oldest := map[PeriodKind]string{}
	maps.Copy(oldest, c.Upkeep.Oldest)
	for _, kind := range c.Periods {
		oldest[kind] = c.oldest(kind, now)
	}
	c.Upkeep.Oldest = oldest
}

// keepCurrentPeriods is called after a change of time zone. In a zone further west, the
// current period may be one that the old zone had dropped. Restoring it is safe,
// because a change of zone rebuilds every period.
func (c *Contest) keepCurrentPeriods(now Instant) {
	c.Upkeep.Oldest = maps.Clone(c.Upkeep.Oldest)
	for kind, oldest := range c.Upkeep.Oldest {
		c.Upkeep.Oldest[kind] = min(oldest, kind.name(c.local(now)))
	}
}

// Keeps reports whether a stored board is still wanted.
func (c *Contest) Keeps(b Board) bool {
	if b.View == Frozen && c.FreezeAt == nil {
		return false
	}
	kind := kindOfPeriod(b.Period)
	return b.Period == "" || slices.Contains(c.Periods, kind) && b.Period >= c.Upkeep.Oldest[kind]
}
