package ranking

import "slices"

// This file says which boards a score reaches.

// boardsOf lists the boards whose filters an entrant's score passes, sealed or not.
func (c *Contest) boardsOf(entrant Entrant, at Instant, task string) []Board {
	boards := c.appendBoards(nil, entrant, "", at, task)
	for _, kind := range c.Periods {
		boards = c.appendBoards(boards, entrant, c.periodAt(kind, at).String(), at, task)
	}
	return boards
}

// openBoardsOf lists the boards that a new score counts on.
func (c *Contest) openBoardsOf(entrant Entrant, e *Event) []Board {
	return slices.DeleteFunc(c.boardsOf(entrant, e.At, e.Task), c.inSealedPeriod)
}

// appendBoards adds the boards that a score reaches in one period, or with "" in all time.
// Under show_pending a score from after the freeze reaches the frozen ones too, as pending.
func (c *Contest) appendBoards(boards []Board, entrant Entrant, period string, at Instant, task string) []Board {
	first := len(boards)
	switch home := entrant.home(); {
	case home.IsSecret() && period != "", !c.Keeps(Board{Period: period}):
		return boards
	case home.View == Hidden:
		return append(boards, home)
	case home.Disqualified:
		boards = append(boards, home)
	case entrant.isDisqualifiedFrom(period):
		return boards
	default:
		boards = append(boards, Board{Period: period})
		if c.TaskBoards && task != "" {
			boards = append(boards, Board{Period: period, Task: task})
		}
		for _, division := range entrant.Divisions {
			boards = append(boards, Board{Period: period, Division: division})
		}
	}
	if c.FreezeAt != nil && (at < *c.FreezeAt || c.ShowPending) {
		for _, b := range boards[first:] {
			b.View = Frozen
			boards = append(boards, b)
		}
	}
	return boards
}
