package store

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/leaderboard-dev/leaderboard/internal/panics"
)

// SideBySide calls fn for each i from 0 to count − 1, with up to width calls at once. It waits for all of
// them. If several fail, it returns the error of the lowest i.
func SideBySide(ctx context.Context, count, width int, fn func(ctx context.Context, i int) error) error {
	if count == 1 {
		return fn(ctx, 0)
	}
	costs := make([]Trace, count)
	errs := make([]error, count)
	var group errgroup.Group
	group.SetLimit(width)
	for i := range count {
		group.Go(func() error {
			errs[i] = panics.Catch(func() error { return fn(WithTrace(ctx, &costs[i]), i) })
			return nil
		})
	}
	_ = group.Wait() // The errors are in errs.
	AddTrace(ctx, WorstTrace(costs...))
	return cmp.Or(errs...)
}
