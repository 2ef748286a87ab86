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
	var job repository.Job
	var longLog string // the user at whom this step has stopped
	_, err = s.write(ctx, contestID, writeTimeout, func(tx *repository.Tx) (err error) {
		if job, more, err = tx.Job(repository.JobSweep); err != nil || !more {
			return cmp.Or(err, repository.ErrUnchanged)
		}
		if more = tx.Contest.NeedsSweep(); more {
			if more, longLog, err = s.sweepUsers(tx, &job); err != nil {
				return err
			}
		}
		if more {
			return tx.SaveJob(job.Kind, job.DueAt, job.Progress)
		}
		tx.Contest.Upkeep.Building = ranking.Building{}
		return tx.EndJob(job.Kind)
	})
	if err != nil || longLog == "" {
		return more, err
	}
	return true, s.writeLongReplay(ctx, contestID, longLog, false, func(tx *repository.Tx, record *ranking.Record, seq int64) error {
		// Another instance may have gone on, or new settings may have begun the sweep again.
		if now, _, err := tx.Job(job.Kind); err != nil || now != job {
			return cmp.Or(err, repository.ErrUnchanged)
		}
		if err := storeRecord(tx, record); err != nil {
			return err
		}
		return tx.SaveJob(job.Kind, job.DueAt, strconv.FormatInt(seq, 10))
	})
}

// sweepUsers moves a job past the next few users. It stops before one with a long log, and names them.
func (s *Service) sweepUsers(tx *repository.Tx, job *repository.Job) (more bool, longLog string, err error) {
	// Progress names a user by one of their events, so that no id outlives an
	// erasure here. An erased event has no user, and the sweep starts over.
	seq, _ := strconv.ParseInt(job.Progress, 10, 64)
	marks, err := tx.EventsBySeq([]int64{seq})
	if err != nil {
		return false, "", err
	}
	tx.Contest.Age(s.now())
	records, last, err := tx.NextRecords(marks[seq].UserID, sweepEvents)
	if err != nil {
		return false, "", err
	}
	for _, r := range records {
		if r.LongLog {
			longLog = r.UserID
		} else if len(r.Log) > 0 {
			job.Progress = strconv.FormatInt(r.Log[0].Seq, 10)
		}
	}
	return last != "", longLog, tx.Revise(replayed(tx.Contest, records))
}

// replayed returns the revisions that would make records agree with their logs.
// It passes over those whose logs were too long to be read.
func replayed(c *ranking.Contest, records []*ranking.Record) (revisions []ranking.Revision) {
	for _, old := range records {
		if old.LongLog {
			continue
		}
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
