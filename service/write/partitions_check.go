package write

import (
	"context"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/partition"
)

// checkWhole makes the checks that need only the settings, so that one bad score keeps the whole request out.
func (w *Writer) checkWhole(
	ctx context.Context, contestID string, n ranking.Partitions, r ranking.Request, anyPartitionID string,
) error {
	part, err := w.store.Partition(ctx, anyPartitionID)
	if err == nil {
		err = partition.CheckRoute(part, n)
	}
	if err != nil {
		return err
	}
	faults := map[int]error{}
	keys := map[int][]ranking.EventKey{}
	for i, d := range r.Drafts {
		if d.Kind != ranking.KindScore {
			continue
		}
		if r.IsBatch && d.EventID == "" {
			err := ranking.InvalidField("event_id",
				"is required in a batch for a contest with partitions, so that all of it can be sent again")
			return &ranking.ItemError{Index: i, Err: err}
		}
		if err := part.CheckScore(&d, w.store.Now()); err != nil {
			p := n.OfUser(d.UserID)
			faults[i] = err
			keys[p] = append(keys[p], ranking.KeyOfEvent(d.EventID))
		}
	}
	// A score that fails the check may be a retry of one that was accepted, for example before the contest
	// ended. It must then be answered as a duplicate. So each is looked up in the log before it is
	// refused.
	logged := map[int]map[ranking.EventKey]ranking.Event{}
	for i, d := range r.Drafts {
		if faults[i] == nil {
			continue
		}
		p := n.OfUser(d.UserID)
		if logged[p] == nil {
			err := w.router.ReadPartition(ctx, contestID, n, p, func(snapshot *repository.Snapshot) (err error) {
				logged[p], err = snapshot.EventsByKey(keys[p])
				return err
			})
			if err != nil {
				return err
			}
		}
		if _, isRetry := logged[p][ranking.KeyOfEvent(d.EventID)]; !isRetry {
			return &ranking.ItemError{Index: i, Err: faults[i]}
		}
	}
	return nil
}
