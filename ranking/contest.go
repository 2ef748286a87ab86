package ranking

import (
	"math/rand/v2"
	"slices"
)

// A Version names one committed state of a contest. The counter alone would
// repeat after a restore from backup, or when a contest is made again.
type Version struct {
	Counter int64
	Nonce   int64
}

// Next returns the version of the following commit.
func (v Version) Next() Version { return Version{Counter: v.Counter + 1, Nonce: rand.Int64()} }

// A Contest is the head of one event log.
type Contest struct {
	ID string
	Settings
	Version Version
	Seq     int64   // of the last event
	Clock   Instant // the last default `at`, which never runs backwards
}

// Configure changes the settings, unless that would change what the events
// in the log mean.
func (c *Contest) Configure(p Patch) error {
	next, err := c.With(p)
	if err != nil {
		return err
	}
	fixed := []string{"order", "operator", "decimals"}
	for _, name := range c.Diff(next) {
		if c.Seq > 0 && slices.Contains(fixed, name) {
			return Conflict.Errorf("setting_fixed", "%s cannot change once the contest has events; create another contest", name)
		}
	}
	c.Settings = next
	return nil
}

// A Commit is what one transaction did to a contest: all that a cache needs
// to follow it.
type Commit struct {
	From    Version
	Contest Contest // as committed
	Boards  []BoardChange
}

// A BoardChange lists the entries that left and joined one board. An entry
// that moved is in both lists.
type BoardChange struct {
	Board   Board
	Total   int64 // afterwards
	Removed []Entry
	Added   []Entry
}
