package chaos

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const ms = time.Millisecond

// soundHistory has three writes in a row, and a read of the top half a second after them.
func soundHistory() *History {
	return &History{Seed: 7, Faults: []Fault{{Name: "flush Redis", Began: 5 * ms, Ended: 6 * ms}}, Contests: []*Contest{{
		ID: "c",
		Writes: []Write{
			{Sent: 10 * ms, Answered: 20 * ms, EventID: "e1", User: "A", Points: 5, Seq: 1, Score: 5},
			{Sent: 30 * ms, Answered: 40 * ms, EventID: "e2", User: "B", Points: 7, Seq: 2, Score: 7},
			{Sent: 50 * ms, Answered: 60 * ms, EventID: "e3", User: "A", Points: 2, Seq: 3, Score: 7},
		},
		Reads: []Read{{Sent: 500 * ms, Answered: 510 * ms, Total: 2, Entries: []Entry{{1, "B", 7}, {2, "A", 7}}}},
		Log:   []Event{{1, "score", "e1", "A", 5}, {2, "score", "e2", "B", 7}, {3, "score", "e3", "A", 2}},
	}}}
}

// missLastWrite makes the read show the board as it was before the third write.
func missLastWrite(c *Contest) *Read {
	c.Reads[0].Entries[1].Score = 5
	return &c.Reads[0]
}

// sealBeforeLastWrite puts a seal in the log, and makes the read one of the sealed day.
func sealBeforeLastWrite(c *Contest) *Read {
	c.Log = []Event{c.Log[0], c.Log[1], {Seq: 3, Kind: "seal"}, {4, "score", "e3", "A", 2}}
	c.Writes[2].Seq, c.Seals = 4, 1
	c.Reads[0].OfDay, c.Reads[0].Final, c.Reads[0].Fresh = true, true, true
	return missLastWrite(c)
}

// Each case alters soundHistory. An empty verdict means that it is still sound.
var cases = map[string]struct {
	alter   func(*Contest)
	verdict string
}{
	"nothing altered":                    {func(*Contest) {}, ""},
	"writes recorded out of order":       {func(c *Contest) { c.Writes[0], c.Writes[2] = c.Writes[2], c.Writes[0] }, ""},
	"a briefly stale read":               {func(c *Contest) { missLastWrite(c) }, ""},
	"a duplicate with a later score":     {func(c *Contest) { c.Writes[0].Duplicate, c.Writes[0].Score = true, 7 }, ""},
	"a lost write":                       {func(c *Contest) { c.Log = c.Log[:2] }, "3 writes were acknowledged, and the log has 2"},
	"an empty log":                       {func(c *Contest) { c.Log = []Event{} }, "the log has 0"},
	"a write that counted twice":         {func(c *Contest) { c.Log = append(c.Log, Event{4, "score", "e3", "A", 2}) }, "the log has 4"},
	"a gap in the log":                   {func(c *Contest) { c.Log[2].Seq, c.Writes[2].Seq = 4, 4 }, "event 3 is"},
	"an answer with the wrong seq":       {func(c *Contest) { c.Writes[2].Seq = 9 }, "event 3 is"},
	"an answer with the wrong score":     {func(c *Contest) { c.Writes[2].Score = 2 }, "of A are not shown to be linearizable"},
	"a stale fresh read":                 {func(c *Contest) { missLastWrite(c).Fresh = true }, "no seq from 3 to 3"},
	"a stale read before any fault":      {func(c *Contest) { missLastWrite(c).Calm = true }, "no seq from 3 to 3"},
	"a read of a write not yet sent":     {func(c *Contest) { c.Reads[0].Sent, c.Reads[0].Answered = 41*ms, 45*ms }, "no seq from 0 to 2"},
	"a read with the wrong total":        {func(c *Contest) { c.Reads[0].Total = 3 }, "this read shows"},
	"a tie in the wrong order":           {func(c *Contest) { c.Reads[0].Entries = []Entry{{1, "A", 7}, {2, "B", 7}} }, "this read shows"},
	"a run that never got to its logs":   {func(c *Contest) { c.Log = nil }, "nothing can be checked"},
	"a final board without a late score": {func(c *Contest) { sealBeforeLastWrite(c) }, ""},
	"a final board with a late score":    {func(c *Contest) { sealBeforeLastWrite(c).Entries[1].Score = 7 }, "this read shows"},
	"a sealed board that is not final":   {func(c *Contest) { sealBeforeLastWrite(c).Final = false }, "this read shows"},
	"a final board with no seal":         {func(c *Contest) { c.Reads[0].OfDay, c.Reads[0].Final = true, true }, "this read shows"},
	"a lost seal":                        {func(c *Contest) { c.Seals = 1 }, "1 seals were acknowledged"},
	"a read that is over a second old": {func(c *Contest) {
		r := missLastWrite(c)
		r.Sent, r.Answered = 1100*ms, 1110*ms
	}, "no seq from 3 to 3"},
	"a fresh read that goes back in time": {func(c *Contest) {
		// The third write is under way, so either read alone would be right.
		c.Writes[2].Answered = 900 * ms
		c.Reads[0].Fresh = true
		c.Reads = append(c.Reads, Read{Sent: 600 * ms, Answered: 610 * ms, Fresh: true, Total: 2, Entries: []Entry{{1, "B", 7}, {2, "A", 5}}})
	}, "of A are not shown to be linearizable"},
}

func TestTheChecksTellSoundHistoriesFromBrokenOnes(t *testing.T) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			h := soundHistory()
			c.alter(h.Contests[0])
			if c.verdict == "" {
				require.NoError(t, h.Check())
			} else {
				require.ErrorContains(t, h.Check(), c.verdict)
			}
		})
	}
}
