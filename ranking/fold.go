package ranking

// A Cell is one user's result on one task of one board. As in a Key, a higher
// Score is better.
type Cell struct {
	Score    int64
	Penalty  int64
	Attempts int64
}

// combine returns the cell after one more event.
func (s *Settings) combine(cell Cell, e *Event) Cell {
	next := Cell{Score: s.oriented(e.Score), Penalty: e.Penalty, Attempts: cell.Attempts + 1}
	switch s.Operator {
	case Add:
		next.Score += cell.Score
		next.Penalty += cell.Penalty
	case Best:
		better := next.Score > cell.Score || next.Score == cell.Score && next.Penalty < cell.Penalty
		if cell.Attempts > 0 && !better {
			next.Score, next.Penalty = cell.Score, cell.Penalty
		}
	case Set:
	}
	return next
}

// A Tally is one user's entry on one board, with what it takes to fold in the
// next event without reading the earlier ones.
type Tally struct {
	Key
	LastAt Instant // of the last event folded in; an earlier one is late
	// Plain is the cell of the events that name no task. It lives here so
	// that a contest without tasks stores one row for each user.
	Plain Cell
}

// advance returns t after event e has turned one of its cells from old to
// next. The zero Tally is that of a user with no events.
func (s *Settings) advance(t Tally, e *Event, old, next Cell) Tally {
	if t.Seq == 0 || next.Score != old.Score || next.Penalty != old.Penalty {
		t.Score += next.Score - old.Score
		t.Penalty += next.Penalty - old.Penalty
		t.AchievedAt, t.Seq = e.At, e.Seq
	}
	t.LastAt = e.At
	return t
}
