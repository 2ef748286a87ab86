// Package partition makes one contest of several partitions, each of which is stored as if it
// were a contest of its own.
//
//   - route.go finds out how many partitions a request must reach.
//   - gather.go works out exact ranks and pages from their answers.
//   - spread.go takes a change of settings or seals to all of them.
//   - copy.go copies a contest into one with more of them.
package partition

import (
	"context"
	"errors"
	"slices"

	"github.com/maypok86/otter/v2"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// maxRememberedCounts is how many contests' counts of partitions an instance remembers.
const maxRememberedCounts = 100_000

// A Router takes a request to the partitions of its contest.
type Router struct {
	store  *store.Store
	counts limit.Cache[string, ranking.Partitions] // only of the contests that have several
}

// NewRouter returns an instance's Router.
func NewRouter(s *store.Store) *Router {
	counts := otter.Must(&otter.Options[string, ranking.Partitions]{MaximumSize: maxRememberedCounts})
	return &Router{store: s, counts: counts}
}

// Route calls fn with the partitions that a contest had when this instance last looked, or
// with one if it never has. That guess costs no round trip. fn must pass each partition that
// it reaches to [CheckRoute], and if the guess was wrong it is called again with the true count.
func (r *Router) Route(ctx context.Context, contestID string, fn func(ranking.Partitions) error) error {
	guess, _ := r.counts.GetIfPresent(contestID)
	err := fn(guess)
	mayBeWrong := errors.Is(err, ranking.ErrChanging) || guess.Several() && ranking.IsNoContest(err)
	if !mayBeWrong {
		return err
	}
	p, lookupErr := r.store.Partition(ctx, contestID)
	switch {
	case ranking.IsNoContest(lookupErr), lookupErr == nil && !p.Partitions.Several():
		r.counts.Invalidate(contestID)
	case lookupErr == nil:
		r.counts.Set(contestID, p.Partitions)
	}
	if lookupErr != nil {
		return lookupErr
	}
	if p.Partitions != guess {
		err = fn(p.Partitions)
	}
	if ranking.IsNoContest(err) { // The contest is being created: only some of its partitions exist.
		return ranking.ErrChanging
	}
	return err
}

// CheckRoute returns [ranking.ErrChanging] if the contest does not have the n partitions that
// [Router.Route] guessed.
func CheckRoute(p *ranking.Partition, n ranking.Partitions) error {
	if p.Partitions != n {
		return ranking.ErrChanging
	}
	return nil
}

// ReadPartition is [store.Store.Read] for the function given to [Router.Route].
func (r *Router) ReadPartition(
	ctx context.Context, contestID string, n ranking.Partitions, partition int, fn func(*repository.Snapshot) error,
) error {
	partitionID := ranking.PartitionID(contestID, partition)
	return r.store.Read(ctx, partitionID, store.ReadTimeout, func(snapshot *repository.Snapshot) error {
		if err := CheckRoute(snapshot.Partition, n); err != nil {
			return err
		}
		return fn(snapshot)
	})
}

// ListAll calls list on each of a contest's partitions, and joins the results in the order of the
// partitions. Like [Router.ReadPartition], it is for the function given to [Router.Route].
func ListAll[T any](
	ctx context.Context, r *Router, contestID string, n ranking.Partitions,
	list func(*repository.Snapshot) ([]T, error),
) ([]T, error) {
	lists := make([][]T, n.Count())
	err := store.SideBySide(ctx, n.Count(), store.ReadWidth, func(ctx context.Context, p int) error {
		return r.ReadPartition(ctx, contestID, n, p, func(snapshot *repository.Snapshot) (err error) {
			lists[p], err = list(snapshot)
			return err
		})
	})
	return slices.Concat(lists...), err
}
