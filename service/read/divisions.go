package read

import (
	"context"
	"slices"

	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// Divisions lists up to limit divisions with ids above after that have entries, as the
// reader may see them. It reports whether more follow.
func (r *Reader) Divisions(ctx context.Context, q Query, after string, limit int) (ids []string, more bool, err error) {
	list := r.presentDivisions
	if q.IsPast {
		list = r.pastDivisions
	}
	err = r.Routed(ctx, q, func(q Query) (err error) {
		ids, err = list(ctx, q, after, limit+1)
		return err
	})
	return ids[:min(limit, len(ids))], len(ids) > limit, err
}

// presentDivisions lists up to limit divisions from each partition, and so may return more than limit.
func (r *Reader) presentDivisions(ctx context.Context, q Query, after string, limit int) ([]string, error) {
	lists := make([][]string, q.partitions.Count())
	_, err := r.onEachPartition(ctx, q, func(p int, st *repository.Standing) (err error) {
		lists[p], err = st.DivisionsAfter(after, limit)
		return err
	})
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...)))), err
}

// pastDivisions folds one past, and not one for each division. A division's board had
// entries at a time exactly if one of its members had an entry on the whole board.
func (r *Reader) pastDivisions(ctx context.Context, q Query, after string, limit int) (ids []string, err error) {
	q.Division, q.Task = "", ""
	err = r.WithStanding(ctx, q, store.ReadTimeout, func(past Standing) error {
		if past.Total() == 0 {
			return nil
		}
		leave, err := r.searches.Enter(q.ContestID, store.ReadTimeout) // It may read every member.
		if err != nil {
			return err
		}
		defer leave()
		hadEntry := func(userID string) bool {
			found, _ := past.Find([]string{userID}) // A past is in memory, and cannot fail.
			return len(found) > 0
		}
		return r.WithBoard(ctx, q, store.SlowTimeout, func(st *repository.Standing) (err error) {
			ids, err = st.DivisionsWith(hadEntry, after, limit)
			return err
		})
	})
	return ids, err
}
