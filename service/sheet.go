package service

import (
	"context"
	"sync"
	"time"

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

// A sheet is the spots that several readers asked for, all read at one moment.
// Most of a read's cost is its round trips, which they so share.
type sheet struct {
	contest *ranking.Contest
	board   ranking.Board
	total   int64
	runs    []*ranking.Run // nil where a cache does not reach
	cells   map[string]map[string]ranking.Cell

	named struct { // by the first of its readers
		once     sync.Once
		profiles map[string]ranking.Profile
		err      error
		trace    Trace
	}
}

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
	named := &sh.named
	named.once.Do(func() {
		named.err = errAbandoned
		named.profiles, named.err = s.profilesOf(WithTrace(ctx, &named.trace), q.ContestID, sh.userIDs())
	})
	traceOf(ctx).add(&named.trace)
	return sh, places, named.err
}

func (sh *sheet) page(q BoardQuery, selection ranking.Selection, places []int) (*Page, error) {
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
		sh := new(sheet)
		return sh, s.readBoard(ctx, q, readTimeout, func(st *repository.Standing) error {
			runs, err := st.Contest.Ties.Runs(st, spots)
			sh.contest, sh.board, sh.total = st.Contest, st.Board, st.Total()
			for i := range runs {
				sh.runs = append(sh.runs, &runs[i])
			}
			if err == nil && q.Tasks {
				sh.cells, err = st.Cells(sh.userIDs())
			}
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return sh.page(q, selection, places)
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
		if r.Runs == nil {
			s.deepenSoon(boardID{q.ContestID, board})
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
