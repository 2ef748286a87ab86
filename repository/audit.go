package repository

import (
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository/ranges"
)

// recountRanges bounds one step of a recount, and so how long a repair holds the lock.
const recountRanges = 64

// CountEvents returns the number of events with after < seq ≤ through.
func (s *Snapshot) CountEvents(after, through int64) (count int64, err error) {
	err = s.from("events", primary).Where("seq > ? AND seq <= ?", after, through).Select("COUNT(*)").Scan(&count).Error
	return count, err
}

// EveryBoard is [Snapshot.Boards] plus any board that has entries but has lost its row in boards.
func (s *Snapshot) EveryBoard() ([]ranking.Board, error) {
	boards, err := s.Boards()
	if err != nil {
		return nil, err
	}
	var names []string
	err = s.from("board_scores", "board_scores_by_rank").
		Where("board NOT LIKE 'live/league|%' AND board NOT LIKE 'frozen/league|%'").Distinct().Pluck("board", &names).Error
	seen := make(map[ranking.Board]bool, len(boards))
	for _, b := range boards {
		seen[b] = true
	}
	for _, name := range append(names, ranking.Overall.String()) {
		if b := ranking.ParseBoard(name); !seen[b] {
			boards = append(boards, b)
			seen[b] = true
		}
	}
	return boards, err
}

// Recount compares some of a board's ranges with its entries.
func (s *Snapshot) Recount(b ranking.Board, from ranking.Key) (ranges.Recount, error) {
	st, err := s.Standing(b)
	if err != nil {
		return ranges.Recount{}, err
	}
	tree := st.tree
	return tree.Recount(from, recountRanges)
}

// RepairRanges stores the true counts of the ranges that [Snapshot.Recount] covers.
func (tx *Tx) RepairRanges(b ranking.Board, from ranking.Key) error {
	tx.knownRoots = nil // The stored root may be what is damaged.
	st, err := tx.Standing(b)
	if err != nil {
		return err
	}
	// Two kinds of damaged row are deleted first. The tree's edits cannot address a row
	// with a malformed key. Rows at or above the root's level remain when a root is lost,
	// and would become part of the tree as it grows.
	stray := where("board = ? AND (level >= ? OR LENGTH(tiebreak) <> ? AND LENGTH(tiebreak) < ?)",
		b.String(), st.tree.Height, ranking.PlainTiebreakBytes, ranking.TierBytes+ranking.PlainTiebreakBytes)
	if err := tx.deleteRows("ranges", stray); err != nil {
		return err
	}
	step, err := st.tree.Recount(from, recountRanges)
	if err != nil {
		return err
	}
	rows := newCountRows()
	rows.add(st, step.Edits)
	tx.changes = append(tx.changes, ranking.BoardChange{Board: b, Total: st.Total()})
	return tx.saveCounts(rows)
}
