package service

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// A chunk of background work holds its contest's lock, so these bound how long
// it can keep a write waiting.
const (
	sweepEvents  = 1000
	pruneEntries = 1000
)

// pruneEvery is how soon after a period is dropped its rows are deleted.
const pruneEvery = time.Hour

// sweep replays the next few users and stores whatever differs, which is how
// boards are built. Writes go on meanwhile and fold into those boards as into
// any: rightly for the users behind the sweep, and to be overwritten for the rest.
func (s *Service) sweep(ctx context.Context, contestID string) (more bool, err error) {
	_, err = s.write(ctx, contestID, writeTimeout, func(tx *repository.Tx) error {
		job, found, err := tx.Job(repository.JobSweep)
		if more = false; err != nil || !found {
			return cmp.Or(err, repository.ErrUnchanged)
		}
		// Progress names a user by one of their events, so that no id outlives an
		// erasure here. An erased event has no user, and the sweep starts over.
		seq, _ := strconv.ParseInt(job.Progress, 10, 64)
		marks, err := tx.EventsBySeq([]int64{seq})
		if err != nil {
			return err
		}
		tx.Contest.Age(s.now())
		records, last, err := tx.NextRecords(marks[seq].UserID, sweepEvents)
		if err != nil {
			return err
		}
		if err := tx.Revise(replayed(tx.Contest, records)); err != nil {
			return err
		}
		if more = last != ""; more {
			return tx.SaveJob(repository.JobSweep, job.DueAt, strconv.FormatInt(records[len(records)-1].Log[0].Seq, 10))
		}
		tx.Contest.Upkeep.Building = ranking.Building{}
		return tx.EndJob(repository.JobSweep)
	})
	return more, err
}

// replayed returns the revisions that would make records agree with their logs.
func replayed(c *ranking.Contest, records []*ranking.Record) (revisions []ranking.Revision) {
	for _, old := range records {
		if fresh := old.Replay(c); !fresh.Equal(old) {
			revisions = append(revisions, ranking.Revision{Old: old, New: fresh})
		}
	}
	return revisions
}

// prune deletes some entries of the boards that a contest no longer keeps.
func (s *Service) prune(ctx context.Context, contestID string) (more bool, err error) {
	_, err = s.write(ctx, contestID, writeTimeout, func(tx *repository.Tx) error {
		tx.Contest.Age(s.now())
		boards, err := tx.Boards()
		if err != nil {
			return err
		}
		budget := pruneEntries
		for _, b := range slices.DeleteFunc(boards, tx.Contest.Keeps) {
			deleted, err := tx.Prune(b, budget)
			// A small board still costs its statements.
			if budget -= max(deleted, pruneEntries/50); err != nil || budget <= 0 {
				more = true
				return err
			}
		}
		if more = false; tx.Contest.KeepPeriods == nil {
			return tx.EndJob(repository.JobPrune)
		}
		return tx.SaveJob(repository.JobPrune, s.now().Add(pruneEvery), "")
	})
	return more, err
}
