package ranking

import (
	"maps"
	"math/rand/v2"
	"slices"
)

// Upkeep is the state of a contest's boards. Its JSON form is stored.
type Upkeep struct {
	// Generation is drawn again whenever boards may change with no event to
	// show for it. Whoever follows the log must then start over.
	Generation int64 `json:"generation,omitzero"`
	// Building boards hold anything until a sweep has replayed every user.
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

// Building names boards by what they have in common.
type Building struct {
	Frozen  bool         `json:"frozen,omitzero"`
	Periods []PeriodKind `json:"periods,omitzero"`
}

// Any reports whether a sweep is owed.
func (b Building) Any() bool { return b.Frozen || len(b.Periods) > 0 }

func (b Building) has(board Board) bool {
	return b.Frozen && board.View == Frozen || board.Period != "" && slices.Contains(b.Periods, kindOfPeriod(board.Period))
}

// NewGeneration starts a new generation.
func (u *Upkeep) NewGeneration() { u.Generation = rand.Int64() }

// plan notes which boards must be built for the contest to have the next
// settings, and reports whether there are any.
func (c *Contest) plan(next *Settings) bool {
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
	owed := &c.Upkeep.Building
	owed.Frozen = owed.Frozen || fresh.Frozen
	owed.Periods = slices.Compact(slices.Sorted(slices.Values(slices.Concat(owed.Periods, fresh.Periods))))
	c.Upkeep.NewGeneration()
	return true
}

// NeedsSweep reports whether any board that is being built is still wanted.
func (c *Contest) NeedsSweep() bool {
	owed := c.Upkeep.Building
	return owed.Frozen && c.FreezeAt != nil ||
		slices.ContainsFunc(owed.Periods, func(kind PeriodKind) bool { return slices.Contains(c.Periods, kind) })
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

// spareCurrent follows a move to the west, after which the current period can
// be one that the old zone had dropped. The move builds every period anyway.
func (c *Contest) spareCurrent(now Instant) {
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
