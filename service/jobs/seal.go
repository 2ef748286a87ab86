package jobs

import (
	"context"

	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// seal keeps seal_after on time in a contest that nobody writes to. Any transaction
// first seals what is due, so this one only has to say when the next will be.
func (r *Runner) seal(ctx context.Context, contestID string) error {
	_, err := r.store.Write(ctx, contestID, store.WriteTimeout, func(tx *repository.Tx) error {
		if next, ok := tx.Partition.NextSeal(r.store.Now()); ok {
			return tx.SaveJob(repository.JobSeal, next, "")
		}
		return tx.EndJob(repository.JobSeal)
	})
	return err
}
