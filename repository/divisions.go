package repository

import (
	"database/sql"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository/ranges"
)

// membersOfQuery is how many entries of divisions one query reads.
const membersOfQuery = 500

// divisionBoard returns the board of a division, in the standing's view and period.
func (st *Standing) divisionBoard(division string) ranking.Board {
	return ranking.Board{View: st.Board.View, Period: st.Board.Period, Division: division}
}

// divisionsAbove matches the boards of the divisions whose ids are above one.
func (st *Standing) divisionsAbove(division string) condition {
	prefix := st.divisionBoard("").String()
	return where("board > ? AND board < ?", prefix+division, pastPrefix(prefix))
}

// DivisionsAfter lists up to limit divisions with ids above after that have entries in the board's view and period.
func (st *Standing) DivisionsAfter(after string, limit int) (divisions []string, err error) {
	query := st.from("boards", primary).Where(st.divisionsAbove(after))
	err = query.Order("board").Limit(limit).Pluck("board", &divisions).Error
	for i, name := range divisions {
		divisions[i] = ranking.ParseBoard(name).Division
	}
	return divisions, err
}

// DivisionsWith is [Standing.DivisionsAfter] for only those of which a member passes a test.
// One query covers many small divisions, and a large one is read only until a member passes.
func (st *Standing) DivisionsWith(passes func(userID string) bool, after string, limit int) ([]string, error) {
	var divisions []string
	for len(divisions) < limit {
		read := 0
		found := false
		query := st.from("board_scores", "board_scores_by_rank").Where(st.divisionsAbove(after))
		err := eachRow(query.Select("board, user_id").Order("board").Limit(membersOfQuery), func(rows *sql.Rows) error {
			var board, userID string
			if err := rows.Scan(&board, &userID); err != nil {
				return err
			}
			read++
			if division := ranking.ParseBoard(board).Division; division != after {
				after = division
				found = false
			}
			if !found && passes(userID) {
				divisions = append(divisions, after)
				found = true
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if read < membersOfQuery {
			break
		}
		if found {
			continue
		}
		// The query may have stopped in the middle of its last division.
		if found, err = st.hasMember(after, passes); err != nil {
			return nil, err
		}
		if found {
			divisions = append(divisions, after)
		}
	}
	return divisions[:min(limit, len(divisions))], nil
}

func (st *Standing) hasMember(division string, passes func(userID string) bool) (bool, error) {
	board, err := st.Standing(st.divisionBoard(division))
	if err != nil {
		return false, err
	}
	for from := ranges.Everything.From; ; {
		entries, err := board.ListFrom(from, membersOfQuery)
		if err != nil || len(entries) == 0 {
			return false, err
		}
		for _, e := range entries {
			if passes(e.UserID) {
				return true, nil
			}
		}
		from = entries[len(entries)-1].Next()
	}
}
