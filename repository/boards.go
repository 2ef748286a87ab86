package repository

import (
	"github.com/leaderboard-dev/leaderboard/ranking"
)

type boardRow struct {
	ContestID string
	Board     string
	Total     int64
	Height    int
	Stamp     int64
}

func (boardRow) TableName() string { return "boards" }

// root returns a board's row. An empty board has none stored.
func (s *Snapshot) root(b ranking.Board) (boardRow, error) {
	if row, ok := s.roots[b]; ok {
		return row, nil
	}
	row := boardRow{ContestID: s.Contest.ID, Board: b.String()}
	if err := s.sql.Where("contest_id = ? AND board = ?", row.ContestID, row.Board).Find(&row).Error; err != nil {
		return row, err
	}
	if s.roots == nil {
		s.roots = map[ranking.Board]boardRow{}
	}
	s.roots[b] = row
	return row, nil
}

// count brings a board's total in line with a change to its entries.
func (tx *Tx) count(change ranking.BoardChange) error {
	if len(change.Added) == 0 && len(change.Removed) == 0 {
		return nil
	}
	row, err := tx.root(change.Board)
	if err != nil {
		return err
	}
	row.Total += int64(len(change.Added) - len(change.Removed))
	tx.roots[change.Board] = row
	change.Total = row.Total
	tx.changes = append(tx.changes, change)
	return tx.sql.Clauses(overwriting([]string{"contest_id", "board"}, "total", "height", "stamp")).Create(&row).Error
}
