package model

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

// reaches reports whether a board would have a score, were it not for a freeze.
func (c *Contest) reaches(s *Score, b Board) bool {
	return !s.Void && !s.Removed && !c.IsOff(s.User, b) &&
		(b.AsOf.IsZero() || s.At.Before(b.AsOf)) &&
		(b.Task == "" || s.Task == b.Task) &&
		c.isInPeriod(s.At, b) && c.isInDivision(s.User, b, s.At)
}

func (c *Contest) isConcealed(s *Score, b Board) bool {
	return !b.Live && !c.FreezeAt.IsZero() && !s.At.Before(c.FreezeAt)
}

// counted returns the scores that count on a board, by user and in order.
func (c *Contest) counted(b Board) map[string][]*Score {
	byUser := map[string][]*Score{}
	for _, s := range slices.SortedFunc(slices.Values(c.Scores), byTimeThenSeq) {
		if c.reaches(s, b) && !c.isConcealed(s, b) && !s.Pending && !s.Ignored {
			byUser[s.User] = append(byUser[s.User], s)
		}
	}
	return byUser
}

func (c *Contest) pending(b Board, user string) map[string]int {
	byTask := map[string]int{}
	for _, s := range c.Scores {
		if concealed := c.isConcealed(s, b); s.User == user && c.reaches(s, b) && (concealed && c.ShowPending || !concealed && s.Pending) {
			byTask[s.Task]++
		}
	}
	return byTask
}

// values returns what each decaying task is worth on a board. A disqualified user still counts as a solver.
func (c *Contest) values(b Board) map[string]int64 {
	values := map[string]int64{}
	c = new(*c)
	c.Disqualified = nil
	for _, task := range c.Tasks {
		if task.Values == nil {
			continue
		}
		solvers := 0
		for _, scores := range c.counted(Board{Live: b.Live, AsOf: b.AsOf, Task: task.ID}) {
			if slices.ContainsFunc(scores, func(s *Score) bool { return s.Score > 0 }) {
				solvers++
			}
		}
		values[task.ID] = task.Values[min(max(solvers, 1), len(task.Values))-1]
	}
	return values
}

// better is negative if the first score and penalty win.
func (c *Contest) better(a, b *Score) int {
	if c.Order == "asc" {
		return cmp.Or(cmp.Compare(a.Score, b.Score), cmp.Compare(a.Penalty, b.Penalty))
	}
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Penalty, b.Penalty))
}

// cell combines the scores of one task, which are in order.
func (c *Contest) cell(scores []*Score) (score, penalty int64, attempts int) {
	switch c.Operator {
	case "add":
		for _, s := range scores {
			score, penalty = score+s.Score, penalty+s.Penalty
		}
	case "best":
		best := slices.MinFunc(scores, c.better)
		score, penalty = best.Score, best.Penalty
	case "set":
		score, penalty = scores[len(scores)-1].Score, scores[len(scores)-1].Penalty
	case "icpc":
		if i := slices.IndexFunc(scores, func(s *Score) bool { return s.Score == 1 }); i >= 0 {
			return 1, int64(scores[i].At.Sub(c.StartsAt).Minutes()) + 20*int64(i), i + 1
		}
	}
	return score, penalty, len(scores)
}

type entry struct {
	total  Score
	tasks  map[string]testkit.Cell
	solves map[string]*Score // that took each cell above 0, where it has stayed
}

// entryOf takes one user's scores in order, and sums all the cells again after each. It
// counts a solved task that decays as 1, and only at the end as its value.
func (c *Contest) entryOf(scores []*Score, values map[string]int64) entry {
	e := entry{solves: map[string]*Score{}}
	byTask := map[string][]*Score{}
	for i, s := range scores {
		if _, decays := values[s.Task]; decays {
			s = new(*s)
			s.Score = min(max(s.Score, 0), 1)
		}
		byTask[s.Task], e.tasks = append(byTask[s.Task], s), map[string]testkit.Cell{}
		sum := Score{User: s.User, At: s.At, Seq: s.Seq, Metadata: s.Metadata}
		for task, own := range byTask {
			score, penalty, attempts := c.cell(own)
			if _, decays := values[task]; decays {
				score = min(score, 1)
			}
			if e.solves[task] = cmp.Or(e.solves[task], s); score <= 0 {
				delete(e.solves, task)
			}
			sum.Score, sum.Penalty = sum.Score+score, sum.Penalty+penalty
			e.tasks[task] = testkit.Cell{Score: number(score), Penalty: penalty, Attempts: attempts}
		}
		if i == 0 || c.better(&sum, &e.total) != 0 {
			e.total = sum
		}
	}
	for task, value := range values {
		if cell := e.tasks[task]; e.solves[task] != nil {
			e.total.Score, cell.Score = e.total.Score-1+value, number(value)
			e.tasks[task] = cell
		}
	}
	if c.Operator == "icpc" {
		e.total.At = c.StartsAt.Add(e.total.At.Sub(c.StartsAt).Truncate(time.Minute) * time.Duration(min(e.total.Score, 1)))
	}
	return e
}

func number(n int64) json.Number { return json.Number(strconv.FormatInt(n, 10)) }

func byTimeThenSeq(a, b *Score) int {
	return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Seq, b.Seq))
}

// entries returns those of a board, best first.
func (c *Contest) entries(b Board) (list []entry) {
	byUser, values := c.counted(b), c.values(b)
	for _, scores := range byUser {
		list = append(list, c.entryOf(scores, values))
	}
	for user, seq := range c.Listed {
		if byUser[user] == nil && !c.IsOff(user, b) && b.Period+b.Task == "" && c.isInDivision(user, b, time.Time{}) {
			list = append(list, entry{total: Score{User: user, At: c.StartsAt, Seq: seq}, tasks: map[string]testkit.Cell{}})
		}
	}
	slices.SortFunc(list, func(a, b entry) int {
		return cmp.Or(c.better(&a.total, &b.total), byTimeThenSeq(&a.total, &b.total))
	})
	return list
}

// asSealed returns the contest whose scores a board shows. Tasks, names and disqualifications are always today's.
func (c *Contest) asSealed(b Board) *Contest {
	if c.Sealed[b.Period] == nil {
		return c
	}
	then := *c.Sealed[b.Period]
	then.Tasks, then.Names, then.Disqualified = c.Tasks, c.Names, c.Disqualified
	return &then
}

// Totals sums up the listed tasks on a board.
func (c *Contest) Totals(b Board) []testkit.Task {
	c = c.asSealed(b)
	totals, entries, values := []testkit.Task{}, c.entries(b), c.values(b)
	for _, task := range c.Tasks {
		total := testkit.Task{ID: task.ID}
		var solves []*Score
		for _, e := range entries {
			if total.Attempts += e.tasks[task.ID].Attempts; e.solves[task.ID] != nil {
				solves = append(solves, e.solves[task.ID])
			}
		}
		if total.Solved = len(solves); total.Solved > 0 {
			first := slices.MinFunc(solves, byTimeThenSeq)
			mayComeBefore := func(s *Score) bool {
				return s.Pending && s.Task == task.ID && c.reaches(s, b) && s.At.Before(first.At)
			}
			if !slices.ContainsFunc(c.Scores, mayComeBefore) {
				total.First = first.User
			}
		}
		if value, decays := values[task.ID]; decays {
			total.Value = number(value)
		}
		totals = append(totals, total)
	}
	return totals
}

// Standing works out a whole board, with each entry's cells and metadata if details is set.
func (c *Contest) Standing(b Board, details bool) testkit.Entries {
	c = c.asSealed(b)
	list, entries := c.entries(b), testkit.Entries{}
	for _, e := range list {
		rank := 1 + slices.IndexFunc(list, func(other entry) bool {
			level := c.better(&other.total, &e.total) == 0
			return other.total.User == e.total.User || c.Ties == "shared" && level || c.Ties == "earliest_shared" && level && other.total.At.Equal(e.total.At)
		})
		entries = append(entries, testkit.Entry{
			Rank: rank, UserID: e.total.User, Nickname: c.Names[e.total.User],
			Score: number(e.total.Score), Penalty: e.total.Penalty, AchievedAt: e.total.At.Format(time.RFC3339Nano),
		})
	}
	if details {
		totals := c.Totals(b)
		for i, e := range list {
			entries[i].Tasks, entries[i].Metadata = c.shownCells(b, e, totals), e.total.Metadata
		}
	}
	return entries
}

func (c *Contest) shownCells(b Board, e entry, totals []testkit.Task) map[string]testkit.Cell {
	for task, count := range c.pending(b, e.total.User) {
		if cell := e.tasks[task]; c.Operator != "icpc" || cell.Score != "1" {
			cell.Score, cell.Pending = cmp.Or(cell.Score, "0"), count
			e.tasks[task] = cell
		}
	}
	for _, total := range totals {
		if cell := e.tasks[total.ID]; total.First == e.total.User {
			cell.First = true
			e.tasks[total.ID] = cell
		}
	}
	if len(e.tasks) == 0 {
		return nil
	}
	return e.tasks
}

// History works out the whole board again just after each time at which anyone scored.
func (c *Contest) History(b Board, user string) []testkit.Point {
	c, points := c.asSealed(b), []testkit.Point{}
	for _, s := range slices.SortedFunc(slices.Values(c.Scores), byTimeThenSeq) {
		then := b
		if then.AsOf = s.At.Add(time.Microsecond); !b.AsOf.IsZero() && !s.At.Before(b.AsOf) {
			break
		}
		scores := c.counted(then)[user]
		if scores == nil {
			continue
		}
		total := c.entryOf(scores, c.values(then)).total
		point := testkit.Point{At: s.At.Format(time.RFC3339Nano), Score: number(total.Score), Penalty: total.Penalty}
		if n := len(points); n == 0 || point.Score != points[n-1].Score || point.Penalty != points[n-1].Penalty {
			points = append(points, point)
		}
	}
	return points
}
