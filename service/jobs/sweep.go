package jobs

import (
	"cmp"
	"context"
	"strconv"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
	"github.com/leaderboard-dev/leaderboard/service/write"
)

// sweepEvents is how many events one step replays, and so bounds its hold on the lock.
const sweepEvents = 1000

// A sweepJob builds the boards that new settings call for. Each step replays the logs of
// the next few users, in the order of their ids, and stores whatever differs.
//
// Writes go on meanwhile, and update the new boards like any other. That is right for
// a user whom the sweep has passed. For the rest, the sweep will overwrite it.
type sweepJob struct {
	store    *store.Store
	longLogs *write.LongLogs
}

func (j sweepJob) step(ctx context.Context, partitionID string) (more bool, err error) {
	var job repository.Job
	var longLogUser string
	_, err = j.store.Write(ctx, partitionID, store.WriteTimeout, func(tx *repository.Tx) (err error) {
		job, more, err = tx.Job(repository.JobSweep)
		if err != nil || !more {
			return cmp.Or(err, repository.ErrUnchanged)
		}
		more = tx.Partition.NeedsSweep()
		if more {
			more, longLogUser, err = j.sweepUsers(tx, &job)
		}
		switch {
		case err != nil:
			return err
		case more:
			return tx.SaveJob(job.Kind, job.DueAt, job.Progress)
		}
		tx.Partition.Upkeep.Building = ranking.Building{}
		return tx.EndJob(job.Kind)
	})
	if err != nil || longLogUser == "" {
		return more, err
	}
	return true, j.sweepLongLog(ctx, write.ReplayTarget{PartitionID: partitionID, UserID: longLogUser}, job)
}

// sweepUsers moves a job past the next few users. It stops before one whose log is
// too long to replay under the lock, and names them.
func (j sweepJob) sweepUsers(tx *repository.Tx, job *repository.Job) (more bool, longLogUser string, err error) {
	// Progress names a user by the seq of one of their events, so that no id outlives
	// an erasure here. An erased event has no user, and the sweep then starts over.
	seq, _ := strconv.ParseInt(job.Progress, 10, 64)
	events, err := tx.EventsBySeq([]int64{seq})
	if err != nil {
		return false, "", err
	}
	tx.Partition.ExpirePeriods(j.store.Now())
	records, last, err := tx.NextRecords(events[seq].UserID, sweepEvents)
	if err != nil {
		return false, "", err
	}
	for _, record := range records {
		if record.LongLog {
			longLogUser = record.UserID
		} else if len(record.Log) > 0 {
			job.Progress = strconv.FormatInt(record.Log[0].Seq, 10)
		}
	}
	return last != "", longLogUser, tx.Revise(write.UpdatesFromLogs(tx.Partition, records))
}

func (j sweepJob) sweepLongLog(ctx context.Context, target write.ReplayTarget, job repository.Job) error {
	return j.longLogs.ReplayAndWrite(ctx, target, func(tx *repository.Tx, record *ranking.Record, seq int64) error {
		// Another instance may have gone on, or new settings may have begun the sweep again.
		if now, _, err := tx.Job(job.Kind); err != nil || now != job {
			return cmp.Or(err, repository.ErrUnchanged)
		}
		if err := write.SaveRecord(tx, record); err != nil {
			return err
		}
		return tx.SaveJob(job.Kind, job.DueAt, strconv.FormatInt(seq, 10))
	})
}
