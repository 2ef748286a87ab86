package repository

import (
	"maps"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A taskDelta is what some changes of cells do to task_totals and solves.
type taskDelta struct {
	totals      map[ranking.Slot]taskTotal // to add
	added, gone map[solveRow]bool
}

type solveRow struct {
	ranking.Slot
	ranking.Solve
}

func newTaskDelta() taskDelta {
	return taskDelta{totals: map[ranking.Slot]taskTotal{}, added: map[solveRow]bool{}, gone: map[solveRow]bool{}}
}

// compareRecords adds the changes of one user's cells to the delta. An entry that becomes ranked
// or unranked takes its cells to other totals, and the records then have all of them.
func (d taskDelta) compareRecords(r ranking.RecordUpdate) {
	userID := r.Old.UserID
	for slot, old := range r.Old.Cells {
		next := r.New.Cells[slot]
		if !old.Declared && !next.Declared && !old.IsSolved() {
			continue
		}
		if from, to := r.Old.TotalsSlot(slot), r.New.TotalsSlot(slot); from == to {
			d.compare(userID, from, old, next)
		} else {
			d.compare(userID, from, old, ranking.Cell{})
			d.compare(userID, to, ranking.Cell{}, next)
		}
	}
	for slot, next := range r.New.Cells {
		if _, compared := r.Old.Cells[slot]; !compared {
			d.compare(userID, r.New.TotalsSlot(slot), ranking.Cell{}, next)
		}
	}
}

// compare adds the change of one cell to the delta. A zero cell stands for an absent one.
func (d taskDelta) compare(userID string, slot ranking.Slot, old, next ranking.Cell) {
	if slot.Board.View == ranking.Hidden {
		return
	}
	total := d.totals[slot]
	count := func(cell ranking.Cell, sign int64, solves map[solveRow]bool) {
		if cell.Declared {
			total.attempts += sign * cell.Attempts
		}
		if cell.IsSolved() && old.Solve != next.Solve {
			total.solved += sign
			solves[solveRow{slot, ranking.Solve{UserID: userID, Stamp: cell.Solve}}] = true
		}
	}
	count(old, -1, d.gone)
	count(next, +1, d.added)
	if total != d.totals[slot] {
		d.totals[slot] = total
	}
}

// reviseTasks stores what the updates do to the totals of tasks, and returns how that
// changes the values of tasks. The new records get the values from before the change, as all
// other entries have, so that moveSolvers can then move every solver alike.
func (tx *Tx) reviseTasks(updates []ranking.RecordUpdate) (valueChanges, error) {
	solvers, err := tx.solvers()
	if err != nil {
		return nil, err
	}
	d := newTaskDelta()
	for _, r := range updates {
		r.New.Value(tx.Partition, solvers)
		d.compareRecords(r)
	}
	return tx.storeTaskDelta(d)
}

// storeTaskDelta stores a delta, and returns how that has changed the values of tasks.
func (tx *Tx) storeTaskDelta(d taskDelta) (valueChanges, error) {
	revalued, err := tx.valueChanges(d)
	if err != nil {
		return nil, err
	}
	for slot := range revalued {
		// The slot has no delta if only disqualified solvers have changed. Its row is written
		// all the same, because revalued_seq must record the change of value.
		if _, ok := d.totals[slot]; !ok {
			d.totals[slot] = taskTotal{}
		}
		tx.revalued = true
	}
	tx.cachedSolvers = nil
	p := tx.Partition
	stored := map[ranking.Slot]taskTotal{}
	for matches := range anyOf(tx.db, taskTerms(slices.Collect(maps.Keys(d.totals)))) {
		found, err := tx.readTotals(matches)
		if err != nil {
			return nil, err
		}
		maps.Copy(stored, found)
	}
	totals := rowList{layout: taskTotalsTable}
	solves := rowList{layout: solvesTable}
	var emptied []ranking.Slot
	for slot, change := range d.totals {
		old := stored[slot]
		next := taskTotal{old.solved + change.solved, old.attempts + change.attempts, old.revaluedSeq}
		if revalued[slot] != 0 {
			next.revaluedSeq = p.Seq
		}
		// Unranked solvers move with a value too, so its last change stays known without any ranked one.
		movedUnranked := next.revaluedSeq != 0 && p.Upkeep.Unranked && p.SetsValue(slot)
		if next.solved == 0 && next.attempts == 0 && !movedUnranked {
			emptied = append(emptied, slot)
		} else {
			totals.add(p.ID, slot.Board.String(), slot.Task, next.solved, next.attempts, next.revaluedSeq)
		}
	}
	var gone []condition
	for s := range d.gone {
		gone = append(gone, where("board = ? AND task = ? AND at = ? AND seq = ?",
			s.Board.String(), s.Task, int64(s.At), s.Seq))
	}
	for s := range d.added {
		solves.add(p.ID, s.Board.String(), s.Task, int64(s.At), s.Seq, s.UserID)
	}
	if err := tx.deleteRows("task_totals", taskTerms(emptied)...); err != nil {
		return nil, err
	}
	if err := tx.deleteRows("solves", gone...); err != nil {
		return nil, err
	}
	return revalued, tx.upsert(totals, solves)
}
