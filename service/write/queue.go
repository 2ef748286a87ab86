package write

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/internal/panics"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

const (
	// maxWriters is how many partitions commit at once. It is below the size of the write pool, which also
	// serves settings, profiles and jobs. A partition stops counting as a writer when it has to wait for
	// its lock, or for a commit that it shares with others.
	maxWriters = 8
	// maxContestWriters is how many of those may belong to one contest, which leaves room for the others.
	maxContestWriters = maxWriters - 1
	// One contest can fill only a part of the room for queued events.
	maxContestQueue = 10_000
	maxTotalQueue   = 50_000
	// Once this many events are queued, contests that wait for their locks may queue
	// no more. The rest of the room is for contests that can commit.
	maxQueueWhileLocked = maxTotalQueue / 2
	// maxQueuedContests bounds the transactions that wait, since each contest needs its own.
	maxQueuedContests = 1000
	// maxQueueWait is how long a write waits for its turn.
	maxQueueWait = 5 * time.Second
)

// A queuedWrite is a request that waits for its commit.
type queuedWrite struct {
	request    ranking.Request
	partitions ranking.Partitions // the router's guess, which is checked under the lock
	since      time.Time

	done    chan struct{} // closed once the fields below are set
	receipt Receipt
	err     error
	trace   store.Trace
}

// A commitFunc writes a batch. What it passes to later runs before the batch is answered, and
// in the order of the commits, but no longer holds up the next batch.
type commitFunc func(ctx context.Context, partitionID string, batch []*queuedWrite, later func(func())) error

// queues turn many writes into few transactions. A partition with writes
// has one goroutine, which takes all that waits, commits it and looks again.
// No timer is needed: the next batch gathers while the last is flushed to disk.
type queues struct {
	batchEvents int
	commit      commitFunc
	writers     *limit.Gate // by contest; a slot is taken for one batch
	draining    sync.WaitGroup

	mu          sync.Mutex
	byPartition map[string]*queue
	byContest   map[string]*contestLoad
	events      int // in queues, and in batches that had to wait
	closed      bool
}

type queue struct {
	*contestLoad
	partitionID string
	writes      []*queuedWrite
	locked      bool // whether the batch under way had to wait for the partition's lock
}

// A contestLoad is what the queues of a contest's partitions have in common, so that the limits hold for them together.
type contestLoad struct {
	queues, events int
}

func newQueues(batchEvents int, commit commitFunc) *queues {
	return &queues{
		batchEvents: batchEvents, commit: commit,
		writers:     limit.NewGate(maxContestWriters, maxWriters),
		byPartition: map[string]*queue{},
		byContest:   map[string]*contestLoad{},
	}
}

// submit returns once the request is committed or refused.
func (qs *queues) submit(
	ctx context.Context, partitionID string, n ranking.Partitions, r ranking.Request,
) (Receipt, error) {
	w := &queuedWrite{request: r, partitions: n, since: time.Now(), done: make(chan struct{})}
	if err := qs.push(partitionID, w); err != nil {
		return Receipt{}, err
	}
	select {
	case <-w.done:
		store.AddTrace(ctx, w.trace)
		return w.receipt, w.err
	case <-time.After(maxQueueWait + timeoutFor(r)):
		return Receipt{}, ranking.Unavailable.Errorf("database_unavailable",
			"the database did not confirm the write in time; try again with the same event_id")
	}
}

func (qs *queues) push(partitionID string, w *queuedWrite) error {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	contestID := ranking.ContestOf(partitionID)
	q := qs.byPartition[partitionID]
	load := qs.byContest[contestID]
	events := len(w.request.Drafts)
	switch {
	case qs.closed:
		return ranking.Unavailable.Errorf("shutting_down", "this instance is shutting down; try again")
	case load != nil && load.events+events > maxContestQueue:
		return ranking.Busy.Errorf("contest_busy", "%d events already wait for this contest; slow down", load.events)
	case q != nil && q.locked && qs.events+events > maxQueueWhileLocked:
		return ranking.Busy.Errorf("contest_busy",
			"this contest's writes wait for its lock, and %d events wait in this instance; slow down", qs.events)
	case qs.events+events > maxTotalQueue:
		return ranking.Unavailable.Errorf("overloaded", "%d events already wait in this instance; slow down", qs.events)
	case load == nil && len(qs.byContest) >= maxQueuedContests:
		return ranking.Unavailable.Errorf("overloaded",
			"%d contests already wait to write in this instance; slow down", len(qs.byContest))
	case load == nil:
		load = &contestLoad{}
		qs.byContest[contestID] = load
	}
	if q == nil {
		q = &queue{contestLoad: load, partitionID: partitionID}
		qs.byPartition[partitionID] = q
		load.queues++
		qs.draining.Go(func() { qs.drain(q) })
	}
	q.writes = append(q.writes, w)
	q.events += events
	qs.events += events
	return nil
}

func (qs *queues) drain(q *queue) {
	var answering sync.WaitGroup
	for more := true; more; more = qs.hasMore(q) {
		// This cannot fail, since its context never ends.
		free, _ := qs.writers.Acquire(context.Background(), ranking.ContestOf(q.partitionID))
		batch := qs.take(q)
		var cost store.Trace
		var rest []func()
		later := func(step func()) { rest = append(rest, step) }
		err := qs.commitAsWriter(store.WithTrace(context.Background(), &cost), q, batch, later, free)
		answer := func() {
			for _, step := range rest {
				err = cmp.Or(err, panics.Catch(func() error { step(); return nil }))
			}
			for _, w := range batch {
				w.trace, w.err = cost, cmp.Or(err, w.err)
				close(w.done)
			}
		}
		if answering.Wait(); qs.isWaitedFor(q) {
			answering.Go(answer)
		} else {
			answer() // So the queue never ends while a batch is being answered.
		}
	}
}

func (qs *queues) isWaitedFor(q *queue) bool {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	return len(q.writes) > 0
}

// commitAsWriter commits a batch and frees the writer's slot that the caller took.
// It frees the slot early if the batch has to wait for the partition's lock, since
// an instance that is paused may hold that lock for seconds. So it does for a shared commit.
func (qs *queues) commitAsWriter(
	ctx context.Context, q *queue, batch []*queuedWrite, later func(func()), free func(),
) error {
	free = sync.OnceFunc(free)
	defer free()
	if len(batch) == 0 {
		return nil
	}
	events, counted := 0, 0
	for _, w := range batch {
		events += len(w.request.Drafts)
	}
	// A batch that waits counts as queued again, because the number of writers no longer bounds the memory of such batches.
	mark := func(queued int, isLocked bool) {
		qs.mu.Lock()
		defer qs.mu.Unlock()
		qs.events += queued - counted
		counted, q.locked = queued, isLocked
	}
	defer mark(0, false)
	onWait := func(wait repository.Wait) {
		mark(events, wait == repository.ForLock)
		free()
	}
	return qs.commit(repository.WithWaitHook(ctx, onWait), q.partitionID, batch, later)
}

// take returns the next batch, and refuses the writes that have waited too long.
func (qs *queues) take(q *queue) []*queuedWrite {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	var batch []*queuedWrite
	for room := qs.batchEvents; len(q.writes) > 0; {
		w := q.writes[0]
		events := len(w.request.Drafts)
		if len(batch) > 0 && events > room {
			break
		}
		q.writes[0] = nil
		q.writes = q.writes[1:]
		q.events -= events
		qs.events -= events
		if time.Since(w.since) > maxQueueWait {
			w.err = ranking.Unavailable.Errorf("overloaded",
				"the write waited %v for its turn and was not made; try again", maxQueueWait)
			close(w.done)
			continue
		}
		batch = append(batch, w)
		room -= events
	}
	return batch
}

// hasMore reports whether a queue has more writes, and forgets it if not.
func (qs *queues) hasMore(q *queue) bool {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	if len(q.writes) > 0 {
		return true
	}
	delete(qs.byPartition, q.partitionID)
	q.queues--
	if q.queues == 0 {
		delete(qs.byContest, ranking.ContestOf(q.partitionID))
	}
	return false
}

func (qs *queues) queuedEvents() int {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	return qs.events
}

func (qs *queues) close() {
	qs.mu.Lock()
	qs.closed = true
	qs.mu.Unlock()
	qs.draining.Wait()
}
