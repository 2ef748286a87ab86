package chaos

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// partitionedHistory has A and B in partitions of their own. Both score again during a read of A's rank.
func partitionedHistory(t *testing.T) *Contest {
	c := &Contest{ID: "c", Partitions: 2}
	a, b := int64(c.partitionOf("A"))*seqsOfPartition, int64(c.partitionOf("B"))*seqsOfPartition
	require.NotEqual(t, a, b)
	c.Writes = []Write{
		{Sent: 10 * ms, Answered: 20 * ms, EventID: "e1", User: "A", Points: 5, Seq: a + 1, Score: 5},
		{Sent: 10 * ms, Answered: 20 * ms, EventID: "e2", User: "B", Points: 2, Seq: b + 1, Score: 2},
		{Sent: 40 * ms, Answered: 50 * ms, EventID: "e3", User: "A", Points: 4, Seq: a + 2, Score: 9},
		{Sent: 60 * ms, Answered: 70 * ms, EventID: "e4", User: "B", Points: 5, Seq: b + 2, Score: 7},
	}
	for _, w := range c.Writes {
		c.Log = append(c.Log, Event{w.Seq, "score", w.EventID, w.User, w.Points})
	}
	// The whole board never had A second, but A's partition before and B's after do.
	c.Reads = []Read{{Sent: 30 * ms, Answered: 80 * ms, Calm: true, User: "A", Alone: true, Total: 2, Entries: []Entry{{2, "A", 5}}}}
	return c
}

func TestAPartitionedHistoryMayMixOnlyTheMomentsOfItsRead(t *testing.T) {
	require.NoError(t, partitionedHistory(t).check())
	for name, alter := range map[string]func(*Contest){
		"a rank that no moments give":      func(c *Contest) { c.Reads[0].Entries[0].Score = 9 },
		"a score that was not yet sent":    func(c *Contest) { c.Reads[0].Answered = 55 * ms },
		"a score that had been replaced":   func(c *Contest) { c.Reads[0].Sent = 55 * ms },
		"a user who is missing":            func(c *Contest) { c.Reads[0].Total, c.Reads[0].Entries[0].Rank = 1, 1 },
		"a final board that has no seal":   func(c *Contest) { c.Reads[0].OfDay, c.Reads[0].Final = true, true },
		"a lost write":                     func(c *Contest) { c.Log = c.Log[:3] },
		"a user in the wrong partition":    func(c *Contest) { c.Writes[3].User, c.Log[3].UserID = "A", "A" },
		"a seal that missed the partition": func(c *Contest) { c.Seals, c.Log = 1, append(c.Log, Event{Seq: 3, Kind: "seal"}) },
	} {
		c := partitionedHistory(t)
		alter(c)
		require.Error(t, c.check(), name)
	}
}
