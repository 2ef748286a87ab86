package live

import (
	"context"
	"slices"
	"strings"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/partition"
)

// Hidden returns up to limit hidden users with ids above after, and whether more follow.
func (f *Feed) Hidden(ctx context.Context, contestID, after string, limit int) (ids []string, more bool, err error) {
	list := func(snapshot *repository.Snapshot) ([]string, error) { return snapshot.Hidden(after, limit+1) }
	err = f.router.Route(ctx, contestID, func(n ranking.Partitions) (err error) {
		ids, err = partition.ListAll(ctx, f.router, contestID, n, list)
		return err
	})
	slices.Sort(ids)
	return ids[:min(limit, len(ids))], len(ids) > limit, err
}

// Entrants returns up to limit users who have a status, in order of id, starting at from.
func (f *Feed) Entrants(ctx context.Context, contestID, from string, limit int) (entrants []ranking.Record, err error) {
	list := func(snapshot *repository.Snapshot) ([]ranking.Record, error) { return snapshot.Entrants(from, limit) }
	err = f.router.Route(ctx, contestID, func(n ranking.Partitions) (err error) {
		entrants, err = partition.ListAll(ctx, f.router, contestID, n, list)
		return err
	})
	slices.SortFunc(entrants, func(a, b ranking.Record) int { return strings.Compare(a.UserID, b.UserID) })
	return entrants[:min(limit, len(entrants))], err
}
