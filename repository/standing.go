package repository

import (
	"database/sql"

	"gorm.io/gorm"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A Standing is one board of a snapshot.
type Standing struct {
	*Snapshot
	Board ranking.Board
	Total int64
}

// Standing opens a board.
func (s *Snapshot) Standing(b ranking.Board) (*Standing, error) {
	root, err := s.root(b)
	return &Standing{Snapshot: s, Board: b, Total: root.Total}, err
}

// byRank starts a query on the composite index. That index is only ever read
// forwards: MySQL will not range-scan it backwards, and walks a whole tie instead.
func (st *Standing) byRank() *gorm.DB { return st.from("scores", "scores_by_rank") }

func listEntries(query *gorm.DB, limit int) ([]ranking.Entry, error) {
	entries := make([]ranking.Entry, 0, limit)
	var e ranking.Entry
	var tiebreak sql.RawBytes
	query = query.Select("user_id, score, tiebreak").Order("score DESC, tiebreak DESC").Limit(limit)
	err := eachRow(query, func(rows *sql.Rows) error {
		err := rows.Scan(&e.UserID, &e.Score, &tiebreak)
		e.Key = ranking.KeyOf(e.Score, tiebreak)
		entries = append(entries, e)
		return err
	})
	return entries, err
}

// Top returns the first entries.
func (st *Standing) Top(limit int) (ranking.Slice, error) {
	entries, err := listEntries(st.byRank(), limit)
	return ranking.Slice{Total: st.Total, Entries: entries}, err
}

// TopByScan is Top without the composite index: it reads and sorts the whole
// board, and is here to be measured against.
func (st *Standing) TopByScan(limit int) (ranking.Slice, error) {
	s := st.Snapshot
	query := s.sql.Table("?", where(s.db.ignoring("scores", "scores_by_rank"))).Where("contest_id = ?", s.Contest.ID)
	entries, err := listEntries(query, limit)
	return ranking.Slice{Total: st.Total, Entries: entries}, err
}

// After returns the entries listed after k.
func (st *Standing) After(k ranking.Key, limit int) (ranking.Slice, error) {
	below := st.db.below(k, false)
	var rest int64
	if err := st.byRank().Where(below).Select("COUNT(*)").Scan(&rest).Error; err != nil {
		return ranking.Slice{}, err
	}
	entries, err := listEntries(st.byRank().Where(below), limit)
	return ranking.Slice{Total: st.Total, Offset: st.Total - rest, Entries: entries}, err
}
