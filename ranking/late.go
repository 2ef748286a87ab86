package ranking

// A late score belongs before one that is already folded in. A short log is then simply
// replayed. For a long one, the stored rows usually tell what a replay would give, because a
// sum or a best score does not depend on the order of the scores. Only the entry's stamp
// does. That is the time and the seq of the last score that changed the total.

// foldLate adds a late score to a record that has all of its user's rows. It reports false,
// and leaves the record to be replayed, if the result depends on scores that the rows do not show.
func (r *Record) foldLate(p *Partition, e *Event) bool {
	for _, b := range p.writableBoardsOf(r, e) {
		slot, isPending := p.slotOf(b, e.Task, e.At, e.Verdict)
		if t, has := r.Tallies[b]; isPending || !has || e.At >= t.LastAt {
			r.fold(p, e, b, r.Unranked)
		} else if !r.foldLateInto(p, e, slot) {
			return false
		}
	}
	return true
}

func (r *Record) foldLateInto(p *Partition, e *Event, slot Slot) bool {
	// A judge's penalty and the solve of a declared task depend on the order of a cell's scores.
	// With tie-breaks or dropped cells, the rows do not show which scores have changed the entry.
	if p.Operator.isJudges() || p.Tasks.Find(e.Task) != nil || len(p.Tiebreaks) > 0 || p.weighsAllCells() {
		return false
	}
	t := r.Tallies[slot.Board]
	old := t.Plain
	if slot.Task != "" {
		old = r.Cells[slot]
	}
	late := lateScore{
		tally: t, old: old, own: p.combine(Cell{}, e), next: p.combine(old, e),
		isAfterStamp: e.At >= t.AchievedAt, isOnlyCell: len(r.judgedCells(slot.Board, t.Plain)) == 1,
	}
	// Where cells are counted, the first score of each changes the entry too.
	if p.MissingTasks == MissingLast && (!late.isOnlyCell || old.Attempts == 0) {
		return false
	}
	takesStamp, isKnown := late.resolve(p.Operator)
	if !isKnown {
		return false
	}
	t.Score += late.next.Score - old.Score
	t.Penalty += late.next.Penalty - old.Penalty
	if takesStamp {
		t.AchievedAt, t.Seq = e.At, e.tieSeq()
	}
	if slot.Task == "" {
		t.Plain = late.next
	} else {
		r.SetCell(slot, late.next)
	}
	r.SetTally(slot.Board, t)
	return true
}

// A lateScore is what the stored rows of one board say about a score that is late there.
type lateScore struct {
	tally        Tally
	old          Cell // the cell that the score belongs to, as stored
	own          Cell // the cell that the score would make alone
	next         Cell // the cell that it would make if it came last
	isAfterStamp bool // no later score has changed the total
	isOnlyCell   bool // the user has no other cell here, so every later score is in this one
}

// resolve reports whether the score becomes the entry's stamp, and sets next to the right
// cell. If isKnown is false, only a replay can tell.
//
// A user's first score sets the stamp even if it is zero, but a later zero changes no total and sets none.
// A late score may change which score was first, so a cell or an entry of zero often leaves the answer unknown.
func (l *lateScore) resolve(operator Operator) (takesStamp, isKnown bool) {
	var zero Cell
	repeats := l.own.sameResult(l.old)
	switch {
	case operator == Add || l.old.Attempts == 0: // It alters no other score's effect.
		if l.isAfterStamp {
			return !l.own.sameResult(zero), true
		}
		return false, l.tally.Score != 0 || l.tally.Penalty != 0
	case l.old.sameResult(zero):
		return false, false
	case operator == Set:
		// A later score overwrites it. The stamp could move only to or from the score next to it.
		l.next.Score, l.next.Penalty = l.old.Score, l.old.Penalty
		return false, l.isOnlyCell && repeats == l.isAfterStamp
	case !l.own.sameResult(l.next), repeats && l.isAfterStamp: // The best score stays what and where it was.
		return false, true
	}
	// It is the first to reach the cell's best, so the later scores of the cell change nothing.
	return true, (l.isAfterStamp || l.isOnlyCell) && !l.own.sameResult(zero)
}

func (c Cell) sameResult(other Cell) bool {
	return c.Score == other.Score && c.Penalty == other.Penalty
}
