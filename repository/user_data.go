package repository

import (
	"context"

	"gorm.io/gorm"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// This file reads all that erase.go deletes.

// ReadDeleted is [DB.Read] for a partition that waits to be purged.
func (db *DB) ReadDeleted(ctx context.Context, partitionID string, fn func(*Snapshot) error) error {
	return translate(db.reads.WithContext(ctx).Transaction(func(sql *gorm.DB) error {
		p, err := findPartition(sql, partitionID, true)
		if err != nil {
			return err
		}
		return fn(&Snapshot{Partition: p, db: db, sql: sql})
	}))
}

// RowsOfUser returns a record with every stored row of a user, their base included, and no log.
func (s *Snapshot) RowsOfUser(userID string) (*ranking.Record, error) {
	rs, user := newRecords([]string{userID}), where("user_id = ?", userID)
	if err := s.readRows(rs, user); err != nil {
		return nil, err
	}
	return rs[userID], s.readBases(rs, user)
}

// EachEventOf visits all of a user's events in order, however many there are.
func (s *Snapshot) EachEventOf(userID string, visit func(*ranking.Event)) error {
	query := s.from("events", "events_by_user").Where("user_id = ?", userID).Order("seq")
	return eachEvent(query, allColumns, func(e *ranking.Event, _ []byte) { visit(e) })
}
