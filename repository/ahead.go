package repository

import (
	"context"

	"gorm.io/gorm"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// maxOverlap bounds the memory of a bulk load. A higher limit would gain little,
// because transactions still update the counts and commit one at a time.
const maxOverlap = 3

var errOvertaken = ranking.Conflict.Errorf("overtaken", "something else has changed the contest")

// Overlap is how many calls of [DB.WriteAhead] may run at once.
func (db *DB) Overlap() int { return min(maxOverlap, db.pools.Writes.Stats().MaxOpenConnections) }

// WriteAhead commits a forecast, for a bulk load of new users. Unlike [DB.Write] it
// inserts the rows first, which is most of the work, and locks the partition only once
// awaitTurn has returned. So one partition's transactions can use several of the
// database's cores. BenchmarkBulkLoad compares the two.
//
// It fails if another writer holds the lock, or has committed since the forecast.
// Waiting for the lock could deadlock, since that writer needs the seqs inserted here.
//
// The next forecast must not begin until this one has called appended. Otherwise another
// writer could take this one's seqs and then wait for the next one's rows, while the
// next one waits in awaitTurn for this one: a deadlock that the database cannot see.
func (db *DB) WriteAhead(
	ctx context.Context, f ranking.Forecast, appended func(), awaitTurn func() error,
) (ranking.Commit, error) {
	defer db.giveWay()
	tx := &Tx{Snapshot: Snapshot{Partition: &f.Partition, db: db}, next: f.Partition.Version}
	err := db.writes.WithContext(neverDefer(ctx)).Transaction(func(sql *gorm.DB) error {
		tx.sql = sql
		if err := tx.Append(f.Events); err != nil {
			return err
		}
		appended()
		changes, err := tx.storeRecords(f.Updates)
		if err != nil {
			return err
		}
		if err := awaitTurn(); err != nil {
			return err
		}
		p, err := findPartition(sql.Clauses(lockAtOnce), f.Partition.ID, false)
		if err != nil {
			return err
		}
		if p.Version != f.From {
			return errOvertaken
		}
		if err := tx.updateCounts(changes); err != nil {
			return err
		}
		return tx.savePartition()
	})
	if db.isContention(err) || db.isDuplicate(err) {
		err = errOvertaken
	}
	if err != nil {
		return ranking.Commit{}, translate(err)
	}
	tx.publish()
	return ranking.Commit{From: f.From, Partition: f.Partition, Boards: tx.changes}, nil
}
