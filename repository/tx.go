package repository

import (
	"context"
	"errors"

	"gorm.io/gorm"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// maxTries bounds how often a transaction is run after a deadlock.
const maxTries = 3

// A Snapshot is one partition at one moment.
type Snapshot struct {
	Partition *ranking.Partition

	db     *DB
	sql    *gorm.DB
	boards map[ranking.Board]*Standing // those loaded so far
	recent recentState                 // zero unless the snapshot may rely on what this instance remembers

	cachedSolvers ranking.Solvers // nil until they are read, and after they may have changed
	// cachedPending is taken before the snapshot begins, so that it is of no later version. It may be nil.
	cachedPending *pendingScores
}

// Read calls fn with a snapshot taken after the call began. Keep fn short: an
// open snapshot slows every other read, as the database must keep old rows.
func (db *DB) Read(ctx context.Context, partitionID string, fn func(*Snapshot) error) error {
	pending, _ := db.pending.GetIfPresent(partitionID)
	return translate(db.reads.WithContext(ctx).Transaction(func(sql *gorm.DB) error {
		p, err := findPartition(sql, partitionID, false)
		if err != nil {
			return err
		}
		return fn(&Snapshot{Partition: p, db: db, sql: sql, cachedPending: pending})
	}))
}

// A Tx changes one partition. It reads its own writes, and whatever is done to
// its Partition is stored.
type Tx struct {
	Snapshot
	next     ranking.Version // that the commit will have
	changes  []ranking.BoardChange
	revalued bool // the value of a task has changed

	mayAssume, assumesNoRetries bool // see retries.go
}

// ErrUnchanged is returned by the function given to [DB.Write] when it found nothing
// to do. Write then rolls back, which avoids a flush to disk and a new version.
var ErrUnchanged = errors.New("nothing to commit")

// Write calls fn with the partition locked, and commits unless fn fails. The
// lock orders writers across instances, and however many calls wait for locks,
// they leave connections to the others. After a deadlock or a wrong
// [Tx.AssumeNoRetries] fn is called again, so it must keep nothing from an earlier call.
//
// MySQL rolls the transaction back if fn sends it nothing for 8 s, or for 30 s
// where the deadline of ctx is further off than that.
func (db *DB) Write(ctx context.Context, partitionID string, fn func(*Tx) error) (ranking.Commit, error) {
	var commit ranking.Commit
	var tx *Tx
	mayAssume := true
	attempt := func(sql *gorm.DB, p *ranking.Partition) error {
		commit = ranking.Commit{From: p.Version, Partition: *p}
		tx = &Tx{
			Snapshot:  Snapshot{Partition: p, db: db, sql: sql, recent: db.recentAt(p)},
			next:      p.Version.Next(),
			mayAssume: mayAssume,
		}
		if err := fn(tx); err != nil {
			return err
		}
		p.Version = tx.next
		if p.Seq != commit.Partition.Seq {
			p.Tip = p.Version.Nonce
		} else if len(tx.changes) > 0 {
			p.Amended = p.Version.Nonce
		}
		// A task's value has changed with no new event, so a series cannot learn of it from the log.
		if tx.revalued && p.Seq == commit.Partition.Seq {
			p.Upkeep.NewGeneration()
		}
		commit.Partition = *p
		commit.Boards = tx.changes
		return tx.savePartition()
	}
	err := db.transactLocked(ctx, partitionID, false, attempt)
	if tx.assumedWrongly(err) {
		mayAssume = false
		db.retried.Set(partitionID, struct{}{})
		err = db.transactLocked(ctx, partitionID, false, attempt)
	}
	if errors.Is(err, ErrUnchanged) {
		return commit, nil
	}
	if err != nil {
		return commit, translate(err)
	}
	tx.publish()
	return commit, nil
}

// publish lets other transactions use the ranges that this one has committed.
func (tx *Tx) publish() {
	for _, st := range tx.boards {
		st.tree.Memo.Publish()
	}
	if tx.recent.epoch != 0 {
		tx.recent.roots = nil // They are of the version before.
		tx.db.recent.Set(tx.Partition.ID, tx.state())
	}
}

// transact runs a transaction again if it lost to another. It never does so after a
// COMMIT that may have succeeded, as one that timed out may have.
func (db *DB) transact(ctx context.Context, fn func(*gorm.DB) error) error {
	for try := 1; ; try++ {
		var failure error
		err := db.writes.WithContext(ctx).Transaction(func(sql *gorm.DB) error {
			failure = fn(sql)
			return failure
		})
		// A deferred statement is sent with the COMMIT, so its deadlock shows in err and not in failure.
		lost := db.isContention(failure) || isMySQLError(err, lockErrors...)
		if try == maxTries || !lost {
			return err
		}
	}
}

// from starts a query on the partition's rows of a table, read by an index.
func (s *Snapshot) from(table, index string) *gorm.DB {
	return s.sql.Table("?", where(s.db.using(table, index))).Where("contest_id = ?", s.Partition.ID)
}
