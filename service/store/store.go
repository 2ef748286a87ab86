// Package store is how the rest of the service reaches a contest's data. It gives
// every snapshot and transaction a time limit, shares the read connections fairly,
// and keeps the cache in step with the database.
package store

import (
	"context"
	"log/slog"
	"time"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// The time limits of one call to the database.
const (
	ReadTimeout  = 3 * time.Second
	WriteTimeout = 10 * time.Second
	// SlowTimeout is for work that is slow on purpose, such as bulk loads and the
	// baselines of a comparison.
	SlowTimeout = time.Minute
)

// ReadWidth is how many snapshots one contest may have at once.
const ReadWidth = 7

// A Store is the database, with the cache in front of it if there is one.
type Store struct {
	db    *repository.DB
	cache *cache.Cache // nil if there is none
	log   *slog.Logger
	clock func() time.Time

	snapshots, queries, topProfiles *limit.Gate
	partitions                      SharedCalls[string, *ranking.Partition]
	sharedCommits                   BatchedCalls[struct{}, *repository.Tx, []error]
}

// New returns a Store. The cache may be nil.
func New(db *repository.DB, c *cache.Cache, log *slog.Logger, clock func() time.Time) *Store {
	return &Store{
		db: db, cache: c, log: log, clock: clock,
		// The gates divide the 16 connections of the read pool. Together they take 14,
		// so version checks and health probes, which pass no gate, always find one.
		snapshots:   limit.NewGate(ReadWidth, 9),
		queries:     limit.NewGate(2, 3),
		topProfiles: limit.NewGate(1, 2),

		sharedCommits: BatchedCalls[struct{}, *repository.Tx, []error]{MaxWait: maxShareWait},
	}
}

// Now is the time by the service's clock, which a test may set.
func (s *Store) Now() ranking.Instant { return ranking.InstantOf(s.clock()) }

// WithOwnTimeout returns a context that ends after a timeout, and not when ctx does. A
// client that hangs up may be sharing its query with others, and cancelling a
// query would also close its connection.
func WithOwnTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), timeout)
}

// Write calls fn with a partition locked, commits, and updates the cache. It
// returns the partition as the commit left it.
func (s *Store) Write(
	ctx context.Context, partitionID string, timeout time.Duration, fn func(*repository.Tx) error,
) (*ranking.Partition, error) {
	commit, err := s.Commit(ctx, partitionID, timeout, fn)
	if err != nil {
		return nil, err
	}
	s.UpdateCache(ctx, commit)
	return &commit.Partition, nil
}

// Commit is the first half of [Store.Write]. If it changes anything, the caller must
// update or drop the cache before it answers a client.
func (s *Store) Commit(
	ctx context.Context, partitionID string, timeout time.Duration, fn func(*repository.Tx) error,
) (ranking.Commit, error) {
	return s.commitAfterSeals(ctx, partitionID, timeout, s.db.Write, fn)
}

// A writeFunc is [repository.DB.Write], or another way to run a transaction.
type writeFunc func(ctx context.Context, partitionID string, fn func(*repository.Tx) error) (ranking.Commit, error)

// commitAfterSeals first seals any period that seal_after has made due, so that fn's events cannot change it.
// The seal is committed by itself, because fn may still roll back.
func (s *Store) commitAfterSeals(
	ctx context.Context, partitionID string, timeout time.Duration, write writeFunc, fn func(*repository.Tx) error,
) (ranking.Commit, error) {
	ctx, cancel := WithOwnTimeout(ctx, timeout)
	defer cancel()
	for {
		var sealed bool
		began := time.Now()
		commit, err := write(ctx, partitionID, func(tx *repository.Tx) (err error) {
			if sealed, err = tx.SealDue(s.Now()); sealed || err != nil {
				return err
			}
			return fn(tx)
		})
		TraceDatabase(ctx, began)
		if !sealed || err != nil {
			return commit, err
		}
		s.UpdateCache(ctx, commit)
	}
}
