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
// The board mixes entries that were read at several moments, none later than
// Mark. It is right about every user with no event after Mark.Seq − Behind:
// they are held as they stand, unless they stand below Lowest.
type Progress struct {
	Begun  bool
	Mark   ranking.Mark
	Behind int64
	Whole  bool // nobody stands below Lowest
	Held   int64
	Lowest ranking.Key // if Held is not zero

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
	Behind    int64    // afterwards, counted from the contest's mark
	UserIDs   []string // whose entries, if they have any, are among these:
	Entries   []ranking.Entry
}

// cut splits the first n entries off an Extend or a Complete, whose UserIDs are
// in the order of its entries.
func (s Step) cut(n int) (first, rest Step) {
	first, rest = s, s
	first.Kind, first.UserIDs, first.Entries = Extend, s.UserIDs[:n], s.Entries[:n]
	rest.UserIDs, rest.Entries = s.UserIDs[n:], s.Entries[n:]
	return first, rest
}

// Claim asks to fill a deep board. It returns nil if there is nothing to do, or
// if another instance is doing it. Unless begin is set, it resumes a board
// that Redis holds, and creates none.
func (c *Cache) Claim(ctx context.Context, contestID string, b ranking.Board, begin bool) (*Progress, error) {
	claim := rand.Text()
	reply, err := c.run(ctx, claimScript, contestID, b.String(), claim, strconv.FormatBool(begin))
	return parseProgress(reply, b, claim), err
}

// Advance stores a step. A Finish makes the board current if the head has the
// step's version, or takes it by the ticket. Then, and if the claim is lost,
// Advance returns nil.
func (c *Cache) Advance(ctx context.Context, p *Progress, t Ticket, s Step) (_ *Progress, err error) {
	// A backfill is nearly all such steps. They go in short pieces, because a script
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
	claim, trail := rand.Text(), markText(s.Partition.Mark)+" "+text(s.Behind)
	args = append(t.before(args), p.board.String(), p.claim, claim, string(s.Kind), trail, text(s.Total), strconv.Itoa(len(s.UserIDs)))
	reply, err := c.run(ctx, advanceScript, s.Partition.ID, appendPairs(append(args, s.UserIDs...), s.Entries)...)
	return parseProgress(reply, p.board, claim), err
}

func parseProgress(reply []string, b ranking.Board, claim string) *Progress {
	if len(reply) == 0 {
		return nil
	}
	p := &Progress{Whole: reply[1] == "true", Held: integer(reply[2]), board: b, claim: claim}
	_, err := fmt.Sscan(reply[0], &p.Mark.Seq, &p.Mark.Tip, &p.Mark.Amended, &p.Behind)
	if p.Begun = err == nil; p.Held > 0 {
		p.Lowest = entryOf(reply[3], reply[4]).Key
	}
	return p
}

func markText(m ranking.Mark) string { return text(m.Seq) + " " + text(m.Tip) + " " + text(m.Amended) }
