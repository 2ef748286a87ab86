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

// withoutTasks is for reading many contests at once, since one list of tasks may take megabytes.
// A contest that was read so must never be stored.
const withoutTasks = shortPartitionColumns + "'' AS tasks"

const shortPartitionColumns = "contest_id, settings, upkeep, seq, clock, version, nonce, tip, amended, "

// scanPartitions runs a query on the table contests. If one is too new to be read, it
// returns the others beside the error.
func scanPartitions(query *gorm.DB, columns string) (contests []*ranking.Partition, err error) {
	var tooNew error
	err = eachRow(query.Select(columns), func(rows *sql.Rows) error {
		var p ranking.Partition
		var form wire.StoredPartition
		err := rows.Scan(&p.ID, (*[]byte)(&form.Settings), (*[]byte)(&form.Upkeep),
			&p.Seq, (*int64)(&p.Clock), &p.Version.Counter, &p.Version.Nonce, &p.Tip, &p.Amended, (*[]byte)(&form.Tasks))
		if err != nil {
			return err
		}
		if refusal := wire.DecodePartition(form, &p); refusal != nil {
			tooNew = refusal
		} else {
			contests = append(contests, &p)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return contests, tooNew
}

// findPartition returns a contest that exists and whose deleted flag is as given.
func findPartition(db *gorm.DB, id string, deleted bool) (*ranking.Partition, error) {
	found, err := scanPartitions(db.Table("contests").Where("contest_id = ? AND deleted = ?", id, deleted), partitionColumns)
	if err != nil || len(found) == 0 {
		return nil, cmp.Or(err, error(ranking.NoContest(id)))
	}
	return found[0], nil
}

// Partition returns a contest as last committed.
func (db *DB) Partition(ctx context.Context, id string) (*ranking.Partition, error) {
	p, err := findPartition(db.reads.WithContext(ctx), id, false)
	return p, translate(err)
}

// DeletedPartition returns a contest that waits to be purged.
func (db *DB) DeletedPartition(ctx context.Context, id string) (*ranking.Partition, error) {
	p, err := findPartition(db.reads.WithContext(ctx), id, true)
	return p, translate(err)
}

// HasAnyPartition reports whether any of the ids is taken, if only by a contest that waits to be purged.
func (db *DB) HasAnyPartition(ctx context.Context, ids []string) (bool, error) {
	var taken []string
	err := db.reads.WithContext(ctx).Table("contests").Where("contest_id IN ?", ids).Pluck("contest_id", &taken).Error
	return len(taken) > 0, translate(err)
}

// contestsAfter passes over all partitions but the first, which stands for its contest.
func contestsAfter(id string) condition {
	return where("contest_id > ? AND contest_id NOT LIKE '%/%'", id)
}

// Contests returns up to limit contests with ids above after, in order, without their tasks.
func (db *DB) Contests(ctx context.Context, after string, limit int) ([]*ranking.Partition, error) {
	query := db.reads.WithContext(ctx).Table("contests")
	return listPartitions(query.Where(contestsAfter(after)).Order("contest_id").Limit(limit), withoutTasks)
}

// PublicContests is [DB.Contests] without the private ones, which it does not read.
func (db *DB) PublicContests(ctx context.Context, after string, limit int) ([]*ranking.Partition, error) {
	query := db.reads.WithContext(ctx).Table("?", where(db.using("contests", "contests_listed")))
	query = query.Where("listed = TRUE").Where(contestsAfter(after))
	return listPartitions(query.Order("contest_id").Limit(limit), withoutTasks)
}

// Partitions returns those of the contests that exist. If one is too new to be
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
		contests, err := listPartitions(db.reads.WithContext(ctx).Table("contests").Where("contest_id IN ?", chunk), columns)
		failures = cmp.Or(failures, err)
		for _, p := range contests {
			byID[p.ID] = p
		}
	}
	return byID, failures
}

// Versions returns the version of each of the contests that exist.
func (db *DB) Versions(ctx context.Context, ids []string) (map[string]ranking.Version, error) {
	versions := make(map[string]ranking.Version, len(ids))
	for chunk := range slices.Chunk(ids, maxListItems) {
		query := db.reads.WithContext(ctx).Raw("SELECT contest_id, version, nonce FROM contests WHERE contest_id IN ? AND NOT deleted", chunk)
		err := eachRow(query, func(rows *sql.Rows) error {
			var id string
			var v ranking.Version
			err := rows.Scan(&id, &v.Counter, &v.Nonce)
			versions[id] = v
			return err
		})
		if err != nil {
			return nil, translate(err)
		}
	}
	return versions, nil
}

func listPartitions(query *gorm.DB, columns string) ([]*ranking.Partition, error) {
	contests, err := scanPartitions(query.Where("NOT deleted"), columns)
	return contests, translate(err)
}

// CreatePartition stores a new contest and lets fn add to the transaction. It
// reports false if the id is taken, as it is while a deleted contest is purged.
func (db *DB) CreatePartition(ctx context.Context, p *ranking.Partition, fn func(*Tx) error) (created bool, err error) {
	form, err := wire.EncodePartition(p)
	if err != nil {
		return false, err
	}
	err = db.transact(neverDefer(ctx), func(sql *gorm.DB) error { // so that fn is not called if the id is taken
		const deleted = false
		tx := &Tx{Snapshot: Snapshot{Partition: p, db: db, sql: sql}}
		if err := tx.insert(rowList{contestsTable, slices.Concat([]any{p.ID}, partitionValues(p, form), []any{deleted})}); err != nil {
			return err
		}
		return fn(tx)
	})
	if db.isDuplicate(err) {
		return false, nil
	}
	return err == nil, translate(err)
}

// partitionValues are those of [partitionColumns], after the id.
func partitionValues(p *ranking.Partition, form wire.StoredPartition) []any {
	return []any{string(form.Settings), string(form.Upkeep), p.Seq, int64(p.Clock), p.Version.Counter, p.Version.Nonce, p.Tip, p.Amended, string(form.Tasks)}
}

func (tx *Tx) savePartition() error {
	p := tx.Partition
	form, err := wire.EncodePartition(p)
	if err != nil {
		return err
	}
	// participants_seq comes first, since MySQL would otherwise compare it with the new seq.
	const update = `UPDATE contests SET participants_seq = CASE WHEN participants_seq = seq AND ? THEN ? ELSE participants_seq END,
		settings = ?, upkeep = ?, seq = ?, clock = ?, version = ?, nonce = ?, tip = ?, amended = ?, tasks = ? WHERE contest_id = ?`
	values := slices.Concat([]any{indexesParticipants(p), p.Seq}, partitionValues(p, form), []any{p.ID})
	return tx.sql.WithContext(mayDefer(tx.sql.Statement.Context)).Exec(update, values...).Error
}
