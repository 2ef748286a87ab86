// Package jobs does the work that is too long for one transaction.
//
// A job is a row with a contest, a kind, a due time and its progress. It goes in
// short steps, each of which holds the contest's lock and saves that progress. So
// any instance may take the next step, and a crash loses at most one.
package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/internal/panics"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/partition"
	"github.com/leaderboard-dev/leaderboard/service/series"
	"github.com/leaderboard-dev/leaderboard/service/store"
	"github.com/leaderboard-dev/leaderboard/service/write"
)

const (
	// jobsPerPoll is how many jobs of one kind a poll lists, which is more than are done before the next.
	jobsPerPoll = 1000
	// runNowFor is how long a request works on the job that it has caused.
	runNowFor = 2 * time.Second
	// purgeRows is how many rows of a deleted contest one step deletes.
	purgeRows = 5000
)

// A Runner takes the steps of jobs.
type Runner struct {
	db       *repository.DB
	store    *store.Store
	cache    *cache.Cache // nil if there is none
	series   *series.Updater
	spreader *partition.Spreader
	longLogs *write.LongLogs
	log      *slog.Logger

	housekeptAt atomic.Int64 // by CatchUp, in Unix seconds
}

// New returns a Runner, which does nothing until it is called. The cache may be nil.
func New(db *repository.DB, s *store.Store, c *cache.Cache, u *series.Updater, sp *partition.Spreader, l *write.LongLogs, log *slog.Logger) *Runner {
	return &Runner{db: db, store: s, cache: c, series: u, spreader: sp, longLogs: l, log: log}
}

type jobID struct {
	contestID string
	kind      repository.JobKind
}

// newCursors returns one for each kind of job that [Runner.step] takes. Jobs of any other
// kind are those of a newer release, whose instances will do them.
func newCursors() []*repository.JobCursor {
	return []*repository.JobCursor{
		{Kind: repository.JobSpread, PageSize: jobsPerPoll},
		{Kind: repository.JobSweep, PageSize: jobsPerPoll},
		{Kind: repository.JobSeal, PageSize: jobsPerPoll},
		{Kind: repository.JobPrune, PageSize: jobsPerPoll},
		{Kind: repository.JobPurge, PageSize: jobsPerPoll},
		// The job of a series is always due, and each poll must see whether it is behind.
		{Kind: repository.JobSeries, PageSize: series.MaxSeries + 1},
	}
}

// step reports whether the job has more to do at once, which after a failure it has not.
func (r *Runner) step(ctx context.Context, id jobID) (more bool, err error) {
	err = panics.Catch(func() (err error) {
		more, err = r.stepOfKind(ctx, id)
		return err
	})
	if err != nil && !ranking.IsNoContest(err) { // The contest may just have been deleted.
		return false, fmt.Errorf("%s of contest %s: %w", id.kind, id.contestID, err)
	}
	return more && err == nil, nil
}

func (r *Runner) stepOfKind(ctx context.Context, id jobID) (more bool, err error) {
	switch id.kind {
	case repository.JobPurge:
		more, err = r.purge(ctx, id.contestID)
	case repository.JobSweep:
		more, err = r.sweep(ctx, id.contestID)
	case repository.JobPrune:
		more, err = r.prune(ctx, id.contestID)
	case repository.JobSeal:
		err = r.seal(ctx, id.contestID)
	case repository.JobSeries:
		more, err = r.series.Step(ctx, id.contestID)
	case repository.JobSpread:
		err = r.spreader.Step(ctx, id.contestID)
	case repository.JobCopy: // It only records the progress of a command.
	}
	return more, err
}

func (r *Runner) purge(ctx context.Context, contestID string) (more bool, err error) {
	if waits, err := r.spreader.AwaitsPartitions(ctx, contestID); waits || err != nil {
		return false, err
	}
	ctx, cancel := store.Within(ctx, store.WriteTimeout)
	defer cancel()
	return r.db.Purge(ctx, contestID, purgeRows)
}

// RunNow works for a moment on a job of some partitions, in order, so that for a small
// contest it is done before the reply. What fails or is left over falls to [Runner.Run].
func (r *Runner) RunNow(ctx context.Context, kind repository.JobKind, partitionIDs ...string) {
	ctx, cancel := store.Within(ctx, runNowFor)
	defer cancel()
	for _, id := range partitionIDs {
		for more := true; more && ctx.Err() == nil; {
			more, _ = r.step(ctx, jobID{id, kind})
		}
	}
}

// RunToEnd works on a job until it is done, or ctx ends.
func (r *Runner) RunToEnd(ctx context.Context, kind repository.JobKind, partitionID string) (err error) {
	for more := true; more && ctx.Err() == nil; {
		more, err = r.step(ctx, jobID{partitionID, kind})
	}
	return cmp.Or(err, context.Cause(ctx))
}

// StepAll takes one step of every job that is due, one after another, and
// reports whether any has more to do at once.
func (r *Runner) StepAll(ctx context.Context) (more bool, err error) {
	for cursors := newCursors(); len(cursors) > 0 && ctx.Err() == nil; {
		due, pollErr := r.due(ctx, cursors)
		err = errors.Join(err, pollErr)
		for i := 0; i < len(due) && ctx.Err() == nil; i++ {
			again, stepErr := r.step(ctx, jobID{due[i].ContestID, due[i].Kind})
			more, err = more || again, errors.Join(err, stepErr)
		}
		if pollErr != nil {
			break
		}
		cursors = slices.DeleteFunc(cursors, func(c *repository.JobCursor) bool { return !c.InRound() })
	}
	return more, err
}

// due returns the next page of each cursor. It may return some jobs beside an error.
func (r *Runner) due(ctx context.Context, cursors []*repository.JobCursor) ([]repository.Job, error) {
	ctx, cancel := store.Within(ctx, store.ReadTimeout)
	defer cancel()
	due, err := r.db.DueJobs(ctx, r.store.Now(), cursors)
	if err != nil {
		return nil, err
	}
	return r.series.WithoutIdle(ctx, due)
}
