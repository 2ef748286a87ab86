package read

import (
	"sync"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

const (
	// topLifetime is how long a top stays in the process. Its version keeps its
	// entries current, so this bounds only the age of the profiles in its pages.
	topLifetime = time.Second
	// maxTopEntries bounds the entries of all tops together.
	maxTopEntries = 20_000
	// maxPagesPerTop bounds how many windows of one top are kept as pages.
	maxPagesPerTop = 4
)

// A top is the first entries of one board, at one version of its contest.
type top struct {
	contest *ranking.Contest
	board   ranking.Board
	ranking.Prefix

	mu    sync.Mutex
	pages map[pageID]func() (*Page, error)
}

type pageID struct {
	ranking.Window
	period string
}

// sharePage builds the page of a window once for all who ask, so that it is also
// rendered once. Those who waited for a failure share it, and the next tries again.
func (t *top) sharePage(selection ranking.Selection, period string, build func() (*Page, error)) (*Page, error) {
	window, isWindow := selection.(ranking.Window)
	if !isWindow {
		return build()
	}
	id := pageID{window, period}
	t.mu.Lock()
	if t.pages == nil {
		t.pages = map[pageID]func() (*Page, error){}
	}
	once := t.pages[id]
	if once == nil {
		once = sync.OnceValues(build)
		if len(t.pages) < maxPagesPerTop {
			t.pages[id] = once
		}
	}
	t.mu.Unlock()
	page, err := once()
	if err != nil {
		t.mu.Lock()
		delete(t.pages, id)
		t.mu.Unlock()
	}
	return page, err
}

// recentTops are the tops that this process has read in the last moment.
type recentTops struct{ *otter.Cache[boardID, *top] }

type boardID struct {
	contestID string
	board     ranking.Board
}

func newRecentTops() recentTops {
	return recentTops{otter.Must(&otter.Options[boardID, *top]{
		MaximumWeight:    maxTopEntries,
		Weigher:          func(_ boardID, t *top) uint32 { return uint32(10 + len(t.Entries)) },
		ExpiryCalculator: otter.ExpiryWriting[boardID, *top](topLifetime),
	})}
}

// keep passes over an empty division or period. A reader can make up any number
// of those, and they would push out the real tops.
func (tops recentTops) keep(t *top) {
	if t.Of > 0 || t.board.Division == "" && t.board.Period == "" {
		tops.Set(boardID{t.contest.ID, t.board}, t)
	}
}

// recentTop returns this process's copy of a top if that has the version of c, and else nil.
func (r *Reader) recentTop(q Query, c *ranking.Contest) *top {
	if c == nil {
		return nil
	}
	board, err := r.chooseBoard(q, c)
	if err != nil {
		return nil
	}
	if t, ok := r.tops.GetIfPresent(boardID{c.ID, board}); ok && t.contest.Version == c.Version {
		return t
	}
	return nil
}
