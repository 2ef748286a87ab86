package repository

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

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

func rowOfContest(c *ranking.Contest) (contestRow, error) {
	settings, settingsErr := json.Marshal(c.Settings)
	upkeep, err := json.Marshal(c.Upkeep)
	return contestRow{
		ContestID: c.ID, Settings: string(settings), Upkeep: string(upkeep),
		Seq: c.Seq, Clock: int64(c.Clock), Version: c.Version.Counter, Nonce: c.Version.Nonce, Tip: c.Tip, Amended: c.Amended,
	}, errors.Join(settingsErr, err)
}

func (r contestRow) contest() (*ranking.Contest, error) {
	c := &ranking.Contest{
		ID: r.ContestID, Settings: ranking.DefaultSettings(),
		Mark:  ranking.Mark{Seq: r.Seq, Tip: r.Tip, Amended: r.Amended},
		Clock: ranking.Instant(r.Clock), Version: ranking.Version{Counter: r.Version, Nonce: r.Nonce},
	}
	if err := errors.Join(json.Unmarshal([]byte(r.Settings), &c.Settings), json.Unmarshal([]byte(r.Upkeep), &c.Upkeep)); err != nil {
		return nil, fmt.Errorf("the settings of contest %s: %w", r.ContestID, err)
	}
	return c, nil
}

// findContest returns a contest that exists and whose deleted flag is as given.
func findContest(db *gorm.DB, id string, deleted bool) (*ranking.Contest, error) {
	var rows []contestRow
	if err := db.Where("contest_id = ?", id).Find(&rows).Error; err != nil {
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

// ContestsByID returns those of the contests that exist.
func (db *DB) ContestsByID(ctx context.Context, ids []string) (map[string]*ranking.Contest, error) {
	contests, err := listContests(db.reads.WithContext(ctx).Where("contest_id IN ?", ids))
	byID := map[string]*ranking.Contest{}
	for _, c := range contests {
		byID[c.ID] = c
	}
	return byID, err
}

func listContests(query *gorm.DB) ([]*ranking.Contest, error) {
	var rows []contestRow
	if err := query.Where("NOT deleted").Find(&rows).Error; err != nil {
		return nil, translate(err)
	}
	contests := make([]*ranking.Contest, len(rows))
	for i := range rows {
		var err error
		if contests[i], err = rows[i].contest(); err != nil {
			return nil, err
		}
	}
	return contests, nil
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

func lockContest(tx *gorm.DB, id string, deleted bool) (*ranking.Contest, error) {
	return findContest(tx.Clauses(clause.Locking{Strength: clause.LockingStrengthUpdate}), id, deleted)
}

func (tx *Tx) saveContest() error {
	row, err := rowOfContest(tx.Contest)
	if err != nil {
		return err
	}
	return tx.sql.Exec("UPDATE contests SET settings = ?, upkeep = ?, seq = ?, clock = ?, version = ?, nonce = ?, tip = ?, amended = ? WHERE contest_id = ?",
		row.Settings, row.Upkeep, row.Seq, row.Clock, row.Version, row.Nonce, row.Tip, row.Amended, row.ContestID).Error
}
