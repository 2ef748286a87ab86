// Package jobs does the work that is too long for one transaction.
//
// A job is a row with a partition, a kind, a due time and its progress. It goes in
// short steps, each of which holds the partition's lock and saves that progress. So
// any instance may take the next step, and a crash loses at most one.
//
// Each kind of job is a type in a file of its own, and has a row in the table in [New].
// [Runner.Step] takes one step, and is called in three ways:
//
//   - [Runner.Run] does all jobs as they fall due, in a server.
//   - [Runner.CatchUp] does those that are due and returns, in a process that is called on a schedule.
//   - [Runner.Finish] does one job, for a caller that waits for its result.
package jobs

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/internal/panics"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/partition"
	"github.com/leaderboard-dev/leaderboard/service/series"
	"github.com/leaderboard-dev/leaderboard/service/store"
	"github.com/leaderboard-dev/leaderboard/service/write"
)

// jobsPerPoll is how many jobs of one kind a poll lists, which is more than are done before the next.
const jobsPerPoll = 1000

// A job is the code of one kind of job.
type job interface {
	// step does a bounded part of a partition's job, and reports whether there is more to do at once.
	// It may be called for a job that has already ended, and by several instances at the same time.
	step(ctx context.Context, partitionID string) (more bool, err error)
}

// A jobKind is a row in the table of jobs.
type jobKind struct {
	name repository.JobKind
	job  job
	// urgent jobs have workers of their own, since readers wait for them.
	urgent bool
	// perPoll replaces jobsPerPoll, if it is not zero.
	perPoll int
}

// A Runner takes the steps of jobs.
type Runner struct {
	kinds  []jobKind
	db     *repository.DB
	store  *store.Store
	cache  *cache.Cache // nil if there is none
	series *series.Updater
	log    *slog.Logger

	orphansDroppedAt atomic.Int64 // by CatchUp, in Unix seconds
}

// New returns a Runner, which does nothing until it is called. The cache may be nil.
func New(
	db *repository.DB, s *store.Store, c *cache.Cache,
	updater *series.Updater, spreader *partition.Spreader, longLogs *write.LongLogs, log *slog.Logger,
) *Runner {
	// repository.JobCopy has no row here, since it only records the progress of a command.
	kinds := []jobKind{
		{name: repository.JobSpread, job: spreadJob{spreader}, urgent: true},
		{name: repository.JobSweep, job: sweepJob{s, longLogs}},
		{name: repository.JobSeal, job: sealJob{s}},
		{name: repository.JobPrune, job: pruneJob{s, updater}},
		{name: repository.JobTrim, job: trimJob{s, updater, spreader}},
		{name: repository.JobPurge, job: purgeJob{db, spreader}},
		{name: repository.JobSeries, job: seriesJob{updater}, urgent: true, perPoll: seriesPerPoll},
	}
	return &Runner{kinds: kinds, db: db, store: s, cache: c, series: updater, log: log}
}

// Step takes one step of a partition's job. It reports whether the job has more to do
// at once, which after a failure it has not.
func (r *Runner) Step(ctx context.Context, kind repository.JobKind, partitionID string) (more bool, err error) {
	err = panics.Catch(func() (err error) {
		row := slices.IndexFunc(r.kinds, func(k jobKind) bool { return k.name == kind })
		more, err = r.kinds[row].job.step(ctx, partitionID)
		return err
	})
	if err != nil && !ranking.IsNoContest(err) { // The contest may just have been deleted.
		return false, fmt.Errorf("%s of contest %s: %w", kind, partitionID, err)
	}
	return more && err == nil, nil
}

// Finish takes the steps of a partition's job until it has no more to do at once, a step fails, or ctx ends.
func (r *Runner) Finish(ctx context.Context, kind repository.JobKind, partitionID string) (err error) {
	for more := true; more && ctx.Err() == nil; {
		more, err = r.Step(ctx, kind, partitionID)
	}
	return cmp.Or(err, context.Cause(ctx))
}

// NewCursors returns a cursor for each kind of job, for [Runner.Due].
func (r *Runner) NewCursors() []*repository.JobCursor {
	cursors := make([]*repository.JobCursor, len(r.kinds))
	for i, kind := range r.kinds {
		cursors[i] = &repository.JobCursor{Kind: kind.name, PageSize: cmp.Or(kind.perPoll, jobsPerPoll)}
	}
	return cursors
}

// Due returns the next page of each cursor's due jobs, without the series that are up to date.
// It may return some jobs beside an error.
func (r *Runner) Due(ctx context.Context, cursors []*repository.JobCursor) ([]repository.Job, error) {
	ctx, cancel := store.WithOwnTimeout(ctx, store.ReadTimeout)
	defer cancel()
	due, err := r.db.DueJobs(ctx, r.store.Now(), cursors)
	if err != nil {
		return nil, err
	}
	return r.series.WithoutIdle(ctx, due)
}
