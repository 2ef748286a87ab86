package cache

import (
	"context"
	"strconv"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// maxApplyEntries keeps a script short. A larger commit counts as a missed one.
const maxApplyEntries = 2000

var (
	topScript   = script("top")
	fillScript  = script("write", "fill")
	applyScript = script("write", "apply")
)

// Top returns the head of a partition and, from the same moment, the first
// cached entries of a board. The prefix is nil if the board is not cached.
func (c *Cache) Top(ctx context.Context, partitionID string, b ranking.Board) (Head, *ranking.Prefix, error) {
	reply, err := c.run(ctx, topScript, partitionID, b.String(), strconv.Itoa(c.Depths.Top))
	if err != nil {
		return Head{}, nil, err
	}
	head, err := c.parseHead(partitionID, reply)
	if err != nil || len(reply) == headFields {
		return head, nil, err
	}
	head.Full = reply[headFields] == "full"
	if head.Full {
		return head, nil, nil
	}
	return head, &ranking.Prefix{Of: integer(reply[headFields]), Entries: entriesOf(reply[headFields+1:])}, nil
}

// Fill stores the top of a board, read from one snapshot with its partition
// after the ticket was taken. It does nothing if a write has come in between.
// If a deep board has more entries than this top, only the head is stored, and a [Backfill] does the rest.
func (c *Cache) Fill(ctx context.Context, t Ticket, p *ranking.Partition, b ranking.Board, top ranking.Prefix) error {
	args, err := c.headArgs(p)
	if err == nil {
		args = append(t.before(args), b.String(), text(top.Of))
		_, err = c.run(ctx, fillScript, p.ID, appendPairs(args, top.Entries)...)
	}
	return err
}

// Apply brings the cache up to a commit, or retires the partition if the cache is
// not at the version that the commit began from.
func (c *Cache) Apply(ctx context.Context, commit ranking.Commit) error {
	args, err := c.headArgs(&commit.Partition)
	if err != nil {
		return err
	}
	from := versionText(commit.From)
	entries := 0
	for _, change := range commit.Boards {
		entries += len(change.Removed) + len(change.Added)
	}
	if entries > maxApplyEntries {
		// No partition has the zero version, so the script treats this commit as a missed one.
		from = versionText(ranking.Version{})
		commit.Boards = nil
	}
	args = append(append(make([]string, 0, 16+2*min(entries, maxApplyEntries)), from), args...)
	for _, change := range commit.Boards {
		args = append(args, change.Board.String(), text(change.Total))
		args = append(args, strconv.Itoa(len(change.Removed)), strconv.Itoa(len(change.Added)))
		for _, e := range change.Removed {
			args = append(args, memberOf(e))
		}
		args = appendPairs(args, change.Added)
	}
	_, err = c.run(ctx, applyScript, commit.Partition.ID, args...)
	return err
}
