package repository

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"gorm.io/gorm"

	"github.com/leaderboard-dev/leaderboard/internal/stored"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

type contestRow struct {
	ContestID string
	Settings  string
	Upkeep    string
	Seq       int64
	Clock     int64
	Version   int64
	Nonce     int64
	Tip       int64
	Amended   int64
	Deleted   bool
}

func (contestRow) TableName() string { return "contests" }

// contestColumns are named, because Vitess can merge sorted rows from several
// shards only if it knows their columns.
const contestColumns = "contest_id, settings, upkeep, seq, clock, version, nonce, tip, amended, deleted"

func rowOfContest(c *ranking.Contest) (contestRow, error) {
	form, err := stored.Encode(c)
	return contestRow{
		ContestID: c.ID, Settings: string(form.Settings), Upkeep: string(form.Upkeep),
		Seq: c.Seq, Clock: int64(c.Clock), Version: c.Version.Counter, Nonce: c.Version.Nonce, Tip: c.Tip, Amended: c.Amended,
	}, err
}

func (r contestRow) contest() (*ranking.Contest, error) {
	c := &ranking.Contest{
		ID:    r.ContestID,
		Mark:  ranking.Mark{Seq: r.Seq, Tip: r.Tip, Amended: r.Amended},
		Clock: ranking.Instant(r.Clock), Version: ranking.Version{Counter: r.Version, Nonce: r.Nonce},
	}
	if err := stored.Decode(stored.Contest{Settings: []byte(r.Settings), Upkeep: []byte(r.Upkeep)}, c); err != nil {
		return nil, err
	}
	return c, nil
}

// findContest returns a contest that exists and whose deleted flag is as given.
func findContest(db *gorm.DB, id string, deleted bool) (*ranking.Contest, error) {
	var rows []contestRow
	if err := db.Select(contestColumns).Where("contest_id = ?", id).Find(&rows).Error; err != nil {
		return nil, err
	}
	if len(rows) == 0 || rows[0].Deleted != deleted {
		return nil, ranking.NoContest(id)
	}
	return rows[0].contest()
}

// Contest returns a contest as last committed.
func (db *DB) Contest(ctx context.Context, id string) (*ranking.Contest, error) {
	c, err := findContest(db.reads.WithContext(ctx), id, false)
	return c, translate(err)
}

// Contests returns up to limit contests with ids above after, in order.
func (db *DB) Contests(ctx context.Context, after string, limit int) ([]*ranking.Contest, error) {
	return listContests(db.reads.WithContext(ctx).Where("contest_id > ?", after).Order("contest_id").Limit(limit))
}

// PublicContests is [DB.Contests] without the private ones, which it does not read.
func (db *DB) PublicContests(ctx context.Context, after string, limit int) ([]*ranking.Contest, error) {
	query := db.reads.WithContext(ctx).Table("?", where(db.using("contests", "contests_listed")))
	return listContests(query.Where("listed = TRUE AND contest_id > ?", after).Order("contest_id").Limit(limit))
}

// ContestsByID returns those of the contests that exist. If one is too new to be
// read, it returns the others beside the error.
func (db *DB) ContestsByID(ctx context.Context, ids []string) (byID map[string]*ranking.Contest, failures error) {
	byID = map[string]*ranking.Contest{}
	for chunk := range slices.Chunk(ids, maxListItems) {
		contests, err := listContests(db.reads.WithContext(ctx).Where("contest_id IN ?", chunk))
		failures = cmp.Or(failures, err)
		for _, c := range contests {
			byID[c.ID] = c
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

func listContests(query *gorm.DB) (contests []*ranking.Contest, failure error) {
	var rows []contestRow
	if err := query.Select(contestColumns).Where("NOT deleted").Find(&rows).Error; err != nil {
		return nil, translate(err)
	}
	for i := range rows {
		if c, err := rows[i].contest(); err != nil {
			failure = err
		} else {
			contests = append(contests, c)
		}
	}
	return contests, failure
}

// CreateContest stores a new contest and lets fn add to the transaction. It
// reports false if the id is taken, as it is while a deleted contest is purged.
func (db *DB) CreateContest(ctx context.Context, c *ranking.Contest, fn func(*Tx) error) (created bool, err error) {
	row, err := rowOfContest(c)
	if err != nil {
		return false, err
	}
	err = db.transact(ctx, func(sql *gorm.DB) error {
		if err := sql.Create(&row).Error; err != nil {
			return err
		}
		return fn(&Tx{Snapshot: Snapshot{Contest: c, db: db, sql: sql}})
	})
	if db.isDuplicate(err) {
		return false, nil
	}
	return err == nil, translate(err)
}

func (tx *Tx) saveContest() error {
	row, err := rowOfContest(tx.Contest)
	if err != nil {
		return err
	}
	// participants_seq comes first, since MySQL would otherwise compare it with the new seq.
	return tx.sql.WithContext(mayHold(tx.sql.Statement.Context)).Exec(`UPDATE contests SET participants_seq = CASE WHEN participants_seq = seq AND ? THEN ? ELSE participants_seq END,
		settings = ?, upkeep = ?, seq = ?, clock = ?, version = ?, nonce = ?, tip = ?, amended = ? WHERE contest_id = ?`,
		listsParticipants(tx.Contest), row.Seq,
		row.Settings, row.Upkeep, row.Seq, row.Clock, row.Version, row.Nonce, row.Tip, row.Amended, row.ContestID).Error
}
