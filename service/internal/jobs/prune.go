package jobs

import (
	"context"
	"slices"
	"time"

	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/internal/store"
)

const (
	// pruneEntries is how many entries one step deletes, and so bounds its hold on the lock.
	pruneEntries = 1000
	// minBoardCost is what a smaller board counts for, since it still takes its statements.
	minBoardCost = pruneEntries / 50
	// pruneEvery is how soon after a period has expired its rows are deleted.
	pruneEvery = time.Hour
)

// prune deletes some entries of the boards that a contest no longer keeps.
func (r *Runner) prune(ctx context.Context, contestID string) (more bool, err error) {
	_, err = r.store.Write(ctx, contestID, store.WriteTimeout, func(tx *repository.Tx) error {
		tx.Contest.ExpirePeriods(r.store.Now())
		boards, err := tx.Boards()
		if err != nil {
			return err
		}
		budget := pruneEntries
		for _, b := range slices.DeleteFunc(boards, tx.Contest.Keeps) {
			deleted, err := tx.Prune(b, budget)
			budget -= max(deleted, minBoardCost)
			if err != nil || budget <= 0 {
				more = true
				return err
			}
		}
		more = false
		if tx.Contest.KeepPeriods == nil {
			return tx.EndJob(repository.JobPrune)
		}
		return tx.SaveJob(repository.JobPrune, r.store.Now().Add(pruneEvery), "")
	})
	return more, err
}
