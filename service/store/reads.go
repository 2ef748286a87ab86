package store

import (
	"cmp"
	"context"
	"time"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// Read calls fn with a snapshot of a partition, once a connection is free for it. All the partitions of a
// contest wait in one queue, so that no contest can take every connection.
func (s *Store) Read(
	ctx context.Context, partitionID string, timeout time.Duration, fn func(*repository.Snapshot) error,
) error {
	return s.ReadInQueue(ctx, ranking.ContestOf(partitionID), partitionID, timeout, fn)
}

// ReadOptimistically is [Store.Read] by way of [repository.DB.ReadOptimistically], which may call fn twice.
func (s *Store) ReadOptimistically(ctx context.Context, partitionID string, fn func(*repository.Snapshot) error) error {
	return inTurn(ctx, s.snapshots, ranking.ContestOf(partitionID), ReadTimeout, func(ctx context.Context) error {
		return s.db.ReadOptimistically(ctx, partitionID, fn)
	})
}

// ReadInQueue is [Store.Read] for a caller that must not wait behind the
// contest's own readers. It waits in a queue of its own, whose name should begin
// with a slash, as no contest's id can.
func (s *Store) ReadInQueue(
	ctx context.Context, queue, partitionID string, timeout time.Duration, fn func(*repository.Snapshot) error,
) error {
	return inTurn(ctx, s.snapshots, queue, timeout, func(ctx context.Context) error {
		return s.db.Read(ctx, partitionID, fn)
	})
}

// ReadCancelable is [Store.Read] for a long read that nobody shares. It ends with ctx.
func (s *Store) ReadCancelable(ctx context.Context, partitionID string, fn func(*repository.Snapshot) error) error {
	leave, err := s.snapshots.Enter(ranking.ContestOf(partitionID), ReadTimeout)
	if err != nil {
		return err
	}
	defer leave()
	return s.db.Read(ctx, partitionID, fn)
}

// ReadLocked calls fn with a snapshot that stays current, because the partition's
// writes wait until fn returns.
func (s *Store) ReadLocked(ctx context.Context, partitionID string, fn func(*repository.Snapshot) error) error {
	// fn's error may come from Redis. It is kept apart, or the repository would report it as a failure of
	// the database.
	var fnErr error
	_, err := s.Commit(ctx, partitionID, WriteTimeout, func(tx *repository.Tx) error {
		fnErr = fn(&tx.Snapshot)
		return repository.ErrUnchanged
	})
	return cmp.Or(err, fnErr)
}

// Query calls fn, which runs a single statement, when it is the queue's turn. The
// queue is a contest's id, or a name as for [Store.ReadInQueue]. Queries never wait
// for snapshots, so one may be made while a snapshot is open.
func (s *Store) Query(ctx context.Context, queue string, fn func(context.Context) error) error {
	return inTurn(ctx, s.queries, queue, ReadTimeout, fn)
}

// QueryForTop is [Store.Query] for the profiles of a cached top. It has connections
// of its own, so that the top does not wait behind the profiles of every rank.
func (s *Store) QueryForTop(ctx context.Context, contestID string, fn func(context.Context) error) error {
	return inTurn(ctx, s.topProfiles, contestID, ReadTimeout, fn)
}

func inTurn(
	ctx context.Context, gate *limit.Gate, queue string, timeout time.Duration, fn func(context.Context) error,
) error {
	defer TraceDatabase(ctx, time.Now())
	ctx, cancel := WithOwnTimeout(ctx, timeout)
	defer cancel()
	leave, err := gate.Enter(queue, timeout*2/3) // The last third is for the read itself.
	if err != nil {
		return err
	}
	defer leave()
	return fn(ctx)
}

// Readers returns how many reads of the database run or wait.
func (s *Store) Readers() int {
	return s.snapshots.Readers() + s.queries.Readers() + s.topProfiles.Readers()
}

// Partition returns a partition as last committed. Concurrent callers share one
// query and its result, which they must not change.
func (s *Store) Partition(ctx context.Context, id string) (*ranking.Partition, error) {
	return s.partitions.Do(ctx, id, func(ctx context.Context) (p *ranking.Partition, err error) {
		err = s.Query(ctx, ranking.ContestOf(id), func(ctx context.Context) (err error) {
			p, err = s.db.Partition(ctx, id)
			return err
		})
		return p, err
	})
}

// PartitionAtOnce is [Store.Partition] for a caller that must not wait behind readers.
func (s *Store) PartitionAtOnce(ctx context.Context, id string) (*ranking.Partition, error) {
	defer TraceDatabase(ctx, time.Now())
	ctx, cancel := WithOwnTimeout(ctx, ReadTimeout)
	defer cancel()
	return s.db.Partition(ctx, id)
}
