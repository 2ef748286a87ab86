package read

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/internal/panics"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// A deep cache is too large to fill during a read. A read that finds a deep board missing or behind
// starts a backfill, and is answered by the database meanwhile. This file runs the backfill in the
// background and gives it snapshots. What each snapshot adds to Redis is up to [cache.Backfill].

const (
	// maxBackfills is how many boards an instance backfills at once.
	maxBackfills = 4
	// retryPause is the least time between two tries on one board, since any read may start one.
	retryPause = 20 * time.Millisecond
	// failurePause is the wait after a backfill that Redis broke off. A Redis that is too small breaks off
	// every one.
	failurePause = time.Second
	// maxLocks is how often one backfill may hold up its partition's writes.
	maxLocks = 5
)

// A Backfiller runs an instance's backfills.
type Backfiller struct {
	store *store.Store
	cache *cache.Cache
	log   *slog.Logger

	ctx        context.Context // ends at Close
	stop       context.CancelFunc
	goroutines sync.WaitGroup

	mu      sync.Mutex
	running map[backfillID]bool
}

type backfillID struct {
	partitionID string
	board       ranking.Board
}

// NewBackfiller returns a Backfiller, which must be closed.
func NewBackfiller(s *store.Store, c *cache.Cache, log *slog.Logger) *Backfiller {
	ctx, stop := context.WithCancel(context.Background())
	return &Backfiller{store: s, cache: c, log: log, ctx: ctx, stop: stop, running: map[backfillID]bool{}}
}

// Start backfills a board in the background. It does nothing if that is under way,
// or if too many other backfills are. A later read will then ask again.
func (b *Backfiller) Start(partitionID string, board ranking.Board) {
	id := backfillID{partitionID, board}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.running[id] || len(b.running) == maxBackfills || b.ctx.Err() != nil {
		return
	}
	b.running[id] = true
	b.goroutines.Go(func() {
		b.report(partitionID, panics.Catch(func() error { return b.run(b.ctx, id, true) }))
		time.Sleep(retryPause)
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.running, id)
	})
}

func (b *Backfiller) report(partitionID string, err error) {
	switch {
	case errors.Is(err, panics.ErrPanicked):
		b.log.Error("filling the cache failed", "contest_id", partitionID, "error", err)
	case errors.Is(err, cache.ErrBackfillBroken):
		b.log.Warn("filling the cache failed; if that goes on, Redis may be too small for cache_size",
			"contest_id", partitionID, "error", err)
	default:
		b.store.CacheFailed(err)
		return
	}
	select {
	case <-b.ctx.Done():
	case <-time.After(failurePause):
	}
}

// CatchUp brings a board that Redis already holds up to date before it returns.
func (b *Backfiller) CatchUp(ctx context.Context, partitionID string, board ranking.Board) error {
	return b.run(ctx, backfillID{partitionID, board}, false)
}

// run takes a new snapshot for each step, so that none stays open for long. If a
// write overtakes the last step, it does the rest under the partition's lock.
func (b *Backfiller) run(ctx context.Context, id backfillID, create bool) error {
	fill, err := b.cache.BeginBackfill(ctx, id.partitionID, id.board, create)
	if err != nil {
		return err
	}
	type backfillStep = func(context.Context, *ranking.Partition, cache.StoredBoard) error
	onBoard := func(step backfillStep) func(*repository.Snapshot) error {
		return func(snapshot *repository.Snapshot) error {
			standing, err := snapshot.Standing(id.board)
			if err != nil {
				return err
			}
			return step(ctx, snapshot.Partition, standing)
		}
	}
	for err == nil && ctx.Err() == nil && !fill.Ended() && !fill.Overtaken() {
		err = b.store.Read(ctx, id.partitionID, store.ReadTimeout, onBoard(fill.Step))
	}
	for locks := 0; err == nil && ctx.Err() == nil && !fill.Ended() && locks < maxLocks; locks++ {
		err = b.store.ReadLocked(ctx, id.partitionID, onBoard(fill.FinishLocked))
	}
	return cmp.Or(err, fill.Err())
}

// Running returns how many backfills are under way.
func (b *Backfiller) Running() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.running)
}

// Close stops every backfill, and waits for them.
func (b *Backfiller) Close() {
	b.mu.Lock()
	b.stop()
	b.mu.Unlock()
	b.goroutines.Wait()
}
