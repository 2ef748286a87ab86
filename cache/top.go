package cache

import (
	"context"
	"strconv"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

const (
	// lifetime is how long a contest stays cached after it is filled.
	lifetime = 10 * time.Minute
	// maxBoards bounds the cached boards of one contest, since a reader can
	// ask for any division.
	maxBoards = 1000
	// maxApplyEntries keeps a script short. For a larger commit it is cheaper
	// to fill again.
	maxApplyEntries = 4000
)

var (
	topScript   = script("top")
	fillScript  = script("fill")
	applyScript = script("apply")
)

// Top returns the head of a contest and, from the same moment, the cached
// entries of a board. The prefix is nil if the board is not cached.
func (c *Cache) Top(ctx context.Context, contestID string, b ranking.Board) (Head, *ranking.Prefix, error) {
	reply, err := c.run(ctx, topScript, contestID, b.String())
	if err != nil {
		return Head{}, nil, err
	}
	head, err := parseHead(contestID, reply)
	if err != nil || len(reply) == headFields {
		return head, nil, err
	}
	pairs := reply[headFields+1:]
	top := &ranking.Prefix{Of: integer(reply[headFields]), Entries: make([]ranking.Entry, len(pairs)/2)}
	for i := range top.Entries {
		top.Entries[i] = entryOf(pairs[2*i], pairs[2*i+1])
	}
	return head, top, nil
}

// Fill stores the top of a board, read from one snapshot with its contest
// after the ticket was taken. It does nothing if a write has come in between.
func (c *Cache) Fill(ctx context.Context, t Ticket, contest *ranking.Contest, b ranking.Board, top ranking.Prefix) error {
	settings, err := contestText(contest)
	if err != nil {
		return err
	}
	args := []string{
		t.lease, t.redisMS, versionText(contest.Version), settings, strconv.Itoa(contest.CacheSize),
		text(lifetime.Milliseconds()), text(maxBoards), b.String(), text(top.Of),
	}
	_, err = c.run(ctx, fillScript, contest.ID, appendPairs(args, top.Entries)...)
	return err
}

// Apply brings the cache up to a commit, or drops the contest if the cache is
// not at the version that the commit began from.
func (c *Cache) Apply(ctx context.Context, commit ranking.Commit) error {
	contest := &commit.Contest
	settings, err := contestText(contest)
	if err != nil {
		return err
	}
	args := []string{versionText(commit.From), versionText(contest.Version), settings, strconv.Itoa(contest.CacheSize)}
	entries := 0
	for _, change := range commit.Boards {
		if entries += len(change.Removed) + len(change.Added); entries > maxApplyEntries {
			return c.Drop(ctx, contest.ID)
		}
		args = append(args, change.Board.String(), text(change.Total), strconv.Itoa(len(change.Removed)), strconv.Itoa(len(change.Added)))
		args = appendPairs(appendPairs(args, change.Removed), change.Added)
	}
	_, err = c.run(ctx, applyScript, contest.ID, args...)
	return err
}

// appendPairs adds each entry's score and member. Redis lists equal scores by
// their members' bytes, so a tiebreak there is exact at any score, as a time
// folded into the float would not be.
func appendPairs(args []string, entries []ranking.Entry) []string {
	for _, e := range entries {
		args = append(args, text(e.Score), string(e.Tiebreak())+e.UserID)
	}
	return args
}

func entryOf(member, score string) ranking.Entry {
	// Redis prints a score as a float, perhaps with an exponent.
	value, _ := strconv.ParseFloat(score, 64)
	split := min(len(member), ranking.TiebreakBytes)
	return ranking.Entry{UserID: member[split:], Key: ranking.KeyOf(int64(value), []byte(member[:split]))}
}
