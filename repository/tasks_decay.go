package repository

import (
	"database/sql"
	"maps"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// One hide can change the value of every task, for every solver. So a solved cell of a task
// that decays is given its value when it is read, and its stored score means nothing. A change
// of values then rewrites one entry for each solver and board, however many tasks there are.

// solversPerRead bounds the users whose entries are in memory while they are moved.
const solversPerRead = 500

// valueBoards names the boards whose solvers set the values of tasks in some views.
func valueBoards(views ...ranking.View) (names []string) {
	for _, view := range views {
		for _, b := range ranking.ValueBoards(view) {
			names = append(names, b.String())
		}
	}
	return names
}

// valueChanges has what each solver gains, by a task's [ranking.ValueSlot].
type valueChanges map[ranking.Slot]int64

// solvers counts the users who have solved each task. It reads nothing unless tasks decay.
// The caller must not change the result.
func (s *Snapshot) solvers() (ranking.Solvers, error) {
	if !s.Partition.Tasks.Decays() || s.cachedSolvers != nil {
		return s.cachedSolvers, nil
	}
	totals, err := s.readTotals(where("board IN ?", valueBoards(ranking.Live, ranking.Frozen)))
	if err != nil {
		return nil, err
	}
	s.cachedSolvers = ranking.Solvers{}
	for slot, total := range totals {
		s.cachedSolvers[ranking.ValueSlot(slot.Board, slot.Task)] += total.solved
	}
	return s.cachedSolvers, nil
}

// valueChanges returns what a delta that has yet to be stored does to the values of tasks.
func (s *Snapshot) valueChanges(d taskDelta) (valueChanges, error) {
	before, err := s.solvers()
	if err != nil {
		return nil, err
	}
	added := ranking.Solvers{}
	changes := valueChanges{}
	for slot, change := range d.totals {
		if s.Partition.SetsValue(slot) {
			added[ranking.ValueSlot(slot.Board, slot.Task)] += change.solved
		}
	}
	for slot, count := range added {
		old := s.Partition.Value(slot.Task, before[slot])
		next := s.Partition.Value(slot.Task, before[slot]+count)
		if next != old {
			changes[slot] = next - old
		}
	}
	return changes, nil
}

// solversOf returns the users who have the value of a [ranking.ValueSlot]: those that it counts, and the
// unranked. It takes one slot at a time, because Vitess limits the rows of a result.
func (s *Snapshot) solversOf(slot ranking.Slot) (userIDs []string, err error) {
	boards := valueBoards(slot.Board.View)
	for _, b := range ranking.ValueBoards(slot.Board.View) {
		b.Unranked = true
		boards = append(boards, b.String())
	}
	query := s.selecting("user_id", "solves", where("board IN ? AND task = ?", boards, slot.Task))
	err = eachRow(query, func(rows *sql.Rows) error {
		userIDs = append(userIDs, "")
		return rows.Scan(&userIDs[len(userIDs)-1])
	})
	return userIDs, err
}

// usersRevalued returns the solvers of the tasks whose values last changed in a part of the log.
func (s *Snapshot) usersRevalued(after, through int64) ([]string, error) {
	if !s.Partition.Tasks.Decays() {
		return nil, nil
	}
	totals, err := s.readTotals(where("board IN ? AND revalued_seq > ? AND revalued_seq <= ?",
		valueBoards(ranking.Live, ranking.Frozen), after, through))
	if err != nil {
		return nil, err
	}
	users := map[string]bool{}
	for slot := range totals {
		userIDs, err := s.solversOf(slot)
		if err != nil {
			return nil, err
		}
		for _, id := range userIDs {
			users[id] = true
		}
	}
	return slices.Collect(maps.Keys(users)), nil
}

// moveSolvers brings the stored entries in line with new values of tasks. The caller
// must pass the changes to updateCounts.
func (tx *Tx) moveSolvers(revalued valueChanges) ([]ranking.BoardChange, error) {
	var changes []ranking.BoardChange
	gains := map[ranking.View]map[string]int64{ranking.Live: {}, ranking.Frozen: {}}
	for slot, gain := range revalued {
		userIDs, err := tx.solversOf(slot)
		if err != nil {
			return nil, err
		}
		for _, id := range userIDs {
			gains[slot.Board.View][id] += gain
		}
		moved, err := tx.moveOnTaskBoard(ranking.Board{View: slot.Board.View, Task: slot.Task}, userIDs, gain)
		if err != nil {
			return nil, err
		}
		changes = append(changes, moved...)
	}
	for view, byUser := range gains {
		for userIDs := range slices.Chunk(slices.Sorted(maps.Keys(byUser)), solversPerRead) {
			moved, err := tx.moveOnWholeBoards(view, userIDs, byUser)
			if err != nil {
				return nil, err
			}
			changes = append(changes, moved...)
		}
	}
	return changes, nil
}

func (tx *Tx) moveOnTaskBoard(b ranking.Board, userIDs []string, gain int64) ([]ranking.BoardChange, error) {
	if !tx.Partition.Keeps(b) {
		return nil, nil
	}
	rs := records{}
	if err := tx.Extend(rs, map[ranking.Slot][]string{{Board: b}: userIDs}); err != nil {
		return nil, err
	}
	return tx.addToEntries(rs, func(string) int64 { return gain })
}

// moveOnWholeBoards moves users on the boards that count every task: the overall one
// of a view, those of its divisions, and that of the disqualified.
func (tx *Tx) moveOnWholeBoards(
	view ranking.View, userIDs []string, gains map[string]int64,
) ([]ranking.BoardChange, error) {
	rs := records{}
	users := where("user_id IN ?", userIDs)
	if view == ranking.Live {
		if err := tx.readTallies(rs, "scores", users); err != nil {
			return nil, err
		}
	}
	// A division's name begins with that of the overall board, which ends with "|". The next byte is "}".
	prefix := ranking.Board{View: view}.String()
	rows := where("? AND board >= ? AND board < ?", users, prefix, prefix[:len(prefix)-1]+"}")
	if err := tx.readTallies(rs, "board_scores", rows); err != nil {
		return nil, err
	}
	disqualified := ranking.Slot{Board: ranking.Board{View: view, Disqualified: true}}
	if err := tx.Extend(rs, map[ranking.Slot][]string{disqualified: userIDs}); err != nil {
		return nil, err
	}
	return tx.addToEntries(rs, func(userID string) int64 { return gains[userID] })
}

// addToEntries stores each tally of the records with its user's gain added.
func (tx *Tx) addToEntries(rs records, gainOf func(userID string) int64) ([]ranking.BoardChange, error) {
	updates := make([]ranking.RecordUpdate, 0, len(rs))
	for _, userID := range slices.Sorted(maps.Keys(rs)) { // The database writes faster in the order of its key.
		next := &ranking.Record{UserID: userID}
		for b, tally := range rs[userID].Tallies {
			tally.Score += gainOf(userID)
			next.SetTally(b, tally)
		}
		updates = append(updates, ranking.RecordUpdate{Old: rs[userID], New: next})
	}
	return tx.storeRecords(updates)
}

// netChanges returns one change for each board, without the entries that came and went in between.
func netChanges(changes []ranking.BoardChange) (net []ranking.BoardChange) {
	byBoard := map[ranking.Board][]ranking.BoardChange{}
	for _, change := range changes {
		byBoard[change.Board] = append(byBoard[change.Board], change)
	}
	for b, steps := range byBoard {
		balance := map[ranking.Entry]int{}
		for _, step := range steps {
			for _, e := range step.Removed {
				balance[e]--
			}
			for _, e := range step.Added {
				balance[e]++
			}
		}
		change := ranking.BoardChange{Board: b}
		for e, n := range balance {
			if n < 0 {
				change.Removed = append(change.Removed, e)
			} else if n > 0 {
				change.Added = append(change.Added, e)
			}
		}
		if len(change.Removed)+len(change.Added) > 0 {
			net = append(net, change)
		}
	}
	return net
}
