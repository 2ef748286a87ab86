package repository

import (
	"context"

	"gorm.io/gorm"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// contestTables lists what a contest owns, each with the rest of its primary key.
var contestTables = []struct{ name, key string }{
	{"boards", "board"},
	{"ranges", "board, level, score, tiebreak"},
	{"entrants", "user_id"},
	{"cells", "user_id, board, task"},
	{"board_scores", "user_id, board"},
	{"scores", "user_id"},
	{"events", "seq"},
}

// Delete hides the contest from every reader and writer, and leaves its rows
// to [DB.Purge].
func (tx *Tx) Delete() error {
	if err := tx.sql.Exec("UPDATE contests SET deleted = TRUE WHERE contest_id = ?", tx.Contest.ID).Error; err != nil {
		return err
	}
	if err := tx.sql.Exec("DELETE FROM jobs WHERE contest_id = ?", tx.Contest.ID).Error; err != nil {
		return err
	}
	return tx.SaveJob(JobPurge, 0, "")
}

// Purge deletes up to limit rows of a deleted contest and reports whether any
// are left. The contest's own row goes last, which frees its id.
func (db *DB) Purge(ctx context.Context, contestID string, limit int) (more bool, err error) {
	err = db.transact(ctx, func(tx *gorm.DB) error {
		if _, err := lockContest(tx, contestID, true); err != nil {
			return err
		}
		budget := int64(limit)
		for _, table := range contestTables {
			result := tx.Exec(db.deleteSome(table.name, table.key), contestID, budget)
			budget -= result.RowsAffected
			if more = budget == 0; more || result.Error != nil {
				return result.Error
			}
		}
		if err := tx.Exec("DELETE FROM jobs WHERE contest_id = ?", contestID).Error; err != nil {
			return err
		}
		return tx.Exec("DELETE FROM contests WHERE contest_id = ?", contestID).Error
	})
	if ranking.KindOf(err) == ranking.NotFound {
		return false, nil // another instance finished it
	}
	return more, translate(err)
}
