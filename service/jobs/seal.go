package jobs

import (
	"context"

	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// A sealJob keeps seal_after on time in a contest that nobody writes to. Any transaction
// first seals what is due, so a step only has to say when the next seal will be.
type sealJob struct{ store *store.Store }

func (j sealJob) step(ctx context.Context, partitionID string) (more bool, err error) {
	_, err = j.store.Write(ctx, partitionID, store.WriteTimeout, func(tx *repository.Tx) error {
		if next, ok := tx.Partition.NextSeal(j.store.Now()); ok {
			return tx.SaveJob(repository.JobSeal, next, "")
		}
		return tx.EndJob(repository.JobSeal)
	})
	return false, err
}
