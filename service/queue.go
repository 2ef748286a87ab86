package service

import (
	"context"
	"sync"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

const (
	// DefaultWriteBatch is the default of [Config.WriteBatch].
	DefaultWriteBatch = 1000
	// MaxWriteBatch keeps every list of ids within what one statement takes.
	MaxWriteBatch = 5000

	// maxWriters is how many contests commit at once. It is below the size of
	// the write pool, which also serves settings, profiles and jobs.
	maxWriters = 8
	// One contest can fill only a part of the room for queued events.
	maxContestQueue = 10_000
	maxTotalQueue   = 50_000
	// maxQueuedContests each need a transaction, however few events they have.
	maxQueuedContests = 1000
	// maxQueueWait is how long a write waits for its turn.
	maxQueueWait = 5 * time.Second
)

// A queuedWrite is a request that waits for its commit.
type queuedWrite struct {
	request ranking.Request
	since   time.Time

	done    chan struct{} // closed once the fields below are set
	receipt Receipt
	err     error
	trace   Trace
}

// writeQueues turns many writes into few transactions. A contest with writes
// has one goroutine, which takes all that waits, commits it and looks again.
// No timer is needed: the next batch gathers while the last is flushed to disk.
type writeQueues struct {
	batchEvents int
	commit      func(ctx context.Context, contestID string, batch []*queuedWrite) error
	writers     chan struct{} // taken in order of arrival, for one batch at a time
	draining    sync.WaitGroup

	mu        sync.Mutex
	byContest map[string]*contestQueue
	events    int
	closed    bool
}

type contestQueue struct {
	writes []*queuedWrite
	events int
}

func newWriteQueues(batchEvents int, commit func(context.Context, string, []*queuedWrite) error) *writeQueues {
	return &writeQueues{
		batchEvents: batchEvents, commit: commit,
		writers: make(chan struct{}, maxWriters), byContest: map[string]*contestQueue{},
	}
}

// submit returns once the request is committed or refused.
func (qs *writeQueues) submit(ctx context.Context, contestID string, r ranking.Request) (Receipt, error) {
	w := &queuedWrite{request: r, since: time.Now(), done: make(chan struct{})}
	if err := qs.push(contestID, w); err != nil {
		return Receipt{}, err
	}
	select {
	case <-w.done:
		traceOf(ctx).add(&w.trace)
		return w.receipt, w.err
	case <-time.After(maxQueueWait + timeoutFor(r)):
		return Receipt{}, ranking.Unavailable.Errorf("database_unavailable",
			"the database did not confirm the write in time; try again with the same event_id")
	}
}

func (qs *writeQueues) push(contestID string, w *queuedWrite) error {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	q, events := qs.byContest[contestID], len(w.request.Drafts)
	switch {
	case qs.closed:
		return ranking.Unavailable.Errorf("shutting_down", "this instance is shutting down; try again")
	case q != nil && q.events+events > maxContestQueue:
		return ranking.Busy.Errorf("contest_busy", "%d events already wait for this contest; slow down", q.events)
	case qs.events+events > maxTotalQueue:
		return ranking.Unavailable.Errorf("overloaded", "%d events already wait in this instance; slow down", qs.events)
	case q == nil && len(qs.byContest) >= maxQueuedContests:
		return ranking.Unavailable.Errorf("overloaded", "%d contests already wait to write in this instance; slow down", len(qs.byContest))
	case q == nil:
		q = &contestQueue{}
		qs.byContest[contestID] = q
		qs.draining.Go(func() { qs.drain(contestID) })
	}
	q.writes = append(q.writes, w)
	q.events += events
	qs.events += events
	return nil
}

func (qs *writeQueues) drain(contestID string) {
	for more := true; more; more = qs.keep(contestID) {
		qs.writers <- struct{}{}
		batch := qs.take(contestID)
		var trace Trace
		var err error
		if len(batch) > 0 {
			err = qs.commit(WithTrace(context.Background(), &trace), contestID, batch)
		}
		<-qs.writers
		for _, w := range batch {
			if w.trace = trace; err != nil {
				w.err = err
			}
			close(w.done)
		}
	}
}

// take returns the next batch, and refuses the writes that have waited too long.
func (qs *writeQueues) take(contestID string) []*queuedWrite {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	q := qs.byContest[contestID]
	var batch []*queuedWrite
	for room := qs.batchEvents; len(q.writes) > 0; {
		w := q.writes[0]
		events := len(w.request.Drafts)
		if len(batch) > 0 && events > room {
			break
		}
		q.writes[0], q.writes = nil, q.writes[1:]
		q.events -= events
		qs.events -= events
		if time.Since(w.since) > maxQueueWait {
			w.err = ranking.Unavailable.Errorf("overloaded", "the write waited %v for its turn and was not made; try again", maxQueueWait)
			close(w.done)
			continue
		}
		batch = append(batch, w)
		room -= events
	}
	return batch
}

// keep reports whether a contest has more writes, and forgets it if not.
func (qs *writeQueues) keep(contestID string) bool {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	if len(qs.byContest[contestID].writes) > 0 {
		return true
	}
	delete(qs.byContest, contestID)
	return false
}

func (qs *writeQueues) close() {
	qs.mu.Lock()
	qs.closed = true
	qs.mu.Unlock()
	qs.draining.Wait()
}
