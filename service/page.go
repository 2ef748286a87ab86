package service

import (
	"context"
	"errors"
	"sync"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// maxPagesPerTop bounds how many different windows of one top are kept rendered.
const maxPagesPerTop = 4

// A Row is an entry as it is shown.
type Row struct {
	ranking.Entry
	Rank    int64
	Profile ranking.Profile
}

// A Page is some rows of a board, all of one moment. It may be shared between
// requests, and must not be changed.
type Page struct {
	Contest *ranking.Contest
	Board   ranking.Board
	Total   int64
	Rows    []Row
	More    bool // the board goes on after the last row

	once sync.Once
	body *Body
}

// A Body is a page as it is sent.
type Body struct {
	JSON []byte
	ETag string
}

// Body renders a page once, however many requests share it.
func (p *Page) Body(render func(*Page) *Body) *Body {
	p.once.Do(func() { p.body = render(p) })
	return p.body
}

// Page returns consecutive entries of a board.
func (s *Service) Page(ctx context.Context, q PageQuery) (*Page, error) {
	t, err := s.top(ctx, q.BoardQuery)
	if err == nil {
		if slice, covered := t.Cut(q.Window); covered {
			return s.pageOfTop(ctx, t, q.Window, slice)
		}
	} else if !errors.Is(err, errBypass) {
		return nil, err
	}

	traceOf(ctx).Cache = Bypass
	var page *Page
	err = s.readBoard(ctx, q.BoardQuery, func(st *repository.Standing) (err error) {
		var slice ranking.Slice
		switch {
		case q.After != ranking.Key{}:
			slice, err = st.After(q.After, q.Limit)
		case q.Source == FromScan:
			slice, err = st.TopByScan(q.Limit)
		default:
			slice, err = st.Top(q.Limit)
		}
		page = newPage(st.Contest, st.Board, slice)
		return err
	})
	if err != nil {
		return nil, err
	}
	return page, s.addProfiles(ctx, page.Rows)
}

// pageOfTop keeps a page with its top, so that it is built and rendered once
// for each version.
func (s *Service) pageOfTop(ctx context.Context, t *top, w ranking.Window, slice ranking.Slice) (*Page, error) {
	t.mu.Lock()
	page := t.pages[w]
	t.mu.Unlock()
	if page != nil {
		return page, nil
	}
	page = newPage(t.contest, t.board, slice)
	if err := s.addProfiles(ctx, page.Rows); err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if first := t.pages[w]; first != nil {
		return first, nil
	}
	if t.pages == nil {
		t.pages = map[ranking.Window]*Page{}
	}
	if len(t.pages) < maxPagesPerTop {
		t.pages[w] = page
	}
	return page, nil
}

func newPage(c *ranking.Contest, b ranking.Board, slice ranking.Slice) *Page {
	page := &Page{Contest: c, Board: b, Total: slice.Total, Rows: make([]Row, len(slice.Entries)), More: slice.More()}
	for i, e := range slice.Entries {
		page.Rows[i] = Row{Entry: e, Rank: slice.Offset + int64(i) + 1}
	}
	return page
}
