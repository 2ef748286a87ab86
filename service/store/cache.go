package store

import (
	"context"
	"errors"
	"time"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

// ErrBypass says that the cache cannot answer, so that the database must.
var ErrBypass = errors.New("the cache cannot answer")

// UpdateCache applies a commit to its partition's cached boards.
//
// It is needed even if the commit changed nothing. A client that is told that its retry was a
// duplicate expects to read the first try, which another instance may not have applied to the cache yet.
func (s *Store) UpdateCache(ctx context.Context, commit ranking.Commit) {
	if s.cache != nil {
		defer TraceRedis(ctx, time.Now())
		s.CacheFailed(s.cache.Apply(ctx, commit))
	}
}

// DropCache deletes a partition's cached boards.
func (s *Store) DropCache(ctx context.Context, partitionID string) {
	if s.cache != nil {
		defer TraceRedis(ctx, time.Now())
		s.CacheFailed(s.cache.Drop(ctx, partitionID))
	}
}

// CacheFailed logs an error of the cache, and reports whether there was one. No
// client needs to hear of it: a read can use the database, and a missed update is
// noticed within [cache.TrustFor].
func (s *Store) CacheFailed(err error) bool {
	if err != nil {
		s.log.Debug("cache call failed", "error", err)
	}
	return err != nil
}

// CachedVersion asks Redis which version of a partition it holds. It compares that with the database's
// version if fresh is set, or if nobody has done so for [cache.TrustFor]. The head's Partition is nil if
// the cache is empty or was wrong, and so needs a fill. If Redis fails, the error is [ErrBypass].
func (s *Store) CachedVersion(ctx context.Context, partitionID string, fresh bool) (cache.Head, error) {
	began := time.Now()
	head, err := s.cache.Head(ctx, partitionID)
	TraceRedis(ctx, began)
	if s.CacheFailed(err) {
		return head, ErrBypass
	}
	if head.Partition == nil || head.Trusted && !fresh {
		return head, nil
	}
	readPartition := s.PartitionAtOnce
	// The checks of all a contest's partitions fall due together. They queue, or they would take every
	// connection.
	if head.Partition.Number() > 0 {
		readPartition = s.Partition
	}
	stored, err := readPartition(ctx, partitionID)
	if err != nil {
		return head, err
	}
	defer TraceRedis(ctx, time.Now())
	head, err = s.cache.Reconcile(ctx, head, stored)
	if s.CacheFailed(err) {
		return head, ErrBypass
	}
	return head, nil
}

type headsKey struct{}

// WithVersionsOf asks Redis for the versions of several partitions at once, for the reads that one request makes next.
func (s *Store) WithVersionsOf(ctx context.Context, partitionIDs []string) context.Context {
	if s.cache == nil {
		return ctx
	}
	defer TraceRedis(ctx, time.Now())
	heads, err := s.cache.Peek(ctx, partitionIDs...)
	if s.CacheFailed(err) {
		return ctx
	}
	return context.WithValue(ctx, headsKey{}, heads)
}

// KnownVersion returns what [Store.WithVersionsOf] has found of a partition, if that can be served without a check.
func KnownVersion(ctx context.Context, partitionID string) (cache.Head, bool) {
	heads, _ := ctx.Value(headsKey{}).([]cache.Head)
	for _, head := range heads {
		if head.Trusted && head.Partition.ID == partitionID {
			return head, true
		}
	}
	return cache.Head{}, false
}
