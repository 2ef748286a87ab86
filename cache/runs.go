package cache

import (
	"context"
	"strconv"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

var runsScript = script("runs")

// A Reading is what a deep board held at one moment.
type Reading struct {
	Head
	Filling bool  // the board is there, but not yet at the head's version
	Total   int64 // entries on the whole board
	Cached  int64 // entries in the ZSet
	// Runs has one for each lookup, with nil for those that the board does not
	// reach. It is nil itself if the board is not cached.
	Runs []*ranking.Run
}

// Runs reads lookups of a deep board in one script. It is [ranking.Ties.Runs] for
// Redis, and its ranks are right only if the head has these ties.
func (c *Cache) Runs(
	ctx context.Context, partitionID string, b ranking.Board, ties ranking.Ties, lookups []ranking.Lookup,
) (Reading, error) {
	args := append(make([]string, 0, 2+4*len(lookups)), b.String(), strconv.Itoa(ties.UnsharedBytes()))
	for _, lookup := range lookups {
		switch {
		case lookup.UserID != "":
			args = append(args, "user", lookup.UserID)
		case lookup.After != ranking.Key{}:
			args = append(args, "after", floatOf(lookup.After)+" "+memberOf(ranking.Entry{Key: lookup.After}))
		default:
			args = append(args, "offset", text(lookup.Offset))
		}
		args = append(args, strconv.Itoa(lookup.Above), strconv.Itoa(lookup.Limit))
	}
	reply, err := c.run(ctx, runsScript, partitionID, args...)
	if err != nil {
		return Reading{}, err
	}
	var r Reading
	if r.Head, err = c.parseHead(partitionID, reply); err != nil || len(reply) <= headFields+1 {
		r.Filling = len(reply) > headFields
		return r, err
	}
	r.Total = integer(reply[headFields])
	r.Cached = integer(reply[headFields+1])
	reply = reply[headFields+2:]
	r.Runs = make([]*ranking.Run, len(lookups))
	for i := range lookups {
		length, position, beforeTie := integer(reply[0]), integer(reply[1]), integer(reply[2])
		reply = reply[3:]
		if length >= 0 {
			r.Runs[i] = new(ties.Run(entriesOf(reply[:2*length]), position, beforeTie, r.Total))
			reply = reply[2*length:]
			if lookups[i].IsCount() {
				r.Runs[i].Offset = position
			}
		}
	}
	return r, nil
}
