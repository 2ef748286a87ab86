package read

import (
	"context"
	"errors"
	"time"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// This file is the main path of GET /contests/{id}/leaderboard. The top 50 comes from the cache. On a
// miss it comes from the database's index, and is stored in the cache for the next reader.
//
// Three terms recur:
//
//   - A selection says which entries to show. For the top 50 it is a [ranking.Window].
//   - A partition is the part of a contest that has its own log and version. Most contests have one.
//   - A head is what Redis knows of a partition: its version and its settings.

// fromRedis is the first layer of every read; see layers.go. It answers from the cached top, or
// from the rest of a deep cache.
func (r *Reader) fromRedis(ctx context.Context, q Query, selection ranking.Selection) (*Page, error) {
	if r.cache == nil || q.wantsDetails() {
		return nil, store.ErrBypass
	}
	// Most users are below the top, and it is not worth loading after each commit just to see that.
	if last := r.tops.last(q); last != nil && last.lacks(selection) && !q.Fresh {
		if page, err := r.readDeep(ctx, q, last.partition, selection); !errors.Is(err, store.ErrBypass) {
			return page, err
		}
	}
	t, err := r.currentTop(ctx, q)
	if err != nil {
		return nil, err
	}
	return r.selectFrom(ctx, q, t, selection)
}

// currentTop returns the top of a board at its partition's current version.
func (r *Reader) currentTop(ctx context.Context, q Query) (*top, error) {
	// Most hits cost only this round trip to Redis, because the top is still in
	// this process from an earlier read of the same version.
	head, err := r.cachedVersion(ctx, q)
	if err != nil {
		return nil, err
	}
	if t := r.recentTop(q, head.Partition); t != nil {
		store.TraceCache(ctx, store.Hit)
		return t, nil
	}
	t, err := r.loads.Do(ctx, q, func(ctx context.Context) (*top, error) {
		t, err := r.loadFromZSet(ctx, q, head)
		if err == nil {
			r.tops.keep(q, t)
		}
		return t, err
	})
	if err == nil && head.Partition != nil && t.partition.Version.Counter < head.Partition.Version.Counter {
		return nil, store.ErrBypass // Redis has failed over to older data since it gave the head.
	}
	return t, err
}

// loadFromZSet reads a top from Redis, and turns to the index if it is not there.
func (r *Reader) loadFromZSet(ctx context.Context, q Query, head cache.Head) (*top, error) {
	if head.Partition == nil {
		return r.fillFromIndex(ctx, q, head.Ticket)
	}
	board, err := r.chooseBoard(q, head.Partition)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	head, entries, err := r.cache.Top(ctx, q.ContestID, board) // ZRANGE, in cache/lua/top.lua
	store.TraceRedis(ctx, began)
	switch {
	case r.store.CacheFailed(err), head.Full:
		// Redis failed, or holds as many of this partition's boards as it may. A fill would be refused, and
		// would only slow the read.
		return nil, store.ErrBypass
	case entries == nil || !head.Trusted:
		// The ZSet is missing, or its version was not checked against the database lately.
		return r.fillFromIndex(ctx, q, head.Ticket)
	case !r.stillChooses(q, head.Partition, board):
		return nil, store.ErrBypass
	}
	store.TraceCache(ctx, store.Hit)
	return &top{partition: head.Partition, board: board, Prefix: *entries}, nil
}

// fillFromIndex is a cache miss. It reads the first entries of the index
// (contest_id, score DESC), and offers them to Redis.
//
// The ticket holds a lease that was taken before that read. If a write has come since,
// it has deleted the lease, and Redis refuses the entries as too old to keep. They
// still answer this request, which began before that write.
func (r *Reader) fillFromIndex(ctx context.Context, q Query, ticket cache.Ticket) (*top, error) {
	t := &top{}
	err := r.WithBoard(ctx, q, store.ReadTimeout, func(st *repository.Standing) (err error) {
		t.partition = st.Partition
		t.board = st.Board
		t.Prefix, err = ranking.PrefixOf(st, r.cache.TopSize(st.Partition)) // ORDER BY score DESC LIMIT 50
		return err
	})
	if err != nil {
		return nil, err
	}
	defer store.TraceRedis(ctx, time.Now())
	r.store.CacheFailed(r.cache.Fill(ctx, ticket, t.partition, t.board, t.Prefix)) // ZADD, in cache/lua/fill.lua
	if r.cache.Deep(t.partition) && !t.Whole() {
		r.backfills.Start(q.ContestID, t.board)
	}
	store.TraceCache(ctx, store.Miss)
	return t, nil
}

// selectFrom makes a page of a top. If the selection reaches below the top, the
// rest of a deep cache may have it. Otherwise the error is [ranking.ErrBeyondPrefix].
func (r *Reader) selectFrom(ctx context.Context, q Query, t *top, selection ranking.Selection) (*Page, error) {
	page, err := r.pageOfTop(ctx, t, q.periodName(t.board), selection)
	if errors.Is(err, ranking.ErrBeyondPrefix) {
		return r.readDeep(ctx, q, t.partition, selection)
	}
	return page, err
}

type versionQuery struct {
	partitionID string
	fresh       bool
}

// cachedVersion asks Redis for a partition's version, once for all who wait together.
func (r *Reader) cachedVersion(ctx context.Context, q Query) (cache.Head, error) {
	if head, isKnown := store.KnownVersion(ctx, q.ContestID); isKnown && !q.Fresh {
		return head, nil
	}
	return r.versions.Do(ctx, versionQuery{q.ContestID, q.Fresh}, func(ctx context.Context) (cache.Head, error) {
		return r.store.CachedVersion(ctx, q.ContestID, q.Fresh)
	})
}
