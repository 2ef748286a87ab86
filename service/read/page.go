package read

import (
	"sync"
	"sync/atomic"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/profiles"
)

// A Row is an entry as it is shown.
type Row struct {
	ranking.Ranked
	Profile ranking.Profile
	Cells   map[string]ranking.Cell // by task, if asked for

	Metadata ranking.Metadata // of the score that set the entry's time, if asked for
	// Totals of the declared tasks come with Cells, and say who solved each first. Rows share them.
	Totals map[string]ranking.TaskTotal
}

// A Page is some rows of a board, all of one moment. It may be shared between
// requests, and must not be changed.
type Page struct {
	Contest *ranking.Partition
	Period  string // as the reply names it; empty unless the query named one
	Total   int64
	Rows    []Row
	More    bool // the board goes on after the last row
	Board   ranking.Board
	Offset  int64 // of the first row, if the rows are consecutive and several were asked for

	Unranked int64 // of the Total, if the selection counts them

	answer     answer // in place of Rows, if the selection was partial
	size       int
	renderOnce sync.Once
	rendered   any // Only the caller of RenderOnce knows its type.
}

type cellsByUser = map[string]map[string]ranking.Cell

// details are what a query may ask for beside the entries.
type details struct {
	cells    cellsByUser
	totals   map[string]ranking.TaskTotal
	metadata map[int64]ranking.Metadata // by the seq of an entry
}

func newPage(
	p *ranking.Partition, b ranking.Board, period string, total int64, run ranking.Run, byUser profiles.ByUser,
	d details,
) *Page {
	page := &Page{
		Contest:  p,
		Board:    b,
		Period:   period,
		Total:    total,
		Rows:     make([]Row, len(run.Entries)),
		More:     run.More,
		Offset:   run.Offset,
		Unranked: run.Unranked,
	}
	for i, e := range run.Entries {
		page.Rows[i] = Row{
			Ranked:   e,
			Profile:  byUser[e.UserID],
			Cells:    d.cells[e.UserID],
			Metadata: d.metadata[e.Seq],
			Totals:   d.totals,
		}
		page.size += page.Rows[i].size()
	}
	const totalBytes = 128
	page.size += totalBytes * len(d.totals)
	return page
}

// UsersIn lists the users of some runs, of which any may be nil.
func UsersIn(runs ...*ranking.Run) (ids []string) {
	for _, run := range runs {
		for i := 0; run != nil && i < len(run.Entries); i++ {
			ids = append(ids, run.Entries[i].UserID)
		}
	}
	return ids
}

// EntriesIn lists the entries of some runs.
func EntriesIn(runs ...ranking.Run) (entries []ranking.Entry) {
	for _, run := range runs {
		for _, e := range run.Entries {
			entries = append(entries, e.Entry)
		}
	}
	return entries
}

// Size estimates the bytes of memory that the page and its rendering take together.
func (p *Page) Size() int { return p.size }

// size counts text twice, since the rendering has a copy of it.
func (r *Row) size() int {
	const rowBytes, cellBytes, sumBytes = 280, 156, 96
	size := rowBytes + 2*(len(r.UserID)+len(r.Profile.Nickname)+len(r.Profile.AvatarURL)+len(r.Metadata))
	size += sumBytes * min(len(r.Tiebreaks), ranking.MaxTiebreaks)
	for task, cell := range r.Cells {
		size += cellBytes + 2*len(task) + 3*len(cell.Values)
	}
	return size
}

// RenderOnce returns render(p), and keeps it for the other requests that share
// the page. A page keeps one rendering, so one of another type is made anew each time.
func RenderOnce[T any](p *Page, render func(*Page) T) T {
	p.renderOnce.Do(func() { p.rendered = render(p) })
	if rendered, ok := p.rendered.(T); ok {
		return rendered
	}
	return render(p)
}

// sharedPages are the pages that were made of one top or batch. The zero value has none.
type sharedPages struct {
	mu    sync.Mutex
	byID  map[pageID]func() (*Page, error)
	bytes atomic.Int64 // of the pages in byID
}

func (s *sharedPages) size() int { return int(s.bytes.Load()) }

type pageID struct {
	ranking.Window
	period string
}

// get builds the page of a window once for all its readers, so that it is also rendered once. If the build
// fails, those who waited share the error, and the next reader tries again. Once limit pages are kept, any
// other page is built anew for each reader.
func (s *sharedPages) get(
	selection ranking.Selection, period string, limit int, build func() (*Page, error),
) (*Page, error) {
	window, isWindow := selection.(ranking.Window)
	if !isWindow {
		return build()
	}
	id := pageID{window, period}
	s.mu.Lock()
	if s.byID == nil {
		s.byID = map[pageID]func() (*Page, error){}
	}
	once := s.byID[id]
	if once == nil {
		isKept := len(s.byID) < limit
		once = sync.OnceValues(func() (*Page, error) {
			page, err := build()
			if isKept && err == nil {
				s.bytes.Add(int64(page.Size()))
			}
			return page, err
		})
		if isKept {
			s.byID[id] = once
		}
	}
	s.mu.Unlock()

	page, err := once()
	if err != nil {
		s.mu.Lock()
		delete(s.byID, id)
		s.mu.Unlock()
	}
	return page, err
}
