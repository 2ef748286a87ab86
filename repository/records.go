package repository

import (
	"cmp"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A scoreRow is a row of scores or, with its Board, of board_scores.
type scoreRow struct {
	ContestID     string
	UserID        string
	Score         int64
	Tiebreak      []byte
	LastAt        int64
	PlainScore    int64
	PlainPenalty  int64
	PlainAttempts int64
}

func (scoreRow) TableName() string { return "scores" }

func rowOfTally(contestID, userID string, t ranking.Tally) scoreRow {
	return scoreRow{
		ContestID: contestID, UserID: userID, Score: t.Score, Tiebreak: t.Tiebreak(), LastAt: int64(t.LastAt),
		PlainScore: t.Plain.Score, PlainPenalty: t.Plain.Penalty, PlainAttempts: t.Plain.Attempts,
	}
}

func (r *scoreRow) tally() ranking.Tally {
	return ranking.Tally{
		Key: ranking.KeyOf(r.Score, r.Tiebreak), LastAt: ranking.Instant(r.LastAt),
		Plain: ranking.Cell{Score: r.PlainScore, Penalty: r.PlainPenalty, Attempts: r.PlainAttempts},
	}
}

// Records implements [ranking.Archive].
func (s *Snapshot) Records(userIDs []string, _ []ranking.Board) (map[string]*ranking.Record, error) {
	records := make(map[string]*ranking.Record, len(userIDs))
	for _, id := range userIDs {
		records[id] = &ranking.Record{UserID: id}
	}
	if len(userIDs) == 0 {
		return records, nil
	}
	var rows []scoreRow
	err := s.from("scores", primary).Where("user_id IN ?", userIDs).Find(&rows).Error
	for i := range rows {
		records[rows[i].UserID].SetTally(ranking.Overall, rows[i].tally())
	}
	return records, err
}

// WholeRecords implements [ranking.Archive].
func (s *Snapshot) WholeRecords(userIDs []string) (map[string]*ranking.Record, error) {
	records, err := s.Records(userIDs, nil)
	if err != nil || len(userIDs) == 0 {
		return records, err
	}
	var rows []eventRow
	err = s.from("events", "events_by_user").Where("user_id IN ?", userIDs).Find(&rows).Error
	slices.SortFunc(rows, func(a, b eventRow) int { return cmp.Compare(a.Seq, b.Seq) })
	for i := range rows {
		r := records[rows[i].UserID]
		r.Log = append(r.Log, rows[i].event())
	}
	for _, r := range records {
		r.Whole = true
	}
	return records, err
}

// Revise stores the difference between each old record and its new one.
func (tx *Tx) Revise(revisions []ranking.Revision) error {
	var upserts []scoreRow
	var deletes []string
	change := ranking.BoardChange{Board: ranking.Overall}
	for _, r := range revisions {
		old, had := r.Old.Tallies[ranking.Overall]
		next, has := r.New.Tallies[ranking.Overall]
		if has && old != next {
			upserts = append(upserts, rowOfTally(tx.Contest.ID, r.New.UserID, next))
		} else if had && !has {
			deletes = append(deletes, r.Old.UserID)
		}
		if had && old.Key != next.Key {
			change.Removed = append(change.Removed, ranking.Entry{UserID: r.Old.UserID, Key: old.Key})
		}
		if has && old.Key != next.Key {
			change.Added = append(change.Added, ranking.Entry{UserID: r.New.UserID, Key: next.Key})
		}
	}
	if len(deletes) > 0 {
		if err := tx.sql.Exec("DELETE FROM scores WHERE contest_id = ? AND user_id IN ?", tx.Contest.ID, deletes).Error; err != nil {
			return err
		}
	}
	upsert := overwriting([]string{"contest_id", "user_id"}, "score", "tiebreak", "last_at", "plain_score", "plain_penalty", "plain_attempts")
	if err := insert(tx.sql.Clauses(upsert), tx.db, upserts); err != nil {
		return err
	}
	return tx.count([]ranking.BoardChange{change})
}
