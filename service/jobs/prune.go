package jobs

import (
	"context"
	"time"

	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/series"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

const (
	// pruneEntries is how many entries one step deletes, and so bounds its hold on the lock.
	pruneEntries = 1000
	// pruneBoards is how many boards one step looks at. With task boards there may be millions.
	pruneBoards = 2000
	// minBoardCost is what a smaller board counts for, since it still takes its statements.
	minBoardCost = pruneEntries / 50
	// pruneEvery is how soon after a period has expired its rows are deleted.
	pruneEvery = time.Hour
)

// A pruneJob deletes the entries of the boards that a contest no longer keeps. Its progress
// is the name of the last board that it has finished with.
type pruneJob struct {
	store  *store.Store
	series *series.Updater
}

func (j pruneJob) step(ctx context.Context, partitionID string) (more bool, err error) {
	if err := j.series.Release(ctx, partitionID); err != nil {
		return false, err
	}
	_, err = j.store.Write(ctx, partitionID, store.WriteTimeout, func(tx *repository.Tx) error {
		tx.Partition.ExpirePeriods(j.store.Now())
		job, _, err := tx.Job(repository.JobPrune)
		if err != nil {
			return err
		}
		more, err = pruneAfter(tx, &job.Progress)
		switch {
		case err != nil:
			return err
		case more:
			return tx.SaveJob(repository.JobPrune, job.DueAt, job.Progress)
		case tx.Partition.KeepPeriods == nil:
			return tx.EndJob(repository.JobPrune)
		}
		return tx.SaveJob(repository.JobPrune, j.store.Now().Add(pruneEvery), "")
	})
	return more, err
}

func pruneAfter(tx *repository.Tx, finished *string) (more bool, err error) {
	boards, err := tx.BoardsAfter(*finished, pruneBoards)
	if err != nil {
		return false, err
	}
	budget := pruneEntries
	for _, b := range boards {
		if !tx.Partition.Keeps(b) {
			deleted, err := tx.Prune(b, budget)
			budget -= max(deleted, minBoardCost)
			if err != nil || budget <= 0 {
				return true, err
			}
		}
		*finished = b.String()
	}
	return len(boards) == pruneBoards, nil
}
