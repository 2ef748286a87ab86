// Package model is the API's ranking rules read literally: it keeps every score,
// and works out and sorts a whole board whenever one is wanted. It shares no
// code with the service, so tests can compare the two.
package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/leaderboard-dev/leaderboard/testenv/client"
)

// A Contest is settings and every score that was ever sent. A test changes its
// fields as it changes the real contest.
type Contest struct {
	Order, Operator, Ties string
	StartsAt, FreezeAt    time.Time
	Zone                  *time.Location
	DayStartsAt           time.Duration
	FirstSeason           time.Time // its first date, in UTC
	SeasonDays            int
	Scores                []*Score
	Hidden                map[string]bool
	Divisions             map[string][]string
	// Sealed has a copy of the whole contest as it was when each period was sealed.
	Sealed map[string]*Contest
}

// A Score is one submission.
type Score struct {
	Seq            int64
	ID, User, Task string
	Metadata       json.RawMessage
	Score, Penalty int64
	At             time.Time
	Void, Removed  bool
	ReplacedBy     *Score
}

// A Board selects scores. The zero Board is the public, overall one.
type Board struct {
	Period, Division, Task string
	Live                   bool
}

// PeriodsOf returns the day, the week, the month and any season of a time, by their
// kind. It takes the clocks not to change near the start of a day.
func (c *Contest) PeriodsOf(at time.Time) map[string]string {
	local := at.Add(-c.DayStartsAt).In(c.Zone)
	year, week := local.ISOWeek()
	periods := map[string]string{"daily": local.Format("2006-01-02"), "weekly": fmt.Sprintf("%d-W%02d", year, week), "monthly": local.Format("2006-01")}
	for n := 1; c.SeasonDays > 0 && c.FirstSeason.AddDate(0, 0, (n-1)*c.SeasonDays).Format(time.DateOnly) <= periods["daily"]; n++ {
		periods["seasonal"] = fmt.Sprint("S", n)
	}
	return periods
}

// Seal keeps a period's boards as they are now, unless they are sealed already.
func (c *Contest) Seal(period string) {
	if c.Sealed[period] != nil {
		return
	}
	then := *c
	then.Scores, then.Hidden, then.Divisions, then.Sealed = nil, maps.Clone(c.Hidden), maps.Clone(c.Divisions), nil
	for _, s := range c.Scores {
		then.Scores = append(then.Scores, new(*s))
	}
	c.Sealed[period] = &then
}

// Erase forgets a user, even on sealed boards.
func (c *Contest) Erase(user string) {
	c.Scores = slices.DeleteFunc(c.Scores, func(s *Score) bool { return s.User == user })
	for _, s := range c.Scores {
		if s.ReplacedBy != nil && s.ReplacedBy.User == user {
			s.ReplacedBy = nil
		}
	}
	delete(c.Hidden, user)
	delete(c.Divisions, user)
	for _, then := range c.Sealed {
		then.Erase(user)
	}
}

func (c *Contest) passes(s *Score, b Board) bool {
	return !s.Void && !s.Removed && !c.Hidden[s.User] &&
		(b.Live || c.FreezeAt.IsZero() || s.At.Before(c.FreezeAt)) &&
		(b.Task == "" || s.Task == b.Task) &&
		(b.Division == "" || slices.Contains(c.Divisions[s.User], b.Division)) &&
		(b.Period == "" || slices.Contains(slices.Collect(maps.Values(c.PeriodsOf(s.At))), b.Period))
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
	total Score
	tasks map[string]client.Cell
}

// entryOf takes one user's scores in order, and sums all the cells again after each.
func (c *Contest) entryOf(scores []*Score) entry {
	var e entry
	byTask := map[string][]*Score{}
	for i, s := range scores {
		byTask[s.Task], e.tasks = append(byTask[s.Task], s), map[string]client.Cell{}
		sum := Score{User: s.User, At: s.At, Seq: s.Seq, Metadata: s.Metadata}
		for task, own := range byTask {
			score, penalty, attempts := c.cell(own)
			sum.Score, sum.Penalty = sum.Score+score, sum.Penalty+penalty
			e.tasks[task] = client.Cell{Score: number(score), Penalty: penalty, Attempts: attempts}
		}
		if i == 0 || c.better(&sum, &e.total) != 0 {
			e.total = sum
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

// Standing works out a whole board, with each entry's cells and metadata if details is set.
func (c *Contest) Standing(b Board, details bool) client.Entries {
	if then := c.Sealed[b.Period]; then != nil {
		return then.Standing(b, details)
	}
	byUser := map[string][]*Score{}
	for _, s := range slices.SortedFunc(slices.Values(c.Scores), byTimeThenSeq) {
		if c.passes(s, b) {
			byUser[s.User] = append(byUser[s.User], s)
		}
	}
	var list []entry
	for _, scores := range byUser {
		list = append(list, c.entryOf(scores))
	}
	slices.SortFunc(list, func(a, b entry) int {
		return cmp.Or(c.better(&a.total, &b.total), byTimeThenSeq(&a.total, &b.total))
	})
	entries := client.Entries{}
	for i, e := range list {
		rank := 1 + slices.IndexFunc(list, func(other entry) bool {
			level := c.better(&other.total, &e.total) == 0
			return other.total.User == e.total.User || c.Ties == "shared" && level || c.Ties == "earliest_shared" && level && other.total.At.Equal(e.total.At)
		})
		entries = append(entries, client.Entry{Rank: rank, UserID: e.total.User, Score: number(e.total.Score), Penalty: e.total.Penalty, AchievedAt: e.total.At.Format(time.RFC3339Nano)})
		if details {
			entries[i].Tasks, entries[i].Metadata = e.tasks, e.total.Metadata
		}
	}
	return entries
}
