package transfer

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"time"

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
	names, taken := make([]string, len(c.tasks)), map[string]bool{}
	for i, task := range c.tasks {
		for names[i] = cmp.Or(task.Title, task.Label, task.ID); taken[names[i]]; {
			names[i] += " (" + task.ID + ")"
		}
		taken[names[i]] = true
	}
	return writeJSON(w, c, ctftimeFeed{Tasks: names}, func(r ranking.Ranked) ctftimeTeam {
		team := ctftimeTeam{Pos: r.Rank, Team: cmp.Or(c.profiles[r.UserID].Nickname, r.UserID), Score: c.contest.Points(r.Score), TaskStats: map[string]ctftimeSolve{}}
		for i, task := range c.tasks {
			if cell := c.cells[r.UserID][task.ID]; cell.IsSolved() {
				at := cell.Solve.At.Time().Unix()
				team.TaskStats[names[i]], team.LastAccept = ctftimeSolve{c.contest.Points(cell.Score), at}, max(team.LastAccept, at)
			}
		}
		return team
	})
}

// A clicsScoreboard is that of the ICPC's Contest API, version 2023-06.
type clicsScoreboard struct {
	Time        *string `json:"time"`
	ContestTime string  `json:"contest_time"`
	State       struct {
		Started      *string `json:"started"`
		Frozen       *string `json:"frozen"`
		Ended        *string `json:"ended"`
		Finalized    *string `json:"finalized"`
		EndOfUpdates *string `json:"end_of_updates"`
	} `json:"state"`
	Rows [0]clicsRow `json:"rows"`
}

type clicsRow struct {
	Rank   int64  `json:"rank"`
	TeamID string `json:"team_id"`
	Score  struct {
		Solved    ranking.Decimal `json:"num_solved"`
		TotalTime int64           `json:"total_time"`
		Time      *int64          `json:"time,omitzero"`
	} `json:"score"`
	Problems []clicsProblem `json:"problems"`
}

type clicsProblem struct {
	ID      string `json:"problem_id"`
	Judged  int64  `json:"num_judged"`
	Pending int64  `json:"num_pending"`
	Solved  bool   `json:"solved"`
	Time    *int64 `json:"time,omitzero"`
}

func writeCLICS(w *bufio.Writer, c chunk) error {
	if c.contest.Operator != ranking.ICPC {
		return ranking.InvalidField("format", "clics is only for a contest with the operator icpc")
	}
	minuteOf := func(at ranking.Instant) *int64 {
		return new(int64(at.Time().Sub(c.contest.StartsAt.Time()) / time.Minute))
	}
	return writeJSON(w, c, clicsHead(c), func(r ranking.Ranked) clicsRow {
		row := clicsRow{Rank: r.Rank, TeamID: r.UserID, Problems: []clicsProblem{}}
		row.Score.Solved, row.Score.TotalTime = c.contest.Points(r.Score), r.Penalty
		if r.Score > 0 {
			row.Score.Time = minuteOf(r.AchievedAt)
		}
		for _, task := range c.tasks {
			cell := c.cells[r.UserID][task.ID]
			problem := clicsProblem{ID: task.ID, Judged: cell.Attempts, Pending: c.contest.PendingIn(cell), Solved: cell.IsSolved()}
			if problem.Solved {
				problem.Time = minuteOf(cell.Solve.At)
			}
			row.Problems = append(row.Problems, problem)
		}
		return row
	})
}

// clicsHead dates the scoreboard at the last moment whose verdicts it shows.
func clicsHead(c chunk) (head clicsScoreboard) {
	now := c.now
	if c.query.IsPast {
		now = min(now, c.query.AsOf)
	}
	ifPassed := func(at *ranking.Instant) *string {
		if at == nil || *at > now {
			return nil
		}
		return new(at.Time().Format("2006-01-02T15:04:05.000Z"))
	}
	state, shown := &head.State, now
	state.Started, state.Frozen, state.Ended = ifPassed(c.contest.StartsAt), ifPassed(c.contest.FreezeAt), ifPassed(c.contest.EndsAt)
	if state.Ended != nil {
		shown = *c.contest.EndsAt
	}
	if c.board.View == ranking.Frozen {
		shown = min(shown, *c.contest.FreezeAt)
	}
	elapsed, sign := shown.Time().Sub(c.contest.StartsAt.Time()), ""
	if elapsed < 0 {
		elapsed, sign = elapsed.Abs(), "-"
	}
	head.Time, head.ContestTime = ifPassed(&shown), fmt.Sprint(sign, int64(elapsed/time.Hour), time.Time{}.Add(elapsed).Format(":04:05.000"))
	return head
}
