package service

import (
	"context"
	"errors"
	"sync"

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

	size int
	once sync.Once
	body *Body
}

func newPage(c *ranking.Contest, period string, total int64, run ranking.Run) *Page {
	page := &Page{Contest: c, Period: period, Total: total, Rows: make([]Row, len(run.Entries)), More: run.More}
	for i, e := range run.Entries {
		page.Rows[i].Ranked = e
	}
	return page
}

func (p *Page) userIDs() []string {
	userIDs := make([]string, len(p.Rows))
	for i := range p.Rows {
		userIDs[i] = p.Rows[i].UserID
	}
	return userIDs
}

func (p *Page) decorate(profiles map[string]ranking.Profile, cells map[string]map[string]ranking.Cell) {
	for i := range p.Rows {
		row := &p.Rows[i]
		row.Profile, row.Cells = profiles[row.UserID], cells[row.UserID]
		p.size += row.size()
	}
}

// Size estimates the bytes of memory that the page and its body take together.
func (p *Page) Size() int { return p.size }

// size counts text twice, since it is copied into the body.
func (r *Row) size() int {
	const rowBytes, cellBytes = 256, 140
	size := rowBytes + 2*(len(r.UserID)+len(r.Profile.Nickname)+len(r.Profile.AvatarURL))
	for task := range r.Cells {
		size += cellBytes + 2*len(task)
	}
	return size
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
// far enough, else the rest of a deep cache, and else the database.
func (s *Service) Read(ctx context.Context, q BoardQuery, selection ranking.Selection) (*Page, error) {
	page, err := s.readCached(ctx, q, selection)
	if errors.Is(err, errBypass) || errors.Is(err, ranking.ErrBeyond) {
		return s.readStored(ctx, q, selection)
	}
	return page, err
}

func (s *Service) readCached(ctx context.Context, q BoardQuery, selection ranking.Selection) (*Page, error) {
	// A deep cache gives its version with its answer, so a rank need not ask for
	// that first. A window does, as its page may be ready in the top.
	if _, window := selection.(ranking.Window); !window && !q.Fresh && !q.Tasks && q.Source == "" {
		if known, deep := s.deepContests.GetIfPresent(q.ContestID); deep {
			if page, err := s.readDeep(ctx, q, known, selection); !errors.Is(err, errBypass) {
				return page, err
			}
			s.deepContests.Invalidate(q.ContestID)
		}
	}
	t, err := s.top(ctx, q)
	if err != nil {
		return nil, err
	}
	page, err := s.readTop(ctx, q, t, selection)
	if !errors.Is(err, ranking.ErrBeyond) || !s.cache.Deep(t.contest) {
		return page, err
	}
	if page, err = s.readDeep(ctx, q, t.contest, selection); err == nil {
		s.deepContests.Set(q.ContestID, page.Contest)
	}
	return page, err
}

// readTop keeps a window's page with its top, so that it is built and rendered
// once for each version.
func (s *Service) readTop(ctx context.Context, q BoardQuery, t *top, selection ranking.Selection) (*Page, error) {
	build := func() (*Page, error) {
		run, err := t.contest.Ties.Select(&t.Prefix, selection)
		if err != nil {
			return nil, err
		}
		page := newPage(t.contest, q.periodName(t.board), t.Of, run)
		profiles, err := s.profilesOf(ctx, s.topProfiles, q.ContestID, page.userIDs())
		page.decorate(profiles, nil)
		return page, err
	}
	if window, ok := selection.(ranking.Window); ok {
		return t.keepPage(pageID{window, q.periodName(t.board)}, build)
	}
	return build()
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
