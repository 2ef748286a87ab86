package write

import (
	"context"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// This file is the main path of POST /contests/{id}/scores. A score is committed to the database first.
// Then ZADD moves its user in the cached top, which is trimmed back to 50 entries.

// A Receipt answers a request that was committed.
type Receipt struct {
	Contest *ranking.Partition
	Results []ranking.Result // one for each draft
}

// Submit appends a request's events to a contest's log. Within a partition it appends all of them or
// none. It returns after the commit, when every instance's reads show them.
//
// Most contests have one partition. The request waits in that partition's queue, and reaches addScores
// in one batch with all the others that waited there, so that they share one flush to disk.
func (w *Writer) Submit(ctx context.Context, contestID string, r ranking.Request) (receipt Receipt, err error) {
	for i := range r.Drafts {
		if err := r.Drafts[i].Check(); err != nil {
			return Receipt{}, &ranking.ItemError{Index: i, Err: err}
		}
	}
	err = w.router.Route(ctx, contestID, func(n ranking.Partitions) (err error) {
		if n.Several() {
			receipt, err = w.submitToSeveral(ctx, contestID, n, r) // It calls submitToOne for each.
		} else {
			receipt, err = w.submitToOne(ctx, contestID, n, r)
		}
		return err
	})
	return receipt, err
}

// addScores writes a batch in one transaction. Each request gets its own receipt or
// refusal, and an error that is returned fails them all.
func (w *Writer) addScores(
	ctx context.Context, partitionID string, timeout time.Duration, batch []*queuedWrite, later func(func()),
) error {
	// 1. Commit. Append the events to the log, and update the users' rows in the indexed scores
	// table. If another instance has written to the partition meanwhile, this is worked out again.
	commit, err := w.store.CommitBatch(ctx, partitionID, timeout, careFor(batch), func(tx *repository.Tx) error {
		appended, err := fold(tx, w.store.Now(), rightlyRouted(tx.Partition, batch))
		if err == nil && !appended {
			return repository.ErrUnchanged // Every request was a retry, or was refused.
		}
		return err
	})
	if err != nil {
		return err
	}
	// 2. ZADD and trim. One script, cache/lua/apply.lua, moves these users in the ZSet.
	// It calls replace in cache/lua/write.lua, which ends with a ZREMRANGEBYRANK of
	// everything below the top 50. If Redis fails, the scores are still committed.
	// The next batch may begin meanwhile, but this one is answered only afterwards.
	later(func() { w.store.UpdateCache(ctx, commit) })
	return nil
}
