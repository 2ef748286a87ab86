package ranking

import (
	"cmp"
	"time"
)

// A Cell is one user's result on one task of one board. As in a Key, a higher
// Score is better.
type Cell struct {
	Score    int64
	Penalty  int64
	Attempts int64
	// Pending counts the scores whose verdicts the board does not show; see [Settings.PendingIn].
	Pending int64

	// These are set only for a declared task, which is one in the setting tasks.
	Declared bool
	Solve    Stamp // of the score that solved it, or zero
}

// A Stamp places an event in the order in which scores are folded.
type Stamp struct {
	At  Instant
	Seq int64
}

// Compare is negative if s is the earlier.
func (s Stamp) Compare(other Stamp) int {
	return cmp.Or(cmp.Compare(s.At, other.At), cmp.Compare(s.Seq, other.Seq))
}

// IsSolved reports whether the cell is of a declared task, and solved.
func (c Cell) IsSolved() bool { return c.Solve.Seq != 0 }

// PendingIn returns the pending scores that a cell shows. Under icpc a solved cell shows
// none, since no verdict can change it.
func (s *Settings) PendingIn(cell Cell) int64 {
	if s.Operator == ICPC && cell.Score > 0 {
		return 0
	}
	return cell.Pending
}

// combine returns the cell after one more score.
func (s *Settings) combine(cell Cell, e *Event) Cell {
	task := s.Tasks.Find(e.Task)
	next := s.operate(cell, e)
	isSolved := s.oriented(next.Score) > 0
	if task.Decays() {
		// The operator sees 1 for solved and 0 for unsolved. The cell's score is left to [Record.Value].
		before := cell
		score := *e
		before.Score = min(cell.Solve.Seq, 1)
		score.Score = min(max(e.Score, 0), 1)
		next = s.operate(before, &score)
		isSolved = next.Score > 0
		next.Score = cell.Score
	}
	next.Pending = cell.Pending
	next.Declared = task != nil
	next.Solve = Stamp{}
	if next.Declared && isSolved {
		next.Solve = cmp.Or(cell.Solve, Stamp{e.At, e.Seq})
	}
	return next
}

// operate returns the score, the penalty and the attempts of a cell after one more score.
func (s *Settings) operate(cell Cell, e *Event) Cell {
	next := Cell{Score: s.oriented(e.Score), Penalty: e.Penalty, Attempts: cell.Attempts + 1}
	switch {
	case s.IsSeries(), s.Operator == Set:
	case s.Operator == Add:
		next.Score += cell.Score
		next.Penalty += cell.Penalty
	case s.Operator == Best:
		better := next.Score > cell.Score || next.Score == cell.Score && next.Penalty < cell.Penalty
		if cell.Attempts > 0 && !better {
			next.Score, next.Penalty = cell.Score, cell.Penalty
		}
	case cell.Score > 0: // icpc, already solved
		return cell
	case next.Score > 0: // icpc, accepted after cell.Attempts rejections
		next.Penalty = s.minute(e.At) + cell.Attempts*s.PenaltyMinutes
	}
	return next
}

const minute = Instant(time.Minute / time.Microsecond)

// minute returns the whole minutes since the start of an icpc contest. It is never negative,
// though the start may have been moved to after a score.
func (s *Settings) minute(at Instant) int64 { return int64(max(0, at-*s.StartsAt) / minute) }

// A Tally is one user's entry on one board, plus the state that is needed to fold
// in the next score without reading the earlier ones.
type Tally struct {
	Key
	LastAt Instant // of the last score folded in; a score before it is late, and needs a replay
	// Plain is the cell of the scores that name no task. It lives here so
	// that a contest without tasks stores one row for each user. On a task's
	// own board it is the cell of that task, unless the task is declared.
	Plain Cell
}

// advance returns t after score e has turned one of its cells from old to
// next. The zero Tally is that of a user with no scores.
func (s *Settings) advance(t Tally, e *Event, old, next Cell) Tally {
	t.LastAt = e.At
	gainsValue := next.IsSolved() && !old.IsSolved() && s.Tasks.Find(e.Task).worth > 0
	if t.Seq != 0 && next.Score == old.Score && next.Penalty == old.Penalty && !gainsValue && !s.IsSeries() {
		return t
	}
	t.Score += next.Score - old.Score
	t.Penalty += next.Penalty - old.Penalty
	t.AchievedAt, t.Seq = e.At, e.tieSeq()
	if s.Operator == ICPC {
		t.AchievedAt = *s.StartsAt
		if t.Score > 0 {
			t.AchievedAt += Instant(s.minute(e.At)) * minute
		}
	}
	return t
}
