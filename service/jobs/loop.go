package jobs

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/internal/panics"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

const (
	pollEvery = 500 * time.Millisecond
	// catchUpRounds is the longest chain of jobs that wait for each other: a spread leaves
	// sweeps, and a series can be summed once those have ended.
	catchUpRounds = 3
)

// Run does every job as it falls due, until ctx ends. Any number of instances may
// do so at once.
func (r *Runner) Run(ctx context.Context) {
	ctx = repository.InBackground(ctx)
	var throttle limit.LogThrottle
	report := func(err error) {
		const message = "background work failed and will be tried again"
		if err != nil && throttle.Allow(message) {
			r.log.Error(message, "error", err)
		}
	}
	s := newScheduler(r, report)
	defer s.goroutines.Wait()
	s.goroutines.Go(func() {
		for running := true; running; running = store.AwaitTick(ctx, dropOrphansEvery) {
			report(panics.Catch(func() error {
				r.dropOrphans(ctx)
				return nil
			}))
		}
	})
	for running := true; running; running = store.AwaitTick(ctx, pollEvery) {
		report(panics.Catch(func() error { return s.poll(ctx) }))
	}
}

// CatchUp is [Runner.Run] for as long as there is work to do at once. A job that fails holds
// up no other, and is left for the next call. The first such failure is returned.
func (r *Runner) CatchUp(ctx context.Context) error {
	ctx = repository.InBackground(ctx)
	var once sync.Once
	var stepErr, pollErr error
	s := newScheduler(r, func(err error) { once.Do(func() { stepErr = err }) })
	s.triesOnce = true
	for rounds := 0; rounds < catchUpRounds && ctx.Err() == nil; {
		pollErr = s.poll(ctx)
		if s.awaitIdle(ctx, pollEvery) && (pollErr != nil || !s.inRound()) {
			rounds++
		}
	}
	s.goroutines.Wait()
	if ctx.Err() == nil && time.Since(time.Unix(r.orphansDroppedAt.Load(), 0)) >= dropOrphansEvery {
		r.orphansDroppedAt.Store(time.Now().Unix())
		r.dropOrphans(ctx)
	}
	return cmp.Or(stepErr, pollErr)
}
