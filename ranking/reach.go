package ranking

import "slices"

// This file says which boards a score reaches.

// boardsOf lists the boards whose filters an entrant's score passes, sealed or not.
func (p *Partition) boardsOf(entrant Entrant, at Instant, task string) []Board {
	boards := p.appendBoards(nil, entrant, "", at, task)
	for _, kind := range p.Periods {
		boards = p.appendBoards(boards, entrant, p.periodAt(kind, at).String(), at, task)
	}
	return boards
}

// writableBoardsOf lists the boards that a new score counts on.
func (p *Partition) writableBoardsOf(entrant Entrant, e *Event) []Board {
	return slices.DeleteFunc(p.boardsOf(entrant, e.At, e.Task), p.inSealedPeriod)
}

// appendBoards adds the boards that a score reaches in one period, or with "" in all time.
// Under show_pending a score from after the freeze reaches the frozen ones too, as pending.
func (p *Partition) appendBoards(boards []Board, entrant Entrant, period string, at Instant, task string) []Board {
	first := len(boards)
	switch home := entrant.home(); {
	case home.IsSecret() && period != "", !p.Keeps(Board{Period: period}):
		return boards
	case home.View == Hidden:
		return append(boards, home)
	case home.Disqualified:
		boards = append(boards, home)
	case entrant.isDisqualifiedFrom(period):
		return boards
	default:
		boards = append(boards, Board{Period: period})
		if p.TaskBoards && task != "" {
			boards = append(boards, Board{Period: period, Task: task})
		}
		for _, division := range entrant.Divisions {
			boards = append(boards, Board{Period: period, Division: division})
		}
	}
	if p.FreezeAt != nil && (at < *p.FreezeAt || p.ShowPending) {
		for _, b := range boards[first:] {
			b.View = Frozen
			boards = append(boards, b)
		}
	}
	return boards
}
