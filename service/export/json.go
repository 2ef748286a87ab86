package export

import (
	"bufio"
	"bytes"
	"cmp"

	json "github.com/go-json-experiment/json/v1"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// writeJSON writes a chunk of an object whose last member is a list with a row for each
// entry. head is that object with an empty list.
func writeJSON[Head, Row any](w *bufio.Writer, c chunk, head Head, rowOf func(ranking.Ranked) Row) error {
	var text []byte
	if c.offset == 0 {
		whole, err := json.Marshal(head)
		if err != nil {
			return err
		}
		text = bytes.TrimSuffix(whole, []byte("]}"))
	}
	for i, r := range c.Entries {
		if c.offset > 0 || i > 0 {
			text = append(text, ',')
		}
		row, err := json.Marshal(rowOf(r))
		if err != nil {
			return err
		}
		text = append(append(text, '\n'), row...)
	}
	if !c.More {
		text = append(text, "\n]}\n"...)
	}
	_, err := w.Write(text)
	return err
}

type ctftimeFeed struct {
	Tasks     []string       `json:"tasks,omitempty"`
	Standings [0]ctftimeTeam `json:"standings"`
}

type ctftimeTeam struct {
	Pos        int64                   `json:"pos"`
	Team       string                  `json:"team"`
	Score      ranking.Decimal         `json:"score"`
	TaskStats  map[string]ctftimeSolve `json:"taskStats,omitempty"`
	LastAccept int64                   `json:"lastAccept,omitzero"`
}

type ctftimeSolve struct {
	Points ranking.Decimal `json:"points"`
	Time   int64           `json:"time"`
}

func writeCTFtime(w *bufio.Writer, c chunk) error {
	// CTFtime knows a task only by its name, so two must not share one.
	names := make([]string, len(c.tasks))
	taken := map[string]bool{}
	for i, task := range c.tasks {
		for names[i] = cmp.Or(task.Title, task.Label, task.ID); taken[names[i]]; {
			names[i] += " (" + task.ID + ")"
		}
		taken[names[i]] = true
	}
	return writeJSON(w, c, ctftimeFeed{Tasks: names}, func(r ranking.Ranked) ctftimeTeam {
		team := ctftimeTeam{
			Pos:       r.Rank,
			Team:      cmp.Or(c.profiles[r.UserID].Nickname, r.UserID),
			Score:     c.contest.Points(r.Score),
			TaskStats: map[string]ctftimeSolve{},
		}
		// A dropped cell is left out, since its points are no part of the team's score.
		dropped := c.contest.Dropped(c.cells[r.UserID])
		for i, task := range c.tasks {
			if cell := c.cells[r.UserID][task.ID]; cell.IsSolved() && !dropped[task.ID] {
				at := cell.Solve.At.Time().Unix()
				team.TaskStats[names[i]] = ctftimeSolve{c.contest.Points(cell.Score), at}
				team.LastAccept = max(team.LastAccept, at)
			}
		}
		return team
	})
}
