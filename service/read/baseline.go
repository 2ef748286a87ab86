package read

import (
	"context"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// A Source forces a read down one path, so that a benchmark can show what the index,
// the cache and counted ranges each buy. All of them give the same answer.
type Source string

// These are the values of the parameter source. The zero Source is the ordinary read. No other
// reads a board from memory.
const (
	FromScan  Source = "scan"  // sort the board without the composite index
	FromIndex Source = "index" // the database, with the index
	FromMiss  Source = "miss"  // drop the cached board, then fill it
	FromZSet  Source = "zset"  // read the ZSet and render it, every time
	FromCache Source = "cache"

	FromCount  Source = "count"  // rank by a plain COUNT(*)
	FromRanges Source = "ranges" // rank by counted ranges
)

// unbatched is the database for one reader alone, so that each request of a
// benchmark pays for its own query.
func (r *Reader) unbatched(withBoard boardOpener) layer {
	shared := newDatabase(r.profiles, withBoard)
	return func(ctx context.Context, q Query, selection ranking.Selection) (*Page, error) {
		own := shared
		own.batches = &batcher{profiles: r.profiles, maxLookups: maxDatabaseLookups}
		return own.read(ctx, q, selection)
	}
}

// slowed opens a board with an optimisation taken away.
func (r *Reader) slowed(without func(*repository.Standing) *repository.Standing) boardOpener {
	return func(ctx context.Context, q Query, fn func(Standing) error) error {
		return r.WithBoard(ctx, q, store.SlowTimeout, func(st *repository.Standing) error { return fn(without(st)) })
	}
}

// fromTop is [Reader.fromRedis] with another way to get the top.
func (r *Reader) fromTop(getTop func(context.Context, Query) (*top, error)) layer {
	return func(ctx context.Context, q Query, selection ranking.Selection) (*Page, error) {
		if r.cache == nil {
			return nil, ranking.InvalidField("source", "%s needs Redis, and this server runs without", q.Source)
		}
		if q.wantsDetails() {
			return nil, store.ErrBypass
		}
		t, err := getTop(ctx, q)
		if err != nil {
			return nil, err
		}
		return r.selectFrom(ctx, q, t, selection)
	}
}

// reloadTop reads the ZSet even if this process has the top already.
func (r *Reader) reloadTop(ctx context.Context, q Query) (*top, error) {
	head, err := r.cachedVersion(ctx, q)
	if err != nil {
		return nil, err
	}
	return r.loadFromZSet(ctx, q, head)
}

// refillTop makes every read a miss.
func (r *Reader) refillTop(ctx context.Context, q Query) (*top, error) {
	r.store.DropCache(ctx, q.ContestID)
	head, err := r.store.CachedVersion(ctx, q.ContestID, false)
	if err != nil {
		return nil, err
	}
	return r.fillFromIndex(ctx, q, head.Ticket)
}
