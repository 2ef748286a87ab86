package repository

import (
	"database/sql"
	"slices"

	"gorm.io/gorm"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// records holds what has been read of some users, by their ids.
type records map[string]*ranking.Record

func newRecords(userIDs []string) records {
	rs := make(records, len(userIDs))
	for _, id := range userIDs {
		rs.of(id)
	}
	return rs
}

func (rs records) of(userID string) *ranking.Record {
	if rs[userID] == nil {
		rs[userID] = &ranking.Record{UserID: userID}
	}
	return rs[userID]
}

// Records implements [ranking.Archive].
func (s *Snapshot) Records(userIDs []string) (map[string]*ranking.Record, error) {
	rs := newRecords(userIDs)
	for chunk := range slices.Chunk(userIDs, maxListItems) {
		users := where("user_id IN ?", chunk)
		err := s.readTallies(rs, "scores", users)
		if err == nil && s.Partition.Upkeep.Entrants {
			err = s.readEntrants(rs, users)
		}
		if err != nil {
			return nil, err
		}
	}
	return rs, s.Extend(rs, ranking.OtherHomes(rs))
}

// Extend implements [ranking.Archive].
func (s *Snapshot) Extend(rs map[string]*ranking.Record, users map[ranking.Slot][]string) error {
	tallies, cells := slotTerms(users)
	for matches := range anyOf(s.db, tallies) {
		if err := s.readTallies(rs, "board_scores", matches); err != nil {
			return err
		}
	}
	for matches := range anyOf(s.db, cells) {
		if err := s.readCells(rs, matches); err != nil {
			return err
		}
	}
	return nil
}

// slotTerms returns the conditions that match the users' slots, in board_scores and in cells.
func slotTerms(users map[ranking.Slot][]string) (tallies, cells []condition) {
	for slot, ids := range users {
		switch {
		case len(ids) == 0:
		case slot.Task == "":
			tallies = append(tallies, where("user_id IN ? AND board = ?", ids, slot.Board.String()))
		case slot.Task == ranking.EveryTask:
			cells = append(cells, where("user_id IN ? AND board = ?", ids, slot.Board.String()))
		default:
			cells = append(cells, where("user_id IN ? AND board = ? AND task = ?", ids, slot.Board.String(), slot.Task))
		}
	}
	return tallies, cells
}

// selecting reads some columns of the partition's rows by their primary key.
func (s *Snapshot) selecting(columns, table string, rows condition) *gorm.DB {
	statement := "SELECT " + columns + " FROM " + s.db.using(table, primary) + " WHERE contest_id = ? AND ?"
	return s.sql.Raw(statement, s.Partition.ID, rows)
}

func (s *Snapshot) readTallies(rs records, table string, rows condition) error {
	boardColumn := "board"
	if table == "scores" {
		boardColumn = "''" // which parses as the overall board
	}
	columns := "user_id, " + tallyColumns + ", " + boardColumn
	var userID, board string
	var t ranking.Tally
	var tiebreak, values sql.RawBytes
	return eachRow(s.selecting(columns, table, rows), func(rows *sql.Rows) error {
		err := rows.Scan(&userID, &t.Score, &tiebreak, (*int64)(&t.LastAt),
			&t.Plain.Score, &t.Plain.Penalty, &t.Plain.Attempts, &values, &board)
		t.Plain.Values = ranking.Values(values)
		t.Key = ranking.KeyOf(t.Score, tiebreak)
		rs.of(userID).SetTally(ranking.ParseBoard(board), t)
		return err
	})
}

func (s *Snapshot) readCells(rs records, rows condition) error {
	solvers, err := s.solvers()
	if err != nil {
		return err
	}
	return s.eachCell(rows, func(userID string, slot ranking.Slot, cell ranking.Cell) {
		rs.of(userID).SetCell(slot, s.Partition.Valued(slot, cell, solvers))
	})
}

// eachCell visits cells as they are stored, and so without the values of tasks that decay.
func (s *Snapshot) eachCell(rows condition, visit func(userID string, slot ranking.Slot, cell ranking.Cell)) error {
	var userID, board, task string
	var cell ranking.Cell
	var values sql.RawBytes
	return eachRow(s.selecting("user_id, board, task, "+cellColumns, "cells", rows), func(rows *sql.Rows) error {
		err := rows.Scan(&userID, &board, &task, &cell.Score, &cell.Penalty, &cell.Attempts, &cell.Pending,
			&cell.Declared, (*int64)(&cell.Solve.At), &cell.Solve.Seq, &values)
		cell.Values = ranking.Values(values)
		visit(userID, ranking.Slot{Board: ranking.ParseBoard(board), Task: task}, cell)
		return err
	})
}
