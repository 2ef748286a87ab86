// Package limit bounds what an instance spends, in such a way that one busy or stalled
// contest or client cannot starve the others.
//
// Work that runs at once is bounded by a [semaphore.Weighted], or by a [Gate] if contests
// must share it fairly. A [Budget] bounds what is held for clients, and a [LogThrottle] the log.
package limit

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// One contest can take only a part of the room for reads that wait at a gate.
const maxContestReaders, maxTotalReaders = 2000, 8000

// A Gate is a semaphore that is shared fairly among keys, such as the ids of contests.
//
// A caller first waits for one of its key's slots, and then for one of the gate's, each in
// order of arrival. So however many callers wait for a hot contest, only a few of them are
// ahead of another contest's caller.
type Gate struct {
	perKey  int64
	slots   *semaphore.Weighted
	readers atomic.Int64 // that run or wait after a call of Enter

	mu     sync.Mutex
	queues map[string]*queue
}

// A queue exists only while somebody holds one of its key's slots, or waits for one.
type queue struct {
	key     string
	slots   *semaphore.Weighted
	members int
}

// NewGate returns a gate that has total slots, of which one key may hold perKey.
func NewGate(perKey, total int64) *Gate {
	return &Gate{perKey: perKey, slots: semaphore.NewWeighted(total), queues: map[string]*queue{}}
}

// Acquire waits for a slot, and fails only if ctx ends first.
func (g *Gate) Acquire(ctx context.Context, key string) (release func(), err error) {
	q, _ := g.join(key)
	if err := g.take(ctx, q); err != nil {
		g.quit(q)
		return nil, err
	}
	return func() { g.release(q) }, nil
}

// TryAcquire takes a slot if it can do so without waiting.
func (g *Gate) TryAcquire(key string) (release func(), ok bool) {
	q, _ := g.join(key)
	if !g.tryTake(q) {
		g.quit(q)
		return nil, false
	}
	return func() { g.release(q) }, true
}

// Enter is [Gate.Acquire] for a read. It refuses the read, with an error for the client,
// if too many reads are waiting already or once it has waited for maxWait.
func (g *Gate) Enter(contestID string, maxWait time.Duration) (leave func(), err error) {
	q, ofContest := g.join(contestID)
	if ofContest > maxContestReaders { // It must not count towards the total, even for a moment.
		g.quit(q)
		return nil, ranking.Busy.Errorf("contest_busy",
			"%d reads already wait for this contest; slow down", maxContestReaders)
	}
	switch {
	case g.readers.Add(1) > maxTotalReaders:
		err = ranking.Unavailable.Errorf("overloaded",
			"%d reads already wait in this instance; slow down", maxTotalReaders)
	case !g.takeWithin(maxWait, q):
		err = ranking.Unavailable.Errorf("overloaded", "the read waited %v for its turn; try again", maxWait)
	default:
		return func() {
			g.release(q)
			g.readers.Add(-1)
		}, nil
	}
	g.quit(q)
	g.readers.Add(-1)
	return nil, err
}

// Readers returns how many reads run or wait.
func (g *Gate) Readers() int { return int(g.readers.Load()) }

// join returns a key's queue, and how many members it has with the caller.
func (g *Gate) join(key string) (q *queue, members int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	q = g.queues[key]
	if q == nil {
		q = &queue{key: key, slots: semaphore.NewWeighted(g.perKey)}
		g.queues[key] = q
	}
	q.members++
	return q, q.members
}

func (g *Gate) quit(q *queue) {
	g.mu.Lock()
	defer g.mu.Unlock()
	q.members--
	if q.members == 0 {
		delete(g.queues, q.key)
	}
}

// take takes a slot of the queue and one of the gate, or else neither.
func (g *Gate) take(ctx context.Context, q *queue) error {
	if err := q.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	err := g.slots.Acquire(ctx, 1)
	if err != nil {
		q.slots.Release(1)
	}
	return err
}

func (g *Gate) tryTake(q *queue) bool {
	if !q.slots.TryAcquire(1) {
		return false
	}
	ok := g.slots.TryAcquire(1)
	if !ok {
		q.slots.Release(1)
	}
	return ok
}

// takeWithin sets a timer only if it has to wait, which most reads do not.
func (g *Gate) takeWithin(maxWait time.Duration, q *queue) bool {
	if g.tryTake(q) {
		return true
	}
	ctx, cancel := context.WithTimeout(context.Background(), maxWait)
	defer cancel()
	return g.take(ctx, q) == nil
}

func (g *Gate) release(q *queue) {
	g.slots.Release(1)
	q.slots.Release(1)
	g.quit(q)
}
