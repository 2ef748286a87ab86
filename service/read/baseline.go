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

// These are the values of the parameter source. The zero Source is the ordinary read, which is FromCache
// if there is a cache.
const (
	FromScan  Source = "scan"  // sort the board without the composite index
	FromIndex Source = "index" // the database, with the index
	FromMiss  Source = "miss"  // drop the cached board, then fill it
	FromZSet  Source = "zset"  // read the ZSet and render it, every time
	FromCache Source = "cache"

	FromCount  Source = "count"  // rank by a plain COUNT(*)
	FromRanges Source = "ranges" // rank by counted ranges
)

// readOne reads one partition, which in most contests is all there is. A query without a
// Source takes the main path in top.go. Each baseline calls a part of that path.
func (r *Reader) readOne(ctx context.Context, q Query, selection ranking.Selection) (*Page, error) {
	if q.IsPast {
		return r.pastPages.read(ctx, q, selection)
	}
	switch q.Source {
	case "":
		return r.read(ctx, q, selection)
	case FromCache:
		return r.cacheBaseline(ctx, q, selection, r.currentTop)
	case FromZSet:
		return r.cacheBaseline(ctx, q, selection, r.reloadTop)
	case FromMiss:
		return r.cacheBaseline(ctx, q, selection, r.refillTop)
	case FromScan:
		return r.slowed((*repository.Standing).WithoutIndex).read(ctx, q, selection)
	case FromCount:
		return r.slowed((*repository.Standing).WithoutRanges).read(ctx, q, selection)
	default:
		return r.unbatched().read(ctx, q, selection)
	}
}

// unbatched is the database for one reader alone, so that each request of a
// benchmark pays for its own query.
func (r *Reader) unbatched() database {
	d := r.database
	d.batches = &batcher{profiles: r.profiles, maxLookups: maxDatabaseLookups}
	return d
}

// slowed is the unbatched database with an optimisation taken away.
func (r *Reader) slowed(without func(*repository.Standing) *repository.Standing) database {
	d := r.unbatched()
	d.withBoard = func(ctx context.Context, q Query, fn func(Standing) error) error {
		return r.WithBoard(ctx, q, store.SlowTimeout, func(st *repository.Standing) error { return fn(without(st)) })
	}
	return d
}

// cacheBaseline is [Reader.read] with another way to get the top.
func (r *Reader) cacheBaseline(
	ctx context.Context, q Query, selection ranking.Selection, getTop func(context.Context, Query) (*top, error),
) (*Page, error) {
	if r.cache == nil {
		return nil, ranking.InvalidField("source", "%s needs Redis, and this server runs without", q.Source)
	}
	if q.wantsDetails() {
		return r.unbatched().read(ctx, q, selection)
	}
	var page *Page
	t, err := getTop(ctx, q)
	if err == nil {
		page, err = r.selectFrom(ctx, q, t, selection)
	}
	if needsDatabase(err) {
		return r.unbatched().read(ctx, q, selection)
	}
	return page, err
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
