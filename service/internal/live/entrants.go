package live

import (
	"context"
	"slices"
	"strings"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/internal/store"
)

// Hidden returns up to limit hidden users with ids above after, and whether more follow.
func (f *Feed) Hidden(ctx context.Context, contestID, after string, limit int) (ids []string, more bool, err error) {
	ids, err = listAll(ctx, f.store, contestID, func(snapshot *repository.Snapshot) ([]string, error) { return snapshot.Hidden(after, limit+1) })
	slices.Sort(ids)
	return ids[:min(limit, len(ids))], len(ids) > limit, err
}

// Entrants returns up to limit users who have a status, with ids from one on.
func (f *Feed) Entrants(ctx context.Context, contestID, from string, limit int) ([]ranking.Record, error) {
	list, err := listAll(ctx, f.store, contestID, func(snapshot *repository.Snapshot) ([]ranking.Record, error) { return snapshot.Entrants(from, limit) })
	slices.SortFunc(list, func(a, b ranking.Record) int { return strings.Compare(a.UserID, b.UserID) })
	return list[:min(limit, len(list))], err
}

// listAll returns what each of a contest's partitions lists, in no order.
func listAll[T any](ctx context.Context, s *store.Store, contestID string, list func(*repository.Snapshot) ([]T, error)) ([]T, error) {
	var lists [][]T
	err := s.Route(ctx, contestID, func(n ranking.Partitions) error {
		lists = make([][]T, n.Count())
		return store.SideBySide(ctx, n.Count(), store.ReadWidth, func(ctx context.Context, p int) error {
			return s.ReadPartition(ctx, contestID, n, p, func(snapshot *repository.Snapshot) (err error) {
				lists[p], err = list(snapshot)
				return err
			})
		})
	})
	return slices.Concat(lists...), err
}
