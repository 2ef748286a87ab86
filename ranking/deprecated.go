package ranking

// This file keeps released names working. Nothing in this module uses them.

// Deprecated: Use [Lookup].
type Spot = Lookup

// Deprecated: Use [SeriesSource].
type Source = SeriesSource

// Deprecated: Use [ErrBeyondPrefix], which is the same error.
var ErrBeyond = ErrBeyondPrefix

// Deprecated: Use [Contest.CheckAccess].
func (c *Contest) Admit(trusted bool) error { return c.CheckAccess(trusted) }

// Deprecated: Use [Contest.CheckScore].
func (c *Contest) Preview(d *Draft, now Instant) error { return c.CheckScore(d, now) }

// Deprecated: Use [Contest.ExpirePeriods].
func (c *Contest) Age(now Instant) { c.ExpirePeriods(now) }

// Deprecated: Use [Contest.DraftForSum].
func (c *Contest) Restate(r *Record, sum Sum) (Draft, bool) { return c.DraftForSum(r, sum) }

// Deprecated: Use [Upkeep.NewGeneration].
func (u *Upkeep) Renew() { u.NewGeneration() }
