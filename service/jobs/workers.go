package jobs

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

// A workerPool runs the steps of jobs a few at a time, in order of arrival. A step that stalls
// stops counting as one of the few, so that it holds up no other.
type workerPool struct {
	working *semaphore.Weighted
	running *semaphore.Weighted // stalled or not
}

// newWorkerPool returns a pool that runs count steps at once, not counting stalled ones.
func newWorkerPool(count int64) *workerPool {
	return &workerPool{
		working: semaphore.NewWeighted(count),
		running: semaphore.NewWeighted(count + maxStalledSteps),
	}
}

// do calls step in its turn, unless ctx ends first.
func (w *workerPool) do(ctx context.Context, step func()) {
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
