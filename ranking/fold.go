package ranking

import "time"

// A Cell is one user's result on one task of one board. As in a Key, a higher
// Score is better.
type Cell struct {
	Score    int64
	Penalty  int64
	Attempts int64
}

// combine returns the cell after one more score.
func (s *Settings) combine(cell Cell, e *Event) Cell {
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

// minute returns the whole minutes since the start of an icpc contest.
func (s *Settings) minute(at Instant) int64 { return int64((at - *s.StartsAt) / minute) }

// A Tally is one user's entry on one board, plus the state that is needed to fold
// in the next score without reading the earlier ones.
type Tally struct {
	Key
	LastAt Instant // of the last score folded in; a score before it is late, and needs a replay
	// Plain is the cell of the scores that name no task. It lives here so
	// that a contest without tasks stores one row for each user. On a task's
	// own board it is the cell of that task.
	Plain Cell
}

// advance returns t after score e has turned one of its cells from old to
// next. The zero Tally is that of a user with no scores.
func (s *Settings) advance(t Tally, e *Event, old, next Cell) Tally {
	t.LastAt = e.At
	if t.Seq != 0 && next.Score == old.Score && next.Penalty == old.Penalty && !s.IsSeries() {
		return t
	}
	t.Score += next.Score - old.Score
	t.Penalty += next.Penalty - old.Penalty
	t.AchievedAt, t.Seq = e.At, e.Seq
	if s.Operator == ICPC {
		t.AchievedAt = *s.StartsAt
		if t.Score > 0 {
			t.AchievedAt += Instant(s.minute(e.At)) * minute
		}
	}
	return t
}
