package repository

import (
	"context"
	"database/sql"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A batch of a small contest has a score or two, and pays for a flush to disk and for half a
// dozen statements. So the small batches that are ready at one time share both.

// maxSharedValues is about ten scores. A larger batch fills its own commit well enough, and
// is better off beside the others than in line with them.
const maxSharedValues = 500

// mayShare reports whether a transaction is small, and has sent nothing yet. On Vitess
// none may, since two partitions may be on different shards.
func (tx *Tx) mayShare() bool {
	values := 0
	for _, rows := range tx.guard.held {
		values += len(rows.values)
	}
	return tx.guard.tx == nil && values <= maxSharedValues && !tx.db.isSharded
}

// CommitTogether commits the transactions that were given to [Batch.Share], and returns the error of each.
// One that is overtaken, locked or a retry fails alone, and none waits for a lock.
func (db *DB) CommitTogether(ctx context.Context, txs []*Tx) []error {
	if len(txs) == 1 {
		return []error{txs[0].commitAlone()}
	}
	var locked map[string]ranking.Version
	isCurrent := func(tx *Tx) bool { return locked[tx.Partition.ID] == tx.before.Version }
	err := db.writes.WithContext(ctx).Transaction(func(sql *gorm.DB) (err error) {
		if locked, err = lockThoseFree(sql, txs); err != nil {
			return err
		}
		current := slices.DeleteFunc(slices.Clone(txs), func(tx *Tx) bool { return !isCurrent(tx) })
		return sendAll(ctx, sql.Statement.ConnPool, db, mergeInsertions(current))
	})
	if db.isOvertaken(err) { // Mostly one of them has a retry, and the error does not say which.
		half := len(txs) / 2
		return append(db.CommitTogether(ctx, txs[:half]), db.CommitTogether(ctx, txs[half:])...)
	}
	errs := make([]error, len(txs))
	for i, tx := range txs {
		if errs[i] = err; err == nil && !isCurrent(tx) {
			errs[i] = errOvertaken
		}
	}
	return errs
}

// lockThoseFree locks the partitions that nobody else has locked, and returns their versions. It
// takes a round trip that [guardStatement] does not, but one failure of that would stop them all.
func lockThoseFree(session *gorm.DB, txs []*Tx) (map[string]ranking.Version, error) {
	ids := make([]string, len(txs))
	for i, tx := range txs {
		ids[i] = tx.Partition.ID
	}
	locking := clause.Locking{Strength: clause.LockingStrengthUpdate, Options: clause.LockingOptionsSkipLocked}
	versions := make(map[string]ranking.Version, len(ids))
	return versions, readVersions(txs[0].db, session.Clauses(locking), ids, versions)
}

// readVersions adds the versions of those partitions that exist to a map.
func readVersions(d dialect, session *gorm.DB, ids []string, versions map[string]ranking.Version) error {
	query := session.Table("?", where(d.using("contests", primary))).Select("contest_id, version, nonce").
		Where("contest_id IN ? AND NOT deleted", ids)
	return eachRow(query, func(rows *sql.Rows) error {
		var id string
		var v ranking.Version
		err := rows.Scan(&id, &v.Counter, &v.Nonce)
		versions[id] = v
		return err
	})
}

// mergeInsertions returns one insertion for each layout, which is always written in one way.
// No table depends on the order of another's rows.
func mergeInsertions(txs []*Tx) (merged []insertion) {
	for _, tx := range txs {
		for _, rows := range tx.guard.held {
			i := slices.IndexFunc(merged, func(m insertion) bool { return m.layout == rows.layout })
			if i < 0 {
				i, merged = len(merged), append(merged, insertion{rowList{layout: rows.layout}, rows.onConflict})
			}
			merged[i].add(rows.values...)
		}
	}
	return merged
}
