package repository

import (
	"context"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// This file keeps released names working. Nothing in this module uses them.

// Deprecated: Use [JobSeries].
const JobFollow = JobSeries

// Deprecated: Use [Snapshot.CanCatchUp].
func (s *Snapshot) Continues(m ranking.Mark) (bool, error) { return s.CanCatchUp(m) }

// Deprecated: Use [Tx.RepairRanges].
func (tx *Tx) MendRanges(b ranking.Board, from ranking.Key) error { return tx.RepairRanges(b, from) }

// Knows reports whether a user has events in a contest.
//
// Deprecated: [DB.ContestsOf] answers for all contests at once.
func (db *DB) Knows(ctx context.Context, contestID, userID string) (bool, error) {
	var seqs []int64
	err := db.reads.WithContext(ctx).Raw("SELECT seq FROM "+db.using("events", "events_by_user")+
		" WHERE contest_id = ? AND user_id = ? LIMIT 1", contestID, userID).Scan(&seqs).Error
	return len(seqs) > 0, translate(err)
}

// GiveWay lets other processes write between the transactions of a long job.
//
// Deprecated: The service's own long jobs do that without being asked.
func (db *DB) GiveWay() { db.giveWay() }

// Cells is [Standing.CellsUpTo] with a limit of 100,000.
//
// Deprecated: Use CellsUpTo.
func (st *Standing) Cells(userIDs []string) (map[string]map[string]ranking.Cell, error) {
	return st.CellsUpTo(userIDs, 100_000)
}
