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
	Filling     bool // the board is there, but not yet at the head's version
	Total, Held int64
	// Runs has one for each lookup, with nil for those that the board does not
	// reach. It is nil itself if the board is not cached.
	Runs []*ranking.Run
}

// Runs reads lookups of a deep board in one script. It is [ranking.Ties.Runs] for
// Redis, and its ranks are right only if the head has these ties.
func (c *Cache) Runs(ctx context.Context, contestID string, b ranking.Board, ties ranking.Ties, lookups []ranking.Lookup) (Reading, error) {
	args := append(make([]string, 0, 2+4*len(lookups)), b.String(), strconv.Itoa(ties.SharedBytes()))
	for _, s := range lookups {
		switch {
		case s.UserID != "":
			args = append(args, "user", s.UserID)
		case s.After != ranking.Key{}:
			args = append(args, "after", string(s.After.Tiebreak())+text(s.After.Score))
		default:
			args = append(args, "offset", text(s.Offset))
		}
		args = append(args, strconv.Itoa(s.Above), strconv.Itoa(s.Limit))
	}
	reply, err := c.run(ctx, runsScript, contestID, args...)
	if err != nil {
		return Reading{}, err
	}
	var r Reading
	if r.Head, err = c.parseHead(contestID, reply); err != nil || len(reply) <= headFields+1 {
		r.Filling = len(reply) > headFields
		return r, err
	}
	r.Total, r.Held, reply = integer(reply[headFields]), integer(reply[headFields+1]), reply[headFields+2:]
	r.Runs = make([]*ranking.Run, len(lookups))
	for i := range lookups {
		length, position, beforeTie := integer(reply[0]), integer(reply[1]), integer(reply[2])
		if reply = reply[3:]; length >= 0 {
			r.Runs[i], reply = new(ties.Run(entriesOf(reply[:2*length]), position, beforeTie, r.Total)), reply[2*length:]
			if lookups[i].IsCount() {
				r.Runs[i].Offset = position
			}
		}
	}
	return r, nil
}
