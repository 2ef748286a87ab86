package read

import (
	"context"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

const (
	// topLifetime is how long a top stays in the process. Its version keeps its
	// entries current, so this bounds only the age of the profiles in its pages.
	topLifetime = time.Second
	// maxTopBytes bounds all tops together, with their contests and pages. A top 50 takes about 20 KB.
	maxTopBytes = 32 << 20
	// maxPagesOfTop bounds how many windows of one top are kept as pages.
	maxPagesOfTop = 4
)

// A top is the first entries of one board, at one version of its contest.
type top struct {
	partition *ranking.Partition
	board     ranking.Board
	ranking.Prefix

	pages   sharedPages
	expires time.Time // set when it is kept
}

func (t *top) size() int { return t.partition.Size() + t.Size() + t.pages.size() }

// pick returns a selection's entries, or [ranking.ErrBeyondPrefix]. A selection that counts the unranked
// entries is beyond a top that ends before they begin, unless the board can have none.
func (t *top) pick(selection ranking.Selection) (ranking.Run, error) {
	runs, err := t.partition.Runs(&t.Prefix, selection.Lookups())
	if err != nil {
		return ranking.Run{}, err
	}
	return selection.Pick(runs)
}

func (r *Reader) pageOfTop(ctx context.Context, t *top, period string, selection ranking.Selection) (*Page, error) {
	if lookups, isPart := selection.(partialSelection); isPart {
		runs, err := t.partition.Runs(&t.Prefix, lookups)
		return &Page{Contest: t.partition, Board: t.board, Total: t.Of, answer: answer{runs: runs}}, err
	}
	hasGrown := false
	page, err := t.pages.get(selection, period, maxPagesOfTop, func() (*Page, error) {
		_, hasGrown = selection.(ranking.Window)
		run, err := t.pick(selection)
		if err != nil {
			return nil, err
		}
		byUser, err := r.profiles.ForTop(ctx, t.partition, UsersIn(&run))
		return newPage(t.partition, t.board, period, t.Of, run, byUser, details{}), err
	})
	if hasGrown {
		r.tops.weighAgain(t)
	}
	return page, err
}

// recentTops are the tops that this process has read in the last moment.
type recentTops struct{ limit.Cache[boardID, *top] }

type boardID struct {
	partitionID string
	board       ranking.Board
}

func newRecentTops() recentTops {
	return recentTops{otter.Must(&otter.Options[boardID, *top]{
		MaximumWeight: maxTopBytes,
		Weigher:       func(_ boardID, t *top) uint32 { return uint32(t.size()) },
		// To weigh a top again is a write, which must not lengthen its life.
		ExpiryCalculator: otter.ExpiryWritingFunc(func(e otter.Entry[boardID, *top]) time.Duration {
			return max(time.Until(e.Value.expires), time.Nanosecond)
		}),
	})}
}

// keep stores a top for topLifetime, unless it is of an empty division, period or task. A reader can make
// up any number of those, and they would push out the real tops.
func (tops recentTops) keep(t *top) {
	if t.Of > 0 || t.board == (ranking.Board{View: t.board.View}) {
		t.expires = time.Now().Add(topLifetime)
		tops.Set(boardID{t.partition.ID, t.board}, t)
	}
}

// weighAgain counts a page that has been added to a top, if that top is still kept.
func (tops recentTops) weighAgain(t *top) {
	tops.Compute(boardID{t.partition.ID, t.board}, func(kept *top, _ bool) (*top, otter.ComputeOp) {
		if kept != t {
			return nil, otter.CancelOp
		}
		return t, otter.WriteOp
	})
}

// recentTop returns this process's copy of a top if that has the version of p, and else nil.
func (r *Reader) recentTop(q Query, p *ranking.Partition) *top {
	if p == nil {
		return nil
	}
	if t := r.lastTop(q, p); t != nil && t.partition.Version == p.Version {
		return t
	}
	return nil
}

// lastTop returns this process's copy of a top at whichever version it has, or nil.
func (r *Reader) lastTop(q Query, p *ranking.Partition) *top {
	board, err := r.chooseBoard(q, p)
	if err != nil {
		return nil
	}
	t, _ := r.tops.GetIfPresent(boardID{p.ID, board})
	return t
}
