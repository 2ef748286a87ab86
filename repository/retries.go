package repository

import (
	"errors"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

// Few scores are retries. So a write may skip its search for their event ids, and leave
// it to the log's unique key to refuse one that is there. The transaction is then run
// again, with the search.

const (
	// searchAfterRetry is how long a partition's writes go on searching after a retry
	// or a refusal. A transaction that must be run again costs as much as about ten searches.
	searchAfterRetry = 10 * time.Second
	// maxRetriedPartitions bounds the partitions that are remembered for that long.
	maxRetriedPartitions = 10_000
)

func newRetriedPartitions() limit.Cache[string, struct{}] {
	return otter.Must(&otter.Options[string, struct{}]{
		MaximumSize: maxRetriedPartitions, ExpiryCalculator: otter.ExpiryWriting[string, struct{}](searchAfterRetry),
	})
}

// AssumeNoRetries asks [Tx.EventsByKey] to skip its search and find nothing, and reports whether it will.
// If so, the caller must append an event for every id that it asks about, or else return an error of any
// [ranking.ErrorKind]. If the assumption may have been wrong, [DB.Write] runs the transaction again.
func (tx *Tx) AssumeNoRetries() bool {
	_, retried := tx.db.retried.GetIfPresent(tx.Partition.ID)
	tx.assumesNoRetries = tx.mayAssume && !retried
	return tx.assumesNoRetries
}

// EventsByKey implements [ranking.Archive].
func (tx *Tx) EventsByKey(keys []ranking.EventKey) (map[ranking.EventKey]ranking.Event, error) {
	if tx.assumesNoRetries {
		return map[ranking.EventKey]ranking.Event{}, nil
	}
	found, err := tx.Snapshot.EventsByKey(keys)
	if len(found) > 0 {
		tx.db.retried.Set(tx.Partition.ID, struct{}{})
	}
	return found, err
}

// assumedWrongly reports whether a search for the event ids might have avoided an error.
func (tx *Tx) assumedWrongly(err error) bool {
	return tx != nil && tx.assumesNoRetries &&
		(tx.db.isDuplicate(err) || ranking.KindOf(err) != 0 || errors.Is(err, ErrUnchanged))
}
