package service

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// A Row is an entry as it is shown.
type Row struct {
	ranking.Ranked
	Profile ranking.Profile
	Cells   map[string]ranking.Cell // by task, if asked for
}

// A Page is some rows of a board, all of one moment. It may be shared between
// requests, and must not be changed.
type Page struct {
	Contest *ranking.Contest
	Period  string // as the reply names it; empty unless the query named one
	Total   int64
	Rows    []Row
	More    bool // the board goes on after the last row

	once sync.Once
	body *Body
}

// A Body is a page as it is sent.
type Body struct {
	Bytes []byte
	ETag  string
	Gzip  func() []byte // compresses on the first call
}

// Body renders a page once, however many requests share it.
func (p *Page) Body(render func(*Page) *Body) *Body {
	p.once.Do(func() { p.body = render(p) })
	return p.body
}

// Read returns a selection from a board. The cached top answers if it reaches
// far enough, and otherwise one snapshot of the database does.
func (s *Service) Read(ctx context.Context, q BoardQuery, selection ranking.Selection) (*Page, error) {
	var page *Page
	t, err := s.top(ctx, q)
	if err == nil {
		page, err = s.readTop(ctx, q, t, selection)
	}
	if !errors.Is(err, errBypass) && !errors.Is(err, ranking.ErrBeyond) {
		return page, err
	}

	traceOf(ctx).Cache = Bypass
	// Without the cache, a crowd that wants one page still makes few queries.
	if window, ok := selection.(ranking.Window); ok && q.Source == "" {
		return s.bypasses.do(ctx, windowQuery{q, window}, func(ctx context.Context) (*Page, error) { return s.readStored(ctx, q, window) })
	}
	return s.readStored(ctx, q, selection)
}

type windowQuery struct {
	BoardQuery
	ranking.Window
}

func (s *Service) readStored(ctx context.Context, q BoardQuery, selection ranking.Selection) (page *Page, err error) {
	err = s.readBoard(ctx, q, readTimeout, func(st *repository.Standing) error {
		if page, err = newPage(st.Contest, q.periodName(st.Board), st, selection); err != nil || !q.Tasks {
			return err
		}
		return addCells(st, page.Rows)
	})
	if err != nil {
		return nil, err
	}
	return page, s.addProfiles(ctx, page.Rows)
}

// readTop keeps a window's page with its top, so that it is built and rendered
// once for each version.
func (s *Service) readTop(ctx context.Context, q BoardQuery, t *top, selection ranking.Selection) (*Page, error) {
	build := func() (*Page, error) {
		page, err := newPage(t.contest, q.periodName(t.board), &t.Prefix, selection)
		if err != nil {
			return nil, err
		}
		return page, s.addProfiles(ctx, page.Rows)
	}
	if window, ok := selection.(ranking.Window); ok {
		return t.keepPage(pageID{window, q.periodName(t.board)}, build)
	}
	return build()
}

// readBoard calls fn with a board of one moment, chosen by the settings of
// that moment.
func (s *Service) readBoard(ctx context.Context, q BoardQuery, timeout time.Duration, fn func(*repository.Standing) error) error {
	if q.Source == FromScan || q.Source == FromCount {
		timeout = slowTimeout
	}
	return s.read(ctx, q.ContestID, timeout, func(snapshot *repository.Snapshot) error {
		board, err := s.board(q, snapshot.Contest)
		if err != nil {
			return err
		}
		standing, err := snapshot.Standing(board)
		switch {
		case err != nil:
			return err
		case q.Source == FromScan:
			return fn(standing.WithoutIndex())
		case q.Source == FromCount:
			return fn(standing.WithoutRanges())
		}
		return fn(standing)
	})
}

func newPage(c *ranking.Contest, period string, st ranking.Standing, selection ranking.Selection) (*Page, error) {
	excerpt, err := selection.Read(st, c.Ties)
	if err != nil {
		return nil, err
	}
	page := &Page{Contest: c, Period: period, Total: excerpt.Total, Rows: make([]Row, len(excerpt.Entries)), More: excerpt.More}
	for i, e := range excerpt.Entries {
		page.Rows[i].Ranked = e
	}
	return page, nil
}

func userIDsOf(rows []Row) []string {
	userIDs := make([]string, len(rows))
	for i := range rows {
		userIDs[i] = rows[i].UserID
	}
	return userIDs
}

func addCells(st *repository.Standing, rows []Row) error {
	cells, err := st.Cells(userIDsOf(rows))
	for i := range rows {
		rows[i].Cells = cells[rows[i].UserID]
	}
	return err
}

// maxDivisionsListed is far more than a picker can show.
const maxDivisionsListed = 1000

// Divisions lists the divisions that have entries, as the reader may see them.
func (s *Service) Divisions(ctx context.Context, q BoardQuery) (divisions []string, err error) {
	err = s.readBoard(ctx, q, readTimeout, func(st *repository.Standing) error {
		divisions, err = st.Divisions(maxDivisionsListed)
		return err
	})
	return divisions, err
}
