package service

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

const (
	// topLife is how long a top is kept in the process. Its version keeps the
	// standing current; this only bounds the age of the profiles in its pages.
	topLife = time.Second
	// maxTopEntries bounds the entries of all tops together.
	maxTopEntries = 20_000
	// maxPagesPerTop bounds how many windows of one top are kept rendered.
	maxPagesPerTop = 4
)

// A top is the cached prefix of one board at one version of its contest.
type top struct {
	contest *ranking.Contest
	board   ranking.Board
	ranking.Prefix

	mu    sync.Mutex
	pages map[pageID]func() (*Page, error)
}

// mayBeMadeUp reports an empty division or period. A reader can name any number
// of those, so keeping them would push real tops out of the process.
func (t *top) mayBeMadeUp() bool {
	return t.Of == 0 && (t.board.Division != "" || t.board.Period != "")
}

type pageID struct {
	ranking.Window
	period string
}

// keepPage builds a window's page once for all who ask. A failure is shared
// by those who waited for it, and then forgotten.
func (t *top) keepPage(w pageID, build func() (*Page, error)) (*Page, error) {
	t.mu.Lock()
	once := t.pages[w]
	if once == nil {
		if once = sync.OnceValues(build); t.pages == nil {
			t.pages = map[pageID]func() (*Page, error){}
		}
		if len(t.pages) < maxPagesPerTop {
			t.pages[w] = once
		}
	}
	t.mu.Unlock()
	page, err := once()
	if err != nil {
		t.mu.Lock()
		delete(t.pages, w)
		t.mu.Unlock()
	}
	return page, err
}

type boardID struct {
	contestID string
	board     ranking.Board
}

func newTops() *otter.Cache[boardID, *top] {
	return otter.Must(&otter.Options[boardID, *top]{
		MaximumWeight:    maxTopEntries,
		Weigher:          func(_ boardID, t *top) uint32 { return uint32(10 + len(t.Entries)) },
		ExpiryCalculator: otter.ExpiryWriting[boardID, *top](topLife),
	})
}

// errBypass says that the database must answer by itself.
var errBypass = errors.New("the cache cannot answer")

// top returns the current top of a board: from this process if Redis says that
// its version still stands, else from Redis, else from the database.
func (s *Service) top(ctx context.Context, q BoardQuery) (*top, error) {
	switch needsRedis := q.Source == FromMiss || q.Source == FromZSet || q.Source == FromCache; {
	case needsRedis && s.cache == nil:
		return nil, ranking.InvalidField("source", "%s needs Redis, and this server runs without", q.Source)
	case q.Tasks, !needsRedis && (s.cache == nil || q.Source != ""): // a ZSet has no cells
		return nil, errBypass
	case q.Source == FromMiss:
		s.dropCache(ctx, q.ContestID)
		head, err := s.checkedHead(ctx, q.ContestID, false)
		if err != nil {
			return nil, err
		}
		return s.fill(ctx, q, head.Ticket)
	}

	head, err := s.heads.do(ctx, headQuestion{q.ContestID, q.Fresh}, func(ctx context.Context) (cache.Head, error) {
		return s.checkedHead(ctx, q.ContestID, q.Fresh)
	})
	if err != nil {
		return nil, err
	}
	if q.Source == FromZSet {
		return s.load(ctx, q, head)
	}
	if t := s.keptTop(q, head.Contest); t != nil {
		traceOf(ctx).Cache = Hit
		return t, nil
	}
	t, err := s.loads.do(ctx, q, func(ctx context.Context) (*top, error) {
		t, err := s.load(ctx, q, head)
		if err == nil && !t.mayBeMadeUp() {
			s.tops.Set(boardID{q.ContestID, t.board}, t)
		}
		return t, err
	})
	// Redis may have failed over to older data since it gave the head.
	if err == nil && head.Contest != nil && t.contest.Version.Counter < head.Contest.Version.Counter {
		return nil, errBypass
	}
	return t, err
}

type headQuestion struct {
	contestID string
	fresh     bool
}

// checkedHead asks Redis for a contest's version, and compares that with the
// database if it is due. A head with no Contest calls for a fill.
func (s *Service) checkedHead(ctx context.Context, contestID string, fresh bool) (cache.Head, error) {
	start := time.Now()
	head, err := s.cache.Head(ctx, contestID)
	traceOf(ctx).redis(start)
	if s.cacheFailed(err) {
		return head, errBypass
	}
	if head.Contest == nil || head.Trusted && !fresh {
		return head, nil
	}
	if head.Contest, err = s.readContest(ctx, contestID); err != nil {
		return head, err
	}
	defer traceOf(ctx).redis(time.Now())
	confirmed, err := s.cache.Confirm(ctx, head.Contest, head.Ticket)
	if err == nil && !confirmed {
		head, err = s.cache.Head(ctx, contestID) // for a lease
		head.Contest = nil
	}
	if s.cacheFailed(err) {
		return head, errBypass
	}
	return head, nil
}

// keptTop returns this process's copy of a top, if it is of this very version.
func (s *Service) keptTop(q BoardQuery, c *ranking.Contest) *top {
	if c == nil {
		return nil
	}
	board, err := s.board(q, c)
	if err != nil {
		return nil
	}
	if t, ok := s.tops.GetIfPresent(boardID{c.ID, board}); ok && t.contest.Version == c.Version {
		return t
	}
	return nil
}

// load reads a top from its ZSet, and fills that if it is not there.
func (s *Service) load(ctx context.Context, q BoardQuery, head cache.Head) (*top, error) {
	if head.Contest == nil {
		return s.fill(ctx, q, head.Ticket)
	}
	board, err := s.board(q, head.Contest)
	if err != nil {
		return nil, err
	}
	start := time.Now()
	now, prefix, err := s.cache.Top(ctx, q.ContestID, board)
	traceOf(ctx).redis(start)
	if s.cacheFailed(err) {
		return nil, errBypass
	}
	if prefix == nil || !now.Trusted {
		return s.fill(ctx, q, now.Ticket)
	}
	if !s.stillChooses(q, now.Contest, board) {
		return nil, errBypass
	}
	traceOf(ctx).Cache = Hit
	return &top{contest: now.Contest, board: board, Prefix: *prefix}, nil
}

// stillChooses reports whether settings that were read after a board was chosen
// would choose it too.
func (s *Service) stillChooses(q BoardQuery, c *ranking.Contest, chosen ranking.Board) bool {
	board, err := s.board(q, c)
	return err == nil && board == chosen
}

// fill reads a top from the database and offers it to Redis. It is good for
// this request even if Redis turns it away.
func (s *Service) fill(ctx context.Context, q BoardQuery, ticket cache.Ticket) (*top, error) {
	t := &top{}
	err := s.readBoard(ctx, q, readTimeout, func(st *repository.Standing) (err error) {
		t.contest, t.board = st.Contest, st.Board
		t.Prefix, err = ranking.PrefixOf(st, s.cache.TopSize(st.Contest))
		return err
	})
	if err != nil {
		return nil, err
	}
	defer traceOf(ctx).redis(time.Now())
	s.cacheFailed(s.cache.Fill(ctx, ticket, t.contest, t.board, t.Prefix))
	if s.cache.Deep(t.contest) && !t.Whole() {
		s.deepenSoon(boardID{q.ContestID, t.board})
	}
	traceOf(ctx).Cache = Miss
	return t, nil
}
