package repository

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"gorm.io/gorm"

	"github.com/leaderboard-dev/leaderboard/internal/wire"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

// partitionColumns are named, because Vitess can merge sorted rows from several
// shards only if it knows their columns.
const partitionColumns = shortPartitionColumns + "tasks"

// withoutTasks is for reading many partitions at once, since one list of tasks may take megabytes.
// A partition that was read this way must never be stored, because that would erase its tasks.
const withoutTasks = shortPartitionColumns + "'' AS tasks"

const shortPartitionColumns = "contest_id, settings, upkeep, seq, clock, version, nonce, tip, amended, "

// scanPartitions runs a query on the table contests. If one is too new to be read, it
// returns the others beside the error.
func scanPartitions(query *gorm.DB, columns string) (partitions []*ranking.Partition, err error) {
	var tooNew error
	err = eachRow(query.Select(columns), func(rows *sql.Rows) error {
		var p ranking.Partition
		var form wire.StoredPartition
		err := rows.Scan(&p.ID, (*[]byte)(&form.Settings), (*[]byte)(&form.Upkeep),
			&p.Seq, (*int64)(&p.Clock), &p.Version.Counter, &p.Version.Nonce,
			&p.Tip, &p.Amended, (*[]byte)(&form.Tasks))
		if err != nil {
			return err
		}
		if refusal := wire.DecodePartition(form, &p); refusal != nil {
			tooNew = refusal
		} else {
			partitions = append(partitions, &p)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return partitions, tooNew
}

// findPartition returns a partition that exists and whose deleted flag is as given.
func findPartition(db *gorm.DB, id string, deleted bool) (*ranking.Partition, error) {
	query := db.Table("contests").Where("contest_id = ? AND deleted = ?", id, deleted)
	found, err := scanPartitions(query, partitionColumns)
	if err != nil || len(found) == 0 {
		return nil, cmp.Or(err, error(ranking.NoContest(id)))
	}
	return found[0], nil
}

// Partition returns a partition as last committed.
func (db *DB) Partition(ctx context.Context, id string) (*ranking.Partition, error) {
	p, err := findPartition(db.reads.WithContext(ctx), id, false)
	return p, translate(err)
}

// DeletedPartition returns a partition that waits to be purged.
func (db *DB) DeletedPartition(ctx context.Context, id string) (*ranking.Partition, error) {
	p, err := findPartition(db.reads.WithContext(ctx), id, true)
	return p, translate(err)
}

// HasAnyPartition reports whether any of the ids is taken, even by a partition that waits to be purged.
func (db *DB) HasAnyPartition(ctx context.Context, ids []string) (bool, error) {
	var taken []string
	err := db.reads.WithContext(ctx).Table("contests").Where("contest_id IN ?", ids).Pluck("contest_id", &taken).Error
	return len(taken) > 0, translate(err)
}

// Partitions returns the partitions with these ids, where they exist. If one is too new to be
// read, it returns the others beside the error.
func (db *DB) Partitions(ctx context.Context, ids []string) (map[string]*ranking.Partition, error) {
	return db.partitionsByID(ctx, ids, partitionColumns)
}

// PartitionsWithoutTasks is [DB.Partitions] for a caller who needs no list of tasks, and stores none of them.
func (db *DB) PartitionsWithoutTasks(ctx context.Context, ids []string) (map[string]*ranking.Partition, error) {
	return db.partitionsByID(ctx, ids, withoutTasks)
}

func (db *DB) partitionsByID(
	ctx context.Context, ids []string, columns string,
) (byID map[string]*ranking.Partition, failures error) {
	byID = map[string]*ranking.Partition{}
	for chunk := range slices.Chunk(ids, maxListItems) {
		query := db.reads.WithContext(ctx).Table("contests").Where("contest_id IN ?", chunk)
		partitions, err := listPartitions(query, columns)
		failures = cmp.Or(failures, err)
		for _, p := range partitions {
			byID[p.ID] = p
		}
	}
	return byID, failures
}

// Versions returns the version of each of the partitions that exist.
func (db *DB) Versions(ctx context.Context, ids []string) (map[string]ranking.Version, error) {
	versions := make(map[string]ranking.Version, len(ids))
	for chunk := range slices.Chunk(ids, maxListItems) {
		if err := readVersions(db, db.reads.WithContext(ctx), chunk, versions); err != nil {
			return nil, translate(err)
		}
	}
	return versions, nil
}

func listPartitions(query *gorm.DB, columns string) ([]*ranking.Partition, error) {
	partitions, err := scanPartitions(query.Where("NOT deleted"), columns)
	return partitions, translate(err)
}

// CreatePartition stores a new partition and lets fn add to the transaction. It
// reports false if the id is taken, as it is while a deleted partition is purged.
func (db *DB) CreatePartition(ctx context.Context, p *ranking.Partition, fn func(*Tx) error) (created bool, err error) {
	form, err := wire.EncodePartition(p)
	if err != nil {
		return false, err
	}
	// The INSERT is sent at once, so that fn is not called if the id is taken.
	err = db.transact(neverDefer(ctx), func(sql *gorm.DB) error {
		const deleted = false
		tx := db.newTx(sql, p)
		values := []any{
			p.ID, string(form.Settings), string(form.Upkeep), p.Seq, int64(p.Clock),
			p.Version.Counter, p.Version.Nonce, p.Tip, p.Amended, string(form.Tasks), deleted,
		}
		if err := tx.insert(rowList{contestsTable, values}); err != nil {
			return err
		}
		return fn(tx)
	})
	if db.isDuplicate(err) {
		return false, nil
	}
	return err == nil, translate(err)
}

func (tx *Tx) saveSettings() error {
	form, err := wire.EncodePartition(tx.Partition)
	if err != nil {
		return err
	}
	const update = "UPDATE contests SET settings = ?, tasks = ? WHERE contest_id = ?"
	return tx.execLater(update, string(form.Settings), string(form.Tasks), tx.Partition.ID)
}

// progressTable is what every commit changes of a partition. The transaction has found the row and locked it,
// so the other columns never get their fillers. An UPDATE would be plainer, but several partitions could not share it.
var progressTable = layout{
	"contests", "contest_id, settings, tasks, deleted, participants_seq", "upkeep, seq, clock, version, nonce, tip, amended",
}

// participants_seq comes first, since MySQL would otherwise compare it with the new seq.
var progressAssignments = "participants_seq = " +
	"CASE WHEN participants_seq = seq AND NEW(participants_seq) > 0 THEN NEW(seq) ELSE participants_seq END, " +
	progressTable.assignments(overwrite)

// saveProgress stores all of the partition but its settings.
func (tx *Tx) saveProgress() error {
	p := tx.Partition
	upkeep, err := wire.EncodeUpkeep(p)
	if err != nil {
		return err
	}
	const settings, tasks, deleted = "", "", false // the fillers
	row := rowList{layout: progressTable}
	row.add(p.ID, settings, tasks, deleted, indexesParticipants(p),
		string(upkeep), p.Seq, int64(p.Clock), p.Version.Counter, p.Version.Nonce, p.Tip, p.Amended)
	return tx.store(insertion{row, progressAssignments})
}
