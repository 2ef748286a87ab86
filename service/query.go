package service

import (
	"cmp"
	"context"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// A Source forces a read down one path, so that the paths can be compared.
// All of them give the same answer.
type Source string

// The sources. The zero Source is the same as FromCache, but works without Redis.
const (
	FromScan  Source = "scan"  // sort the board without the composite index
	FromIndex Source = "index" // the database, with the index
	FromMiss  Source = "miss"  // drop the cached board, then fill it
	FromZSet  Source = "zset"  // read the ZSet and render it, every time
	FromCache Source = "cache"

	FromCount  Source = "count"  // rank by a plain COUNT(*)
	FromRanges Source = "ranges" // rank by counted ranges
)

// A BoardQuery says which board to read, and how.
type BoardQuery struct {
	ContestID string
	ranking.Filter
	Trusted bool // the reader holds a key
	Tasks   bool // with each entry's cells
	Fresh   bool // compare the cache with the database first
	Source  Source
}

func (s *Service) board(q BoardQuery, c *ranking.Contest) (ranking.Board, error) {
	return c.Board(q.Filter, q.Trusted, s.now())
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

// periodName turns "week" into the week that it stood for, and leaves "all".
func (q BoardQuery) periodName(b ranking.Board) string { return cmp.Or(b.Period, q.Period) }
