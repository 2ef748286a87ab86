package jobs

import (
	"context"

	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/partition"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// purgeRows is how many rows one step deletes.
const purgeRows = 5000

// A purgeJob deletes the rows of a deleted contest. The contest's first partition goes
// last, because its row keeps the id from being used again.
type purgeJob struct {
	db       *repository.DB
	spreader *partition.Spreader
}

func (j purgeJob) step(ctx context.Context, partitionID string) (more bool, err error) {
	if waits, err := j.spreader.AwaitsPartitions(ctx, partitionID); waits || err != nil {
		return false, err
	}
	ctx, cancel := store.WithOwnTimeout(ctx, store.WriteTimeout)
	defer cancel()
	return j.db.Purge(ctx, partitionID, purgeRows)
}
