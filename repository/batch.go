package repository

import (
	"context"
	"errors"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository/memory"
)

// A Care is how little a batch of events takes for granted. A batch that has taken too much for granted
// commits nothing, and is worked out again with the next Care.
type Care int

const (
	// Trusting takes the partition to be as this instance last saw it, and no event to be a retry. The
	// [guard] and the log's unique key refuse the commit if that is wrong. It reads nothing that memory has.
	Trusting Care = iota
	// Checking reads the partition, and searches the log for event ids. It locks only to commit.
	Checking
	// Locking is Checking with the lock taken first, so that no other instance can overtake it.
	Locking
)

const (
	// careLasts is how long a partition's batches begin with the Care that one of them has needed. A batch
	// that is worked out in vain costs as much as about ten that were careful for nothing.
	careLasts = 2 * time.Second
	// maxCaredFor bounds the partitions that are remembered for that long.
	maxCaredFor = 10_000
)

func newCares() limit.Cache[string, Care] {
	return otter.Must(&otter.Options[string, Care]{
		MaximumSize: maxCaredFor, ExpiryCalculator: otter.ExpiryWriting[string, Care](careLasts),
	})
}

// A Batch is a transaction that changes no setting, and so need not begin with the lock.
type Batch struct {
	// Care is the least that it needs.
	Care Care
	// Fold may be called again, so it must keep nothing from an earlier call. If [Tx.IsTrusting], it
	// must append an event for each id that it has searched for, or else fail.
	Fold func(*Tx) error
	// Share passes a small transaction to [DB.CommitTogether], with those of other partitions.
	Share func(*Tx) error
}

// WriteBatch is [DB.Write] in as few round trips as the batch allows. That is one, if
// memory holds its boards and no other instance has written to the partition.
func (db *DB) WriteBatch(ctx context.Context, partitionID string, b Batch) (commit ranking.Commit, err error) {
	err = db.inTurn(ctx, partitionID, func() error {
		lately, _ := db.cares.GetIfPresent(partitionID)
		for care := max(b.Care, lately); care < Locking; care++ {
			var mayRetry bool
			if commit, mayRetry, err = db.writeGuarded(ctx, partitionID, care, b); !mayRetry {
				return err
			}
			db.cares.Set(partitionID, care+1)
		}
		commit, err = db.writeLocked(ctx, partitionID, func(tx *Tx) error {
			tx.isBatch = true
			return b.Fold(tx)
		})
		return err
	})
	return commit, translate(err)
}

// writeGuarded is one try with no lock. It reports whether the batch needs more care.
func (db *DB) writeGuarded(
	ctx context.Context, partitionID string, care Care, b Batch,
) (_ ranking.Commit, mayRetry bool, err error) {
	var p *ranking.Partition
	if known, ok := db.known.GetIfPresent(partitionID); ok && care == Trusting {
		p = new(known.partition)
	} else if p, err = findPartition(db.writes.WithContext(ctx), partitionID, false); err != nil {
		return ranking.Commit{}, false, err
	} else {
		care = Checking
	}
	g := db.newGuard(ctx, db.pools.Writes, p)
	defer g.rollBack()
	tx := db.newTx(g.session(), p)
	tx.guard, tx.isBatch, tx.isTrusting = g, true, care == Trusting

	// While the batch is trusting, nothing has confirmed the grounds of a refusal.
	switch err := b.Fold(tx); {
	case errors.Is(err, ErrUnchanged):
		return tx.unchanged(), tx.isTrusting, nil
	case err != nil:
		return ranking.Commit{}, tx.isTrusting || db.isOvertaken(err), err
	}
	tx.advanceVersion()
	if err := tx.saveProgress(); err != nil {
		return ranking.Commit{}, db.isOvertaken(err), err
	}
	if tx.mayShare() {
		err = b.Share(tx)
	} else {
		err = tx.commitAlone()
	}
	if err != nil {
		return ranking.Commit{}, db.isOvertaken(err), err
	}
	commit := tx.publish()
	if tx.isTrusting {
		db.wantInMemory(commit)
	}
	return commit, false, nil
}

// commitAlone sends the guard, the rows and COMMIT, which on MySQL are one packet.
func (tx *Tx) commitAlone() error {
	defer tx.guard.rollBack() // The rest of a halved group may need its connection.
	if err := tx.guard.begin(); err != nil {
		return err
	}
	return tx.guard.tx.Commit()
}

// wantInMemory asks for the boards that later batches will read. Those of tasks are
// left to their readers: they are many, and a score on a task reads its cell anyway.
func (db *DB) wantInMemory(commit ranking.Commit) {
	for _, change := range commit.Boards {
		if change.Board.Task == "" && !change.Board.IsSecret() {
			id := memory.ID{PartitionID: commit.Partition.ID, Board: change.Board}
			db.Memory.Want(id, commit.Partition.Version, change.Total, int64(len(change.Added)))
		}
	}
}

// IsTrusting reports whether [Tx.EventsByKey] skips its search, and finds nothing.
func (tx *Tx) IsTrusting() bool { return tx.isTrusting }

// EventsByKey implements [ranking.Archive].
func (tx *Tx) EventsByKey(keys []ranking.EventKey) (map[ranking.EventKey]ranking.Event, error) {
	if tx.isTrusting {
		return map[ranking.EventKey]ranking.Event{}, nil
	}
	found, err := tx.Snapshot.EventsByKey(keys)
	if lately, _ := tx.db.cares.GetIfPresent(tx.Partition.ID); len(found) > 0 && lately < Locking {
		tx.db.cares.Set(tx.Partition.ID, Checking) // Retries seldom come alone.
	}
	return found, err
}
