package read

import (
	"slices"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

const (
	// maxPastBytes bounds the pasts, their standings and the past that is being built. It has
	// room for one of [ranking.MaxPastEvents] users with the longest ids, or two with short ones.
	maxPastBytes = 128 << 20
	// Standings are kept for a crowd that asks for the same time. Beside its newest, a past
	// keeps as many as fit in these limits.
	maxStandings     = 1000
	maxStandingBytes = 16 << 20
	// keptFor is how long an unused past is kept. It bounds how long an erased user stays in memory.
	// They are never served, since each read first compares the contest's version with the database's.
	keptFor = 30 * time.Second
)

type boardID struct {
	partitionID string
	board       ranking.Board
}

// A keptPast is a past with some of its standings, the newest first. A standing keeps its past
// alive, so they are weighed together and evicted together. It is shared, and never changed.
type keptPast struct {
	past      *ranking.Past
	standings []*ranking.PastStanding
}

func (k keptPast) size() int {
	size := k.past.Size()
	for _, st := range k.standings {
		size += st.Size()
	}
	return size
}

// A pastCache has the newest past of each board that was read lately. Anyone may read it,
// but only the work that has its turn may change it.
type pastCache struct {
	byBoard  limit.Cache[boardID, keptPast]
	maxBytes int
	reserved int
}

func newPastCache(maxBytes int) *pastCache {
	return &pastCache{maxBytes: maxBytes, byBoard: otter.Must(&otter.Options[boardID, keptPast]{
		MaximumWeight:    uint64(maxBytes),
		Weigher:          func(_ boardID, k keptPast) uint32 { return uint32(k.size()) },
		ExpiryCalculator: otter.ExpiryWriting[boardID, keptPast](keptFor),
	})}
}

// past returns the kept past of a board at whichever version it has, or nil.
func (c *pastCache) past(id boardID) *ranking.Past {
	kept, _ := c.byBoard.GetIfPresent(id)
	return kept.past
}

// standing returns the kept standing of exactly that version and time, or nil.
func (c *pastCache) standing(id boardID, version ranking.Version, at ranking.Instant) *ranking.PastStanding {
	kept, isKept := c.byBoard.GetIfPresent(id)
	if !isKept || kept.past.Partition.Version != version {
		return nil
	}
	for _, st := range kept.standings {
		if st.At() == at {
			return st
		}
	}
	return nil
}

// keep adds a standing of a past, which takes the place of any other past of its board.
func (c *pastCache) keep(past *ranking.Past, newest *ranking.PastStanding) {
	id := boardID{past.Partition.ID, past.Board}
	var older []*ranking.PastStanding
	if kept, _ := c.byBoard.GetIfPresent(id); kept.past == past {
		older = kept.standings
	}
	count, size := 0, 0
	for _, st := range older {
		size += st.Size()
		if size > maxStandingBytes || count == maxStandings {
			break
		}
		count++
	}
	c.byBoard.Set(id, keptPast{past, slices.Concat([]*ranking.PastStanding{newest}, older[:count])})
}

// reserve evicts pasts, if need be, to leave size bytes for one that is being built.
// Zero gives the room back. It goes in steps, since it is called after each user.
func (c *pastCache) reserve(size int) {
	const steps = 64
	if size == 0 && c.reserved > 0 || size > c.reserved+c.maxBytes/steps {
		c.reserved = size
		c.byBoard.SetMaximum(uint64(max(c.maxBytes-size, 1)))
	}
}
