package jobs

import (
	"context"
	"sync"
	"time"

	"github.com/leaderboard-dev/leaderboard/internal/lockwait"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/internal/coalesce"
	"github.com/leaderboard-dev/leaderboard/service/internal/limit"
)

const (
	pollEvery = 500 * time.Millisecond
	// failuresLoggedEvery keeps an outage from flooding the log.
	failuresLoggedEvery = time.Minute
	// Series must be current within 2 s, and a contest is not read while a change spreads over
	// its partitions. So those jobs have workers of their own.
	urgentWorkers, otherWorkers = 2, 1
)

// Run does every job as it falls due, until ctx ends. Any number of instances may
// do so at once.
func (r *Runner) Run(ctx context.Context) {
	ctx = lockwait.InBackground(ctx)
	l := loop{Runner: r, urgentWorkers: limit.NewWorkers(urgentWorkers), otherWorkers: limit.NewWorkers(otherWorkers)}
	defer l.goroutines.Wait()
	l.goroutines.Go(func() {
		for running := true; running; running = coalesce.NextTick(ctx, housekeepingEvery) {
			l.report(r.keepHouse(ctx))
		}
	})
	for running := true; running; running = coalesce.NextTick(ctx, pollEvery) {
		due, err := r.due(ctx)
		l.report(err)
		for _, job := range due {
			l.start(ctx, jobID{job.ContestID, job.Kind})
		}
	}
}

// A loop gives each job that is due a goroutine, and those take turns a step at a time.
type loop struct {
	*Runner
	urgentWorkers, otherWorkers *limit.Workers
	goroutines                  sync.WaitGroup
	running                     sync.Map // the set of jobIDs

	mu         sync.Mutex
	lastLogged time.Time
}

// start works on a job until it has no more to do or fails, unless that is under way.
func (l *loop) start(ctx context.Context, id jobID) {
	if _, running := l.running.LoadOrStore(id, true); running {
		return
	}
	workers := l.otherWorkers
	if id.kind == repository.JobSeries || id.kind == repository.JobSpread {
		workers = l.urgentWorkers
	}
	l.goroutines.Go(func() {
		defer l.running.Delete(id)
		for more := true; more && ctx.Err() == nil; {
			workers.Do(ctx, func() {
				var err error
				more, err = l.step(ctx, id)
				if ctx.Err() == nil {
					l.report(err)
				}
			})
		}
	})
}

func (l *loop) report(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil && time.Since(l.lastLogged) >= failuresLoggedEvery {
		l.lastLogged = time.Now()
		l.log.Error("background work failed and will be tried again", "error", err)
	}
}
