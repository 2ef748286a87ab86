package service

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/leaderboard-dev/leaderboard/internal/budget"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// Readers of one board share a sheet until it has so many spots or rows. A spot
// costs the database ten times what it costs Redis, and sheets that overflow run
// side by side, so there small ones keep several connections busy.
const (
	maxStoredSpots = 12
	maxDeepSpots   = 100
	maxSheetRows   = 2000
)

// maxOrdinaryCells take about half a megabyte. A read of more can take fifty times
// that, and long, so few of those run at once, and the rest wait with nothing built.
const maxOrdinaryCells = 3000

func newLargeReads() budget.Split[*gate] {
	w := widths{contest: 1, all: 2}
	return budget.Split[*gate]{Public: newGate(w), Keyed: newGate(w)}
}

// A sheet is the spots that several readers asked for, all read at one moment.
// Most of a read's cost is its round trips, which they so share.
type sheet struct {
	contest *ranking.Contest
	board   ranking.Board
	total   int64
	runs    []*ranking.Run // nil where a cache does not reach
	cells   cellsByUser

	named struct { // by the first of its readers
		once     sync.Once
		profiles map[string]ranking.Profile
		err      error
		trace    Trace
	}

	mu    sync.Mutex
	pages map[ranking.Window]*Page // so that readers of one window share its page and its body
}

type cellsByUser = map[string]map[string]ranking.Cell

type sheets struct {
	relay[BoardQuery, ranking.Spot, *sheet]
	maxSpots float64
}

type sheetReader func(context.Context, []ranking.Spot) (*sheet, error)

// share returns a sheet that begins after this call, and the places of a
// selection's spots on it.
func (s *Service) share(ctx context.Context, r *sheets, q BoardQuery, selection ranking.Selection, read sheetReader) (*sheet, []int, error) {
	spots, load := selection.Spots(), 0.0
	for _, spot := range spots {
		load += max(1/r.maxSpots, float64(spot.Above+spot.Limit)/maxSheetRows)
	}
	if q.Tasks {
		load = 1 // or one reader's cells could take another's past their limit
	}
	sh, places, err := r.ask(ctx, q, spots, load, read)
	if err != nil {
		return nil, nil, err
	}
	// Outside the relay, so that the next sheet is read meanwhile.
	s.addProfiles(ctx, q, sh)
	traceOf(ctx).add(&sh.named.trace)
	return sh, places, sh.named.err
}

func (s *Service) addProfiles(ctx context.Context, q BoardQuery, sh *sheet) {
	named := &sh.named
	named.once.Do(func() {
		named.err = errAbandoned
		named.profiles, named.err = s.profilesOf(WithTrace(ctx, &named.trace), s.lookups, q.ContestID, sh.userIDs())
	})
}

func (sh *sheet) page(q BoardQuery, selection ranking.Selection, places []int) (*Page, error) {
	window, ok := selection.(ranking.Window)
	if !ok {
		return sh.buildPage(q, selection, places)
	}
	sh.mu.Lock()
	defer sh.mu.Unlock()
	if page := sh.pages[window]; page != nil {
		return page, nil
	}
	if sh.pages == nil {
		sh.pages = map[ranking.Window]*Page{}
	}
	page, err := sh.buildPage(q, selection, places)
	sh.pages[window] = page
	return page, err
}

func (sh *sheet) buildPage(q BoardQuery, selection ranking.Selection, places []int) (*Page, error) {
	runs := make([]ranking.Run, len(places))
	for i, place := range places {
		if sh.runs[place] == nil {
			return nil, ranking.ErrBeyond
		}
		runs[i] = *sh.runs[place]
	}
	run, err := selection.Pick(runs)
	if err != nil {
		return nil, err
	}
	page := newPage(sh.contest, q.periodName(sh.board), sh.total, run)
	page.decorate(sh.named.profiles, sh.cells)
	return page, nil
}

func (sh *sheet) userIDs() (ids []string) {
	for _, run := range sh.runs {
		for i := 0; run != nil && i < len(run.Entries); i++ {
			ids = append(ids, run.Entries[i].UserID)
		}
	}
	return ids
}

// readStored reads a selection from one snapshot of the database.
func (s *Service) readStored(ctx context.Context, q BoardQuery, selection ranking.Selection) (*Page, error) {
	r := &s.storedSheets
	if q.Source != "" { // a path that is being measured shares nothing
		r = &sheets{maxSpots: maxStoredSpots}
	}
	traceOf(ctx).Cache = Bypass
	sh, places, err := s.share(ctx, r, q, selection, func(ctx context.Context, spots []ranking.Spot) (*sheet, error) {
		sh, err := s.readSheet(ctx, q, spots, func(st *repository.Standing, userIDs []string) (cellsByUser, error) {
			return st.CellsUpTo(userIDs, maxOrdinaryCells)
		})
		if errors.Is(err, repository.ErrTooManyCells) {
			return s.readLargeSheet(ctx, q, spots)
		}
		return sh, err
	})
	if err != nil {
		return nil, err
	}
	return sh.page(q, selection, places)
}

func (s *Service) readSheet(
	ctx context.Context, q BoardQuery, spots []ranking.Spot, readCells func(*repository.Standing, []string) (cellsByUser, error),
) (*sheet, error) {
	sh := new(sheet)
	return sh, s.readBoard(ctx, q, readTimeout, func(st *repository.Standing) error {
		runs, err := st.Contest.Ties.Runs(st, spots)
		sh.contest, sh.board, sh.total = st.Contest, st.Board, st.Total()
		for i := range runs {
			sh.runs = append(sh.runs, &runs[i])
		}
		if err == nil && q.Tasks {
			sh.cells, err = readCells(st, sh.userIDs())
		}
		return err
	})
}

// readLargeSheet keeps its turn until it has the profiles too, so that large sheets
// cannot pile up while they wait for those.
func (s *Service) readLargeSheet(ctx context.Context, q BoardQuery, spots []ranking.Spot) (*sheet, error) {
	leave, err := s.largeReads.For(q.Trusted).enter(q.ContestID, readTimeout)
	if err != nil {
		return nil, err
	}
	defer leave()
	sh, err := s.readSheet(ctx, q, spots, (*repository.Standing).Cells)
	if err == nil {
		s.addProfiles(ctx, q, sh)
	}
	return sh, err
}

// readDeep reads a selection from a deep ZSet. known is the contest as it was
// a moment ago, and the answer is no older.
func (s *Service) readDeep(ctx context.Context, q BoardQuery, known *ranking.Contest, selection ranking.Selection) (*Page, error) {
	sh, places, err := s.share(ctx, &s.deepSheets, q, selection, func(ctx context.Context, spots []ranking.Spot) (*sheet, error) {
		board, err := s.board(q, known)
		if err != nil {
			return nil, errBypass
		}
		start := time.Now()
		r, err := s.cache.Runs(ctx, q.ContestID, board, known.Ties, spots)
		if traceOf(ctx).redis(start); s.cacheFailed(err) {
			return nil, errBypass
		}
		// A board that is missing is left to Service.fill, which knows whether it has
		// entries. Otherwise made-up divisions could take every place for a fill.
		if r.Filling {
			s.deepenSoon(boardID{q.ContestID, board})
		}
		if r.Runs == nil {
			return nil, errBypass
		}
		if !r.Trusted || !s.stillChooses(q, r.Contest, board) || r.Contest.Ties != known.Ties {
			return nil, errBypass
		}
		traceOf(ctx).Cache = Hit
		return &sheet{contest: r.Contest, board: board, total: r.Total, runs: r.Runs}, nil
	})
	if err != nil {
		return nil, err
	}
	if sh.contest.Version.Counter < known.Version.Counter {
		return nil, errBypass // Redis has failed over to older data
	}
	return sh.page(q, selection, places)
}
