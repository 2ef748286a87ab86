package repository

import (
	"context"

	"gorm.io/gorm"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// Erase takes a user off every board and turns each of their events into a
// stub, which keeps only its seq and the hash of its event id.
func (tx *Tx) Erase(userID string) error {
	rs, err := tx.WholeRecords([]string{userID})
	if err != nil {
		return err
	}
	if err := tx.Revise([]ranking.RecordUpdate{{Old: rs[userID], New: &ranking.Record{UserID: userID}}}); err != nil {
		return err
	}
	if err := tx.deleteRows("bases", where("user_id = ?", userID)); err != nil {
		return err
	}
	// Amended changes even if no entry did. A stub names no user, so a cache that has
	// yet to see this user's removal could no longer learn of it from the log.
	if len(rs[userID].Log) > 0 || rs[userID].LongLog {
		tx.Partition.Amended = tx.next.Nonce
	}
	// The user stays a participant until Redis too has forgotten them, so that an
	// erasure which is repeated finds this partition again.
	if err := tx.upsert(participantRows(tx.Partition.ID, userID)); err != nil {
		return err
	}
	return stubUsersEvents(tx.sql, tx.db, tx.Partition.ID, userID)
}

// FirstEvents returns the seqs of up to limit events of a user: oldest first,
// and voids and unvoids after all the others.
func (s *Snapshot) FirstEvents(userID string, limit int) (seqs []int64, err error) {
	// The index ends with seq. Asked to order by that too, MySQL would sort the user's whole log.
	err = s.from("events", "events_by_user").Where("user_id = ?", userID).
		Order("target_seq").Limit(limit).Pluck("seq", &seqs).Error
	return seqs, err
}

// EraseEvents turns events into stubs. None of them may count on any board.
func (tx *Tx) EraseEvents(seqs []int64) error {
	tx.Partition.Amended = tx.next.Nonce
	rows := where("contest_id = ? AND seq IN ?", tx.Partition.ID, seqs)
	return stubEvents(tx.sql, tx.db.using("events", primary), rows)
}

func stubUsersEvents(sql *gorm.DB, d dialect, partitionID, userID string) error {
	rows := where("contest_id = ? AND user_id = ?", partitionID, userID)
	return stubEvents(sql, d.using("events", "events_by_user"), rows)
}

// noContent clears all that an event says, apart from whose it is.
const noContent = "at = 0, at_given = FALSE, event_id = '', task = '', score = 0, penalty = 0, replaces = '', " +
	"target_seq = 0, divisions = '', metadata = '', verdict = 0, name = '', period = '', reason = '', " +
	"is_move = FALSE, tiebreaks = NULL, key_label = ''"

func stubEvents(sql *gorm.DB, table string, rows condition) error {
	statement := "UPDATE " + table + " SET kind = ?, user_id = '', " + noContent + " WHERE ?"
	return sql.Exec(statement, string(ranking.KindErased), rows).Error
}

// EraseFromDeleted erases a user from a partition that waits to be purged, whose
// counts no longer matter.
func (db *DB) EraseFromDeleted(ctx context.Context, partitionID, userID string) error {
	err := db.transactLocked(ctx, partitionID, true, func(sql *gorm.DB, _ *ranking.Partition) error {
		for _, table := range []string{"scores", "board_scores", "cells", "entrants", "solves", "seats", "bases"} {
			statement := "DELETE FROM " + table + " WHERE contest_id = ? AND user_id = ?"
			if err := sql.Exec(statement, partitionID, userID).Error; err != nil {
				return err
			}
		}
		return stubUsersEvents(sql, db, partitionID, userID)
	})
	if ranking.KindOf(err) == ranking.NotFound {
		return nil // the purge has finished
	}
	return translate(err)
}

// Scrub makes SQLite's files forget the rows that have been erased.
func (db *DB) Scrub(ctx context.Context) error { return translate(db.scrub(ctx)) }
