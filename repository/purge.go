package repository

import (
	"context"

	"gorm.io/gorm"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository/ranges"
)

// partitionTables lists what a partition owns, each with the rest of its primary key.
var partitionTables = []struct{ name, key string }{
	{"boards", "board"},
	{"ranges", "board, level, score, tiebreak"},
	{"entrants", "user_id"},
	{"task_totals", "board, task"},
	{"solves", "board, task, at, seq"},
	{"cells", "user_id, board, task"},
	{"board_scores", "user_id, board"},
	{"scores", "user_id"},
	{"copied_metadata", "copied_seq"},
	{"seats", "user_id, period"},
	{"bases", "user_id, board, task"},
	{"event_dates", "at, seq"},
	{"events", "seq"},
	{"participants", "user_key"},
}

// Delete hides the partition from every reader and writer, and leaves its rows
// to [DB.Purge].
func (tx *Tx) Delete() error {
	tx.DisownCopies()
	const markDeleted = "UPDATE contests SET deleted = TRUE WHERE contest_id = ?"
	if err := tx.sql.Exec(markDeleted, tx.Partition.ID).Error; err != nil {
		return err
	}
	for _, table := range []string{"jobs", "issued_keys"} {
		if err := tx.sql.Exec("DELETE FROM "+table+" WHERE contest_id = ?", tx.Partition.ID).Error; err != nil {
			return err
		}
	}
	return tx.SaveJob(JobPurge, 1, "")
}

// Purge deletes up to limit rows of a deleted partition and reports whether any
// are left. The partition's own row goes last, which frees its id.
func (db *DB) Purge(ctx context.Context, partitionID string, limit int) (more bool, err error) {
	err = db.transactLocked(ctx, partitionID, true, func(tx *gorm.DB, _ *ranking.Partition) error {
		budget := int64(limit)
		for _, table := range partitionTables {
			result := tx.Exec(db.deleteSome(table.name, table.key), partitionID, budget)
			budget -= result.RowsAffected
			more = budget == 0
			if more || result.Error != nil {
				return result.Error
			}
		}
		if err := tx.Exec("DELETE FROM jobs WHERE contest_id = ?", partitionID).Error; err != nil {
			return err
		}
		return tx.Exec("DELETE FROM contests WHERE contest_id = ?", partitionID).Error
	})
	if ranking.KindOf(err) == ranking.NotFound {
		return false, nil // another instance finished it
	}
	return more, translate(err)
}

// Prune deletes up to limit entries of a board that is no longer kept, with their cells
// and their rows in bases, and returns how many that was. A period's own board takes its seats and its leagues with it.
func (tx *Tx) Prune(b ranking.Board, limit int) (int, error) {
	hasLeagues := tx.Partition.HasLeagues() && b == ranking.Board{View: b.View, Period: b.Period}
	if hasLeagues && b.View == ranking.Live {
		if deleted, err := tx.pruneSeats(b.Period, limit); err != nil || deleted == limit {
			return deleted, err
		}
	}
	st, err := tx.Standing(b)
	if err != nil {
		return 0, err
	}
	entries, err := st.ListFrom(ranges.Everything.From, limit)
	if err != nil {
		return 0, err
	}
	if len(entries) == 0 { // only a count that was altered by hand leaves such a board
		st.tree.Height, st.tree.Root = 0, ranges.Range{}
		return 0, tx.saveCounts(&countRows{emptied: []condition{where("board = ?", b.String())}})
	}
	userIDs := make([]string, len(entries))
	updates := make([]ranking.RecordUpdate, len(entries))
	rs := records{}
	for i, e := range entries {
		userIDs[i] = e.UserID
		updates[i] = ranking.RecordUpdate{Old: rs.of(e.UserID), New: &ranking.Record{}}
		updates[i].Old.SetTally(b, ranking.Tally{Key: e.Key})
	}
	cells := where("user_id IN ? AND board = ?", userIDs, b.String())
	if tx.Partition.IsTrimmed() {
		if err := tx.deleteRows("bases", cells); err != nil {
			return 0, err
		}
	}
	if hasLeagues {
		inLeagues := where("user_id IN ? AND ?", userIDs, beginsWith("board", b.LeaguesPrefix()))
		if err := tx.readTallies(rs, "board_scores", inLeagues); err != nil {
			return 0, err
		}
		cells = where("(? OR ?)", cells, inLeagues)
	}
	// The cells of declared tasks are read, so that Revise takes them out of task_totals and solves.
	if err := tx.readCells(rs, where("? AND listed", cells)); err != nil {
		return 0, err
	}
	if err := tx.deleteRows("cells", cells); err != nil {
		return 0, err
	}
	return len(entries), tx.Revise(updates)
}
