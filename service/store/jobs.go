package store

import (
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// ScheduleJobs stores the jobs that follow from the settings that a transaction has changed,
// and the sweep if it has boards to build.
func (s *Store) ScheduleJobs(tx *repository.Tx, changed ranking.SettingNames, build bool) error {
	for _, job := range []struct {
		kind     repository.JobKind
		isNeeded bool
	}{
		{repository.JobSweep, build},
		{repository.JobPrune, changed.DropBoards()},
		// These jobs work out by themselves when they are next due, and end once their settings are gone.
		{repository.JobTrim, tx.Partition.KeepEventDays > 0},
		{repository.JobSeal, tx.Partition.SealAfter != nil},
	} {
		if !job.isNeeded {
			continue
		}
		if err := tx.SaveJob(job.kind, s.Now(), ""); err != nil {
			return err
		}
	}
	switch {
	case tx.Partition.IsSeries() && changed.ChangeCells():
		return tx.SaveJob(repository.JobSeries, 0, "{}")
	case slices.Contains(changed, "sources"):
		return tx.EndJob(repository.JobSeries)
	}
	return nil
}
