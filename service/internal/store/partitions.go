package store

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/errgroup"

	"github.com/leaderboard-dev/leaderboard/internal/memo"
	"github.com/leaderboard-dev/leaderboard/internal/panics"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/internal/trace"
)

const (
	// ReadWidth is how many snapshots one contest may have at once.
	ReadWidth = 7
	// maxPartitioned is how many contests' counts of partitions an instance remembers.
	maxPartitioned = 100_000
)

func newPartitioned() memo.Cache[string, ranking.Partitions] {
	return otter.Must(&otter.Options[string, ranking.Partitions]{MaximumSize: maxPartitioned})
}

// Route calls fn with the partitions that a contest had when this instance last looked, or
// with one if it never has. That guess costs no round trip. fn must pass each partition that
// it reaches to [CheckRoute], and if the guess was wrong it is called again with the true count.
func (s *Store) Route(ctx context.Context, contestID string, fn func(ranking.Partitions) error) error {
	guess, _ := s.partitioned.GetIfPresent(contestID)
	err := fn(guess)
	mayBeWrong := errors.Is(err, ranking.ErrChanging) || guess.Several() && ranking.IsNoContest(err)
	if !mayBeWrong {
		return err
	}
	c, lookupErr := s.Contest(ctx, contestID)
	switch {
	case ranking.IsNoContest(lookupErr), lookupErr == nil && !c.Partitions.Several():
		s.partitioned.Invalidate(contestID)
	case lookupErr == nil:
		s.partitioned.Set(contestID, c.Partitions)
	}
	if lookupErr != nil {
		return lookupErr
	}
	if c.Partitions != guess {
		err = fn(c.Partitions)
	}
	if ranking.IsNoContest(err) { // The first partition exists, and another does not yet.
		return ranking.ErrChanging
	}
	return err
}

// CheckRoute refuses a partition whose contest has not the count that [Store.Route] gave.
func CheckRoute(c *ranking.Contest, n ranking.Partitions) error {
	if c.Partitions != n {
		return ranking.ErrChanging
	}
	return nil
}

// ReadPartition is [Store.Read] for the function given to [Store.Route].
func (s *Store) ReadPartition(ctx context.Context, contestID string, n ranking.Partitions, partition int, fn func(*repository.Snapshot) error) error {
	return s.Read(ctx, ranking.PartitionID(contestID, partition), ReadTimeout, func(snapshot *repository.Snapshot) error {
		if err := CheckRoute(snapshot.Contest, n); err != nil {
			return err
		}
		return fn(snapshot)
	})
}

// ListAll returns what each of a contest's partitions lists, in the order of the partitions.
// Like [Store.ReadPartition], it is for the function given to [Store.Route].
func ListAll[T any](ctx context.Context, s *Store, contestID string, n ranking.Partitions, list func(*repository.Snapshot) ([]T, error)) ([]T, error) {
	lists := make([][]T, n.Count())
	err := SideBySide(ctx, n.Count(), ReadWidth, func(ctx context.Context, p int) error {
		return s.ReadPartition(ctx, contestID, n, p, func(snapshot *repository.Snapshot) (err error) {
			lists[p], err = list(snapshot)
			return err
		})
	})
	return slices.Concat(lists...), err
}

// SideBySide calls fn for each of 0 to count − 1, with up to width calls at once. It waits
// for all, and returns the error of the lowest that failed.
func SideBySide(ctx context.Context, count, width int, fn func(ctx context.Context, i int) error) error {
	if count == 1 {
		return fn(ctx, 0)
	}
	costs, errs := make([]trace.Trace, count), make([]error, count)
	var group errgroup.Group
	group.SetLimit(width)
	for i := range count {
		group.Go(func() error {
			errs[i] = panics.Catch(func() error { return fn(trace.With(ctx, &costs[i]), i) })
			return nil
		})
	}
	_ = group.Wait() // The errors are in errs.
	trace.Add(ctx, trace.Worst(costs...))
	return cmp.Or(errs...)
}
