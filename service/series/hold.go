package series

import (
	"context"

	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// hold has one partition of a source keep the boards of a period; see [ranking.Partition.Hold].
func (u *Updater) hold(ctx context.Context, partitionID, period string) error {
	_, err := u.store.Write(ctx, partitionID, store.WriteTimeout, func(tx *repository.Tx) error {
		if tx.Partition.Hold(period, u.store.Now()) {
			return u.store.ScheduleJobs(tx, nil, true)
		}
		return nil
	})
	return err
}

// Release lets one partition of a source drop the periods that no series names any more. A
// series that is created meanwhile holds its period anew, which has it built again.
//
// A sealed contest keeps its periods. A finished copy is sealed, and must keep them until
// the original's series have been pointed at it.
func (u *Updater) Release(ctx context.Context, partitionID string) error {
	source, err := u.store.PartitionAtOnce(ctx, partitionID)
	if err != nil || !source.HoldsPeriods() || source.IsSealed() {
		return err
	}
	uses, err := u.usesOf(ctx, partitionID)
	if err != nil {
		return err
	}
	named := make([]string, len(uses))
	for i, use := range uses {
		named[i] = use.source.Period
	}
	_, err = u.store.Write(ctx, partitionID, store.WriteTimeout, func(tx *repository.Tx) error {
		if !tx.Partition.ReleaseAllBut(named) {
			return repository.ErrUnchanged
		}
		return nil
	})
	return err
}
