package repository

import (
	"database/sql"
	"fmt"
	"maps"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// TaskFaults describes where task_totals and solves differ from the cells that they are derived from.
func (s *Snapshot) TaskFaults() ([]string, error) {
	d, err := s.missingTaskDelta()
	faults := map[string]bool{}
	for slot, total := range d.totals {
		const format = "board %s: the totals of task %q are short by %d solved and %d attempts"
		faults[fmt.Sprintf(format, slot.Board, slot.Task, total.solved, total.attempts)] = true
	}
	for _, solves := range []map[solveRow]bool{d.added, d.gone} {
		for solve := range solves {
			const format = "board %s: the list of solves of task %q is wrong about user %q"
			faults[fmt.Sprintf(format, solve.Board, solve.Task, solve.UserID)] = true
		}
	}
	return slices.Sorted(maps.Keys(faults)), err
}

// RepairTasks mends what [Snapshot.TaskFaults] finds. Entries whose values came from
// a wrong count are left to the audit of their users.
func (tx *Tx) RepairTasks() error {
	d, err := tx.missingTaskDelta()
	if err == nil {
		_, err = tx.storeTaskDelta(d)
	}
	return err
}

// missingTaskDelta returns what would bring the two tables in line with the cells.
func (s *Snapshot) missingTaskDelta() (taskDelta, error) {
	d := newTaskDelta()
	all := where("TRUE")
	stored, err := s.readTotals(all)
	// A contest that declares no task is spared a scan of its cells.
	if err != nil || len(stored) == 0 && s.Partition.Tasks == nil {
		return d, err
	}
	unranked := records{}
	if err := s.readAllTallies(unranked, where("score < ?", ranking.AfterRanked.StoredScore())); err != nil {
		return d, err
	}
	err = s.eachCell(where("(listed OR solved_seq <> 0)"), func(userID string, slot ranking.Slot, cell ranking.Cell) {
		if r := unranked[userID]; r != nil {
			slot = r.TotalsSlot(slot)
		}
		d.compare(userID, slot, ranking.Cell{}, cell)
	})
	if err != nil {
		return d, err
	}
	for slot, total := range stored {
		counted := d.totals[slot]
		d.totals[slot] = taskTotal{solved: counted.solved - total.solved, attempts: counted.attempts - total.attempts}
	}
	maps.DeleteFunc(d.totals, func(_ ranking.Slot, missing taskTotal) bool { return missing == taskTotal{} })
	return d, eachRow(s.selecting("board, task, at, seq, user_id", "solves", all), func(rows *sql.Rows) error {
		var board string
		var solve solveRow
		err := rows.Scan(&board, &solve.Task, (*int64)(&solve.At), &solve.Seq, &solve.UserID)
		solve.Board = ranking.ParseBoard(board)
		if !d.added[solve] {
			d.gone[solve] = true
		}
		delete(d.added, solve)
		return err
	})
}
