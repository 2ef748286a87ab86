package read

import (
	"context"
	"errors"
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
	id      topID     // set when it is kept
	expires time.Time // likewise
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

// lacks reports whether a selection reaches below the top. One that begins at the first entry is
// not examined, since the top may have its page ready.
func (t *top) lacks(selection ranking.Selection) bool {
	lookups := selection.Lookups()
	if partialSelection(lookups).isOfTop() {
		return false
	}
	_, err := t.partition.Runs(&t.Prefix, lookups)
	return errors.Is(err, ranking.ErrBeyondPrefix)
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
type recentTops struct{ limit.Cache[topID, *top] }

// A topID names a board as a reader does. Which board that means depends on the contest's
// settings, which a reader does not have yet.
type topID struct {
	partitionID string
	ranking.Filter
}

func newRecentTops() recentTops {
	return recentTops{otter.Must(&otter.Options[topID, *top]{
		MaximumWeight: maxTopBytes,
		Weigher:       func(_ topID, t *top) uint32 { return uint32(t.size()) },
		// To weigh a top again is a write, which must not lengthen its life.
		ExpiryCalculator: otter.ExpiryWritingFunc(func(e otter.Entry[topID, *top]) time.Duration {
			return max(time.Until(e.Value.expires), time.Nanosecond)
		}),
	})}
}

// keep stores a top for topLifetime, unless it is of an empty division, period or task. A reader can make
// up any number of those, and they would push out the real tops.
func (tops recentTops) keep(q Query, t *top) {
	if t.Of > 0 || t.board == (ranking.Board{View: t.board.View}) {
		t.id, t.expires = topID{q.ContestID, q.Filter}, time.Now().Add(topLifetime)
		tops.Set(t.id, t)
	}
}

// weighAgain counts a page that has been added to a top, if that top is still kept.
func (tops recentTops) weighAgain(t *top) {
	tops.Compute(t.id, func(kept *top, _ bool) (*top, otter.ComputeOp) {
		if kept != t {
			return nil, otter.CancelOp
		}
		return t, otter.WriteOp
	})
}

// last returns the top that was last read for a query, at whichever version it has, or nil.
func (tops recentTops) last(q Query) *top {
	t, _ := tops.GetIfPresent(topID{q.ContestID, q.Filter})
	return t
}

// recentTop returns this process's copy of a top if that has the version of p, and else nil.
func (r *Reader) recentTop(q Query, p *ranking.Partition) *top {
	if t := r.tops.last(q); t != nil && p != nil && t.partition.Version == p.Version && r.stillChooses(q, p, t.board) {
		return t
	}
	return nil
}
