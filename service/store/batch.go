package store

import (
	"context"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

const (
	// maxSharers is how many partitions share one commit. If more are ready, several such commits run side by side.
	maxSharers = 200
	// So they do after maxShareWait, or one connection that hangs would stop every small contest.
	maxShareWait = 100 * time.Millisecond
)

// CommitBatch is [Store.Commit] for a transaction that only appends events and revises entries. fold
// may be called again, and runs without the lock where it can; see [repository.DB.WriteBatch].
func (s *Store) CommitBatch(
	ctx context.Context, partitionID string, timeout time.Duration, care repository.Care, fold func(*repository.Tx) error,
) (ranking.Commit, error) {
	write := func(ctx context.Context, partitionID string, fold func(*repository.Tx) error) (ranking.Commit, error) {
		share := func(tx *repository.Tx) error { return s.commitTogether(ctx, tx) }
		return s.db.WriteBatch(ctx, partitionID, repository.Batch{Care: care, Fold: fold, Share: share})
	}
	return s.commitAfterSeals(ctx, partitionID, timeout, write, fold)
}

// commitTogether commits a small transaction with all the others that become ready while the
// commit before is flushed. There is no timer, so one that finds no such commit does not wait.
func (s *Store) commitTogether(ctx context.Context, tx *repository.Tx) error {
	repository.AnnounceWait(ctx, repository.ForSharedCommit) // Others must be able to get ready meanwhile.
	commit := func(ctx context.Context, txs []*repository.Tx) ([]error, error) {
		ctx, cancel := WithOwnTimeout(ctx, WriteTimeout)
		defer cancel()
		return s.db.CommitTogether(ctx, txs), nil
	}
	errs, indexes, err := s.sharedCommits.Do(ctx, struct{}{}, []*repository.Tx{tx}, 1.0/maxSharers, commit)
	if err != nil {
		return err
	}
	return errs[indexes[0]]
}
