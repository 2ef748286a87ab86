package export

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"time"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A clicsScoreboard is the scoreboard of the ICPC's Contest API, version 2023-06.
type clicsScoreboard struct {
	Time        *string `json:"time"`
	ContestTime string  `json:"contest_time"`
	State       struct {
		Started      *string `json:"started"`
		Frozen       *string `json:"frozen"`
		Ended        *string `json:"ended"`
		Thawed       *string `json:"thawed"`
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

// maxSortedTie bounds the entries and cells that are held to sort one tie. A larger tie is sorted in parts.
const maxSortedTie = 100_000

// A clicsWriter lists the teams of one rank by name, as the specification asks. A tie may go on
// in the next chunk, so its teams are held until it ends.
type clicsWriter struct {
	tied    []tiedTeam
	held    int // entries and cells
	written int64
}

type tiedTeam struct {
	ranking.Ranked
	name  string
	cells map[string]ranking.Cell
}

func (cw *clicsWriter) write(w *bufio.Writer, c chunk) error {
	if c.contest.Operator != ranking.ICPC {
		return ranking.InvalidField("format", "clics is only for a contest with the operator icpc")
	}
	if c.contest.BestTasks > 0 {
		return ranking.InvalidField("format",
			"clics cannot show a contest with best_tasks, since it has no way to say that a solved problem does not count")
	}
	for _, r := range c.Entries {
		if len(cw.tied) > 0 && cw.tied[0].Rank != r.Rank || cw.held >= maxSortedTie {
			if err := cw.writeTie(w, c); err != nil {
				return err
			}
		}
		cw.tied = append(cw.tied, tiedTeam{r, cmp.Or(c.profiles[r.UserID].Nickname, r.UserID), c.cells[r.UserID]})
		cw.held += 1 + len(c.cells[r.UserID])
	}
	if c.More {
		return nil
	}
	if err := cw.writeTie(w, c); err != nil {
		return err
	}
	c.offset, c.Entries = cw.written, nil
	return writeJSON(w, c, clicsHead(c), func(ranking.Ranked) clicsRow { return clicsRow{} })
}

func (cw *clicsWriter) writeTie(w *bufio.Writer, c chunk) error {
	if len(cw.tied) > 1 {
		names := collate.New(language.AmericanEnglish)
		slices.SortStableFunc(cw.tied, func(a, b tiedTeam) int { return names.CompareString(a.name, b.name) })
	}
	head := clicsHead(c)
	for _, team := range cw.tied {
		c.offset = cw.written
		c.Entries = []ranking.Ranked{team.Ranked}
		c.More = true
		if err := writeJSON(w, c, head, func(ranking.Ranked) clicsRow { return clicsRowOf(c, team) }); err != nil {
			return err
		}
		cw.written++
	}
	cw.tied, cw.held = nil, 0
	return nil
}

func clicsRowOf(c chunk, team tiedTeam) clicsRow {
	minuteOf := func(at ranking.Instant) *int64 {
		return new(max(0, int64(at.Time().Sub(c.contest.StartsAt.Time())/time.Minute)))
	}
	row := clicsRow{Rank: team.Rank, TeamID: team.UserID, Problems: []clicsProblem{}}
	row.Score.Solved = c.contest.Points(team.Score)
	row.Score.TotalTime = team.Penalty
	if team.Score > 0 {
		row.Score.Time = minuteOf(team.AchievedAt)
	}
	for _, task := range c.tasks {
		cell := team.cells[task.ID]
		problem := clicsProblem{
			ID: task.ID, Judged: cell.Attempts, Pending: c.contest.PendingIn(cell), Solved: cell.IsSolved(),
		}
		if problem.Solved {
			problem.Time = minuteOf(cell.Solve.At)
		}
		row.Problems = append(row.Problems, problem)
	}
	return row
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
	ifReached := func(milestone ranking.Instant) *string {
		if milestone == 0 {
			return nil
		}
		return ifPassed(&milestone)
	}
	state := &head.State
	shown := now
	reached := c.contest.Upkeep.Milestones
	state.Started = ifPassed(c.contest.StartsAt)
	state.Ended = ifPassed(c.contest.EndsAt)
	state.Frozen = cmp.Or(ifReached(reached.Frozen), ifPassed(c.contest.FreezeAt))
	if state.Frozen != nil {
		state.Thawed = ifReached(reached.Thawed)
	}
	state.Finalized = ifReached(reached.Finalized)
	state.EndOfUpdates = ifReached(reached.EndOfUpdates)
	if state.Ended != nil {
		shown = *c.contest.EndsAt
	}
	if c.board.View == ranking.Frozen {
		shown = min(shown, *c.contest.FreezeAt)
	}
	elapsed := shown.Time().Sub(c.contest.StartsAt.Time())
	sign := ""
	if elapsed < 0 {
		elapsed, sign = elapsed.Abs(), "-"
	}
	head.Time = ifPassed(&shown)
	head.ContestTime = fmt.Sprint(sign, int64(elapsed/time.Hour), time.Time{}.Add(elapsed).Format(":04:05.000"))
	return head
}
