package read

import (
	"context"
	"time"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// A deep cache holds more of a board than its top, and so answers ranks and later
// pages too. It is what a contest gets with a cache_size above 1,000.

// maxDeepLookups is how many lookups share one script. A lookup costs Redis a tenth of
// what it costs the database.
const maxDeepLookups = 100

// readDeep reads a selection from a deep ZSet. known is the contest as it was
// a moment ago, and the answer is no older. If it has no deep cache, the error is [ranking.ErrBeyondPrefix].
func (r *Reader) readDeep(
	ctx context.Context, q Query, known *ranking.Partition, selection ranking.Selection,
) (*Page, error) {
	if !r.cache.Deep(known) {
		return nil, ranking.ErrBeyondPrefix
	}
	readBatch := func(ctx context.Context, lookups []ranking.Lookup) (*batch, error) {
		return r.readDeepBatch(ctx, q, known, lookups)
	}
	page, err := r.deepBatches.read(ctx, q, selection, readBatch)
	if err == nil && page.Contest.Version.Counter < known.Version.Counter {
		return nil, store.ErrBypass // Redis has failed over to older data.
	}
	return page, err
}

func (r *Reader) readDeepBatch(
	ctx context.Context, q Query, known *ranking.Partition, lookups []ranking.Lookup,
) (*batch, error) {
	board, err := r.chooseBoard(q, known)
	if err != nil {
		return nil, store.ErrBypass
	}
	began := time.Now()
	cached, err := r.cache.Runs(ctx, q.ContestID, board, known.Ties, known.WithRankedCount(lookups))
	store.TraceRedis(ctx, began)
	if r.store.CacheFailed(err) {
		return nil, store.ErrBypass
	}
	// Only a board that Redis holds in part is backfilled from here. A missing one is
	// left to fillFromIndex, which knows whether it has entries. Divisions that a
	// reader made up could otherwise keep every backfill busy.
	if cached.Filling {
		r.backfills.Start(q.ContestID, board)
	}
	if cached.Runs == nil || !cached.Trusted {
		return nil, store.ErrBypass
	}
	if !r.stillChooses(q, cached.Partition, board) || cached.Partition.Ties != known.Ties ||
		cached.Partition.MayHaveUnranked() != known.MayHaveUnranked() {
		return nil, store.ErrBypass
	}
	store.TraceCache(ctx, store.Hit)
	return &batch{partition: cached.Partition, board: board, total: cached.Total, runs: runsOf(cached, lookups)}, nil
}

// runsOf returns a run for each lookup, as [ranking.Partition.Runs] would. Where the cache does not reach
// the last ranked entry, it does not answer the lookups that count the unranked ones.
func runsOf(cached cache.Reading, lookups []ranking.Lookup) []*ranking.Run {
	runs := cached.Runs[:len(lookups)]
	if len(cached.Runs) == len(lookups) {
		return runs
	}
	ranked := cached.Runs[len(lookups)]
	for i, l := range lookups {
		switch {
		case !l.CountsUnranked || runs[i] == nil:
		case ranked == nil:
			runs[i] = nil
		default:
			runs[i].Unranked = cached.Total - ranked.Offset
		}
	}
	return runs
}
