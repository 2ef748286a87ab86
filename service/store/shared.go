package store

import (
	"context"
	"sync"
	"time"

	"github.com/leaderboard-dev/leaderboard/internal/panics"
)

// SharedCalls lets concurrent callers with one key share a call to Redis or the database.
// Its zero value is ready to use.
//
// It differs from singleflight in one way: a caller never joins a call that is
// already running, but waits for the next. Joining would serve old data:
//
//  1. A call reads a board.
//  2. A write commits, and its client gets the reply.
//  3. That client joins the call, and is given the board without its own write.
type SharedCalls[K comparable, V any] struct{ batcher BatchedCalls[K, struct{}, V] }

// Do waits for the next call of a key, and returns its result. That call runs the fn of the first caller
// to join it. fn must set its own time limit.
func (g *SharedCalls[K, V]) Do(ctx context.Context, key K, fn func(context.Context) (V, error)) (V, error) {
	value, _, err := g.batcher.Do(ctx, key, nil, 0, func(ctx context.Context, _ []struct{}) (V, error) {
		return fn(ctx)
	})
	return value, err
}

// BatchedCalls are [SharedCalls] whose callers each add items of type I to the call that
// they share. Its zero value is ready to use.
type BatchedCalls[K, I comparable, V any] struct {
	// MaxWait is how long a call waits for the running one, before it starts beside it. Zero is no limit.
	MaxWait time.Duration

	mu     sync.Mutex
	queues map[K]*queue[I, V]
}

// A queue has the running call of one key, and the next, which callers can still join.
type queue[I comparable, V any] struct{ running, next *call[I, V] }

type call[I comparable, V any] struct {
	items       []I
	indexes     map[I]int // into items
	weight      float64
	start, done chan struct{}

	value V
	err   error
	trace Trace
}

// Do adds items to the next call of a key, and returns that call's result. fn is
// given the items of all its callers, each once, and indexes says where this
// caller's are among them.
//
// weight is the share of a full call that the items take, from 0 to 1. If they do
// not fit in the next call, that one starts at once, beside the running one.
func (b *BatchedCalls[K, I, V]) Do(
	ctx context.Context, key K, items []I, weight float64, fn func(context.Context, []I) (V, error),
) (value V, indexes []int, err error) {
	c, indexes, isFirst := b.join(key, items, weight)
	if isFirst {
		b.awaitStart(key, c)
		c.err = panics.Catch(func() (err error) {
			c.value, err = fn(WithTrace(ctx, &c.trace), c.items)
			return err
		})
		b.finish(key, c)
	}
	<-c.done
	AddTrace(ctx, c.trace)
	return c.value, indexes, c.err
}

func (b *BatchedCalls[K, I, V]) join(key K, items []I, weight float64) (c *call[I, V], indexes []int, isFirst bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.queues == nil {
		b.queues = map[K]*queue[I, V]{}
	}
	q := b.queues[key]
	if q == nil {
		q = new(queue[I, V])
		b.queues[key] = q
	}
	if q.next != nil && q.next.weight+weight > 1 && !q.next.has(items) {
		close(q.next.start)
		q.next = nil
	}
	if q.next == nil {
		q.next = &call[I, V]{start: make(chan struct{}), done: make(chan struct{})}
		isFirst = true
	}
	c = q.next
	indexes = q.next.add(items, weight)
	if q.running == nil {
		q.startNext()
	}
	return c, indexes, isFirst
}

func (b *BatchedCalls[K, I, V]) awaitStart(key K, c *call[I, V]) {
	if b.MaxWait > 0 {
		defer time.AfterFunc(b.MaxWait, func() {
			b.mu.Lock()
			defer b.mu.Unlock()
			if q := b.queues[key]; q != nil && q.next == c {
				q.startNext()
			}
		}).Stop()
	}
	<-c.start
}

func (b *BatchedCalls[K, I, V]) finish(key K, c *call[I, V]) {
	close(c.done)
	b.mu.Lock()
	defer b.mu.Unlock()
	switch q := b.queues[key]; {
	case q == nil || q.running != c: // It was full or slow, and so is outside the queue.
	case q.next == nil:
		delete(b.queues, key)
	default:
		q.startNext()
	}
}

func (q *queue[I, V]) startNext() {
	q.running, q.next = q.next, nil
	close(q.running.start)
}

func (c *call[I, V]) has(items []I) bool {
	for _, item := range items {
		if _, found := c.indexes[item]; !found {
			return false
		}
	}
	return true
}

func (c *call[I, V]) add(items []I, weight float64) (indexes []int) {
	if !c.has(items) {
		c.weight += weight
	}
	if c.indexes == nil && len(items) > 0 {
		c.indexes = map[I]int{}
	}
	for _, item := range items {
		index, found := c.indexes[item]
		if !found {
			index = len(c.items)
			c.items = append(c.items, item)
			c.indexes[item] = index
		}
		indexes = append(indexes, index)
	}
	return indexes
}

// AwaitTick waits for the clock to reach a multiple of an interval, and reports
// false if ctx ends first. Pollers that use it wake together, and so can share a call.
func AwaitTick(ctx context.Context, interval time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(time.Until(time.Now().Truncate(interval).Add(interval))):
		return true
	}
}
