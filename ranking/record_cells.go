package ranking

import "slices"

// This file applies the rules of counting.go to a record.

// EveryTask is the task of a [Slot] that asks an [Archive] for all of a user's cells on a board.
// It is not a valid id, so no real task can have it.
const EveryTask = "\r"

// SetCell puts a cell in the record.
func (r *Record) SetCell(slot Slot, cell Cell) {
	if r.Cells == nil {
		r.Cells = map[Slot]Cell{}
	}
	count := len(r.Cells)
	r.Cells[slot] = cell
	if r.tasksOn != nil && len(r.Cells) > count {
		r.tasksOn[slot.Board] = append(r.tasksOn[slot.Board], slot.Task)
	}
}

// replaceCells must be used for any change of the cells but that of [Record.SetCell].
func (r *Record) replaceCells(cells map[Slot]Cell) {
	r.Cells = cells
	r.tasksOn = nil
}

// judgedCells returns the user's cells on a board that have a judged score, given the plain one.
func (r *Record) judgedCells(b Board, plain Cell) []taskCell {
	if r.tasksOn == nil {
		r.tasksOn = map[Board][]string{}
		for slot := range r.Cells {
			r.tasksOn[slot.Board] = append(r.tasksOn[slot.Board], slot.Task)
		}
	}
	tasks := r.tasksOn[b]
	cells := append(make([]taskCell, 0, 1+len(tasks)), taskCell{b.Task, plain})
	for _, task := range tasks {
		cells = append(cells, taskCell{task, r.Cells[Slot{b, task}]})
	}
	return slices.DeleteFunc(cells, func(c taskCell) bool { return c.Attempts == 0 })
}

// rerank moves the user's entries among the ranked or the unranked, after a change of their status.
// The record must have all its rows. A sealed period keeps the status that it was sealed with.
func (r *Record) rerank(p *Partition) {
	for b, t := range r.Tallies {
		if !p.inSealedPeriod(b) {
			lacksTasks := p.MinTasks > 0 && p.lacksTasks(b, len(r.judgedCells(b, t.Plain)))
			t.Tier = tierOf(t.Tier.cells(), r.Unranked || lacksTasks)
			r.Tallies[b] = t
		}
	}
}

// checkRules refuses a record that a new or restored score has taken past the limits of the contest's rules.
// Other events pass, so that a user whom new settings have found past a limit can be brought back within it.
func (r *Record) checkRules(p *Partition) error {
	limit := p.CellLimit()
	if limit.Cells == 0 && len(p.Tiebreaks) == 0 {
		return nil
	}
	for b, t := range r.Tallies {
		cells := t.Tier.cells()
		if p.weighsAllCells() {
			cells = len(r.judgedCells(b, t.Plain))
		}
		switch {
		case p.Upkeep.Building.has(b) && !r.Whole: // The stored key may be of other rules.
		case limit.Cells > 0 && cells > limit.Cells:
			return limit.Refusal(r.UserID)
		case len(t.Tiebreaks) >= tooManyTiebreakBytes:
			return Conflict.Errorf("too_many_tasks", "the values that tiebreaks compares for %s would take over %d bytes; "+
				"compare fewer cells or shorter numbers, and list the tasks for last_first", r.UserID, tooManyTiebreakBytes-1)
		case !p.valuesFit(p.SumsOf(t.Key)), !p.valuesFit(t.Plain.Values):
			return outOfRange("each total of tiebreaks for " + r.UserID)
		}
	}
	for _, cell := range r.Cells {
		if !p.valuesFit(cell.Values) {
			return outOfRange("each total of tiebreaks for " + r.UserID)
		}
	}
	return nil
}

func (s *Settings) valuesFit(values Values) bool {
	for name, n := range values.All() {
		if t := s.Tiebreak(name); t != nil && !n.fits(t.Decimals) {
			return false
		}
	}
	return true
}
