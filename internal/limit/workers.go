package limit

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// A step that has run for stalledAfter is most likely waiting for a lock.
	stalledAfter = 500 * time.Millisecond
	// maxStalledSteps is more than the locks that a paused instance can hold.
	maxStalledSteps = 16
)

// Workers run the steps of jobs a few at a time, in order of arrival. A step that stalls
// stops counting as one of the few, so that it holds up no other.
type Workers struct {
	working *semaphore.Weighted
	running *semaphore.Weighted // stalled or not
}

// NewWorkers returns workers that run count steps at once, not counting stalled ones.
func NewWorkers(count int64) *Workers {
	return &Workers{working: semaphore.NewWeighted(count), running: semaphore.NewWeighted(count + maxStalledSteps)}
}

// Do calls step in its turn, unless ctx ends first.
func (w *Workers) Do(ctx context.Context, step func()) {
	if w.running.Acquire(ctx, 1) != nil {
		return
	}
	defer w.running.Release(1)
	if w.working.Acquire(ctx, 1) != nil {
		return
	}
	release := sync.OnceFunc(func() { w.working.Release(1) })
	defer release()
	defer time.AfterFunc(stalledAfter, release).Stop()
	step()
}
