package cache

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

var (
	claimScript   = script("write", "claim")
	advanceScript = script("write", "advance")
)

// Progress is how far a deep board is filled, and the right to take its next step.
//
// Of each user whom its trail covers, the board has the current entry, unless that is below Lowest.
type Progress struct {
	Begun  bool // a step has been stored, so Trail is set
	Trail  ranking.Trail
	Whole  bool        // nobody stands below Lowest
	Cached int64       // entries in the ZSet
	Lowest ranking.Key // if Cached is not zero

	board ranking.Board
	claim string
}

// A StepKind says what a Step's entries are.
type StepKind string

// The kinds of step.
const (
	Extend   StepKind = "extend"   // those that come after Progress.Lowest
	Complete StepKind = "complete" // the same, to the end of the board
	Follow   StepKind = "follow"   // those of the users of some events
	Finish   StepKind = "finish"   // the same, to the end of the log
	Abandon  StepKind = "abandon"  // none: the board is to be dropped
)

// A Step is what one snapshot adds to a deep board.
type Step struct {
	Kind      StepKind
	Partition *ranking.Partition
	Total     int64
	Behind    int64           // events that are left to catch up with after this step
	UserIDs   []string        // whose cached entries the step replaces
	Entries   []ranking.Entry // of those users, where they have one
}

// cut splits the first n entries off an Extend or a Complete, whose UserIDs are
// in the order of its entries.
func (s Step) cut(n int) (first, rest Step) {
	first, rest = s, s
	first.Kind = Extend
	first.UserIDs = s.UserIDs[:n]
	first.Entries = s.Entries[:n]
	rest.UserIDs = s.UserIDs[n:]
	rest.Entries = s.Entries[n:]
	return first, rest
}

// Claim asks to fill a deep board. It returns nil if there is nothing to do, or
// if another instance is doing it. Unless begin is set, it resumes a board
// that Redis holds, and creates none.
func (c *Cache) Claim(ctx context.Context, partitionID string, b ranking.Board, begin bool) (*Progress, error) {
	claim := rand.Text()
	reply, err := c.run(ctx, claimScript, partitionID, b.String(), claim, strconv.FormatBool(begin))
	return parseProgress(reply, b, claim), err
}

// Advance stores a step, and returns the new progress. A Finish makes the board current if the head
// has the step's version, or if the ticket's lease still stands and lets the head take that version.
// The progress is nil once the board is current, and also if the claim is lost.
func (c *Cache) Advance(ctx context.Context, p *Progress, t Ticket, s Step) (_ *Progress, err error) {
	// Nearly all steps of a backfill are of these two kinds. They go in short pieces, because a script
	// that the kernel preempts on a busy core blocks Redis until it runs again.
	for (s.Kind == Extend || s.Kind == Complete) && len(s.Entries) > c.Depths.Piece {
		var piece Step
		piece, s = s.cut(c.Depths.Piece)
		if p, err = c.advance(ctx, p, t, piece); p == nil {
			return nil, err
		}
	}
	return c.advance(ctx, p, t, s)
}

func (c *Cache) advance(ctx context.Context, p *Progress, t Ticket, s Step) (*Progress, error) {
	args, err := c.headArgs(s.Partition)
	if err != nil {
		return nil, err
	}
	claim := rand.Text()
	trail := markText(s.Partition.Mark) + " " + text(s.Behind)
	args = append(t.before(args), p.board.String(), p.claim, claim, string(s.Kind), trail)
	args = append(args, text(s.Total), strconv.Itoa(len(s.UserIDs)))
	reply, err := c.run(ctx, advanceScript, s.Partition.ID, appendPairs(append(args, s.UserIDs...), s.Entries)...)
	return parseProgress(reply, p.board, claim), err
}

func parseProgress(reply []string, b ranking.Board, claim string) *Progress {
	if len(reply) == 0 {
		return nil
	}
	p := &Progress{Whole: reply[1] == "true", Cached: integer(reply[2]), board: b, claim: claim}
	_, err := fmt.Sscan(reply[0], &p.Trail.Seq, &p.Trail.Tip, &p.Trail.Amended, &p.Trail.Behind)
	p.Begun = err == nil
	if p.Cached > 0 {
		p.Lowest = entryOf(reply[3], reply[4]).Key
	}
	return p
}

func markText(m ranking.Mark) string { return text(m.Seq) + " " + text(m.Tip) + " " + text(m.Amended) }
