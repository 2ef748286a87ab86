package controller_test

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

// naiveContest is the API's rules read literally: keep every score, and work
// out and sort a whole board whenever it is wanted.
type naiveContest struct {
	order, operator, ties string
	startsAt, freezeAt    time.Time
	zone                  *time.Location
	scores                []*naiveScore
	hidden                map[string]bool
	divisions             map[string][]string
}

type naiveScore struct {
	seq            int64
	id, user, task string
	score, penalty int64
	at             time.Time
	void, removed  bool
	heir           *naiveScore // the score that replaced it
}

type naiveBoard struct {
	period, division string
	live             bool
}

func (c *naiveContest) periodsOf(at time.Time) map[string]string {
	local := at.In(c.zone)
	year, week := local.ISOWeek()
	return map[string]string{"daily": local.Format("2006-01-02"), "weekly": fmt.Sprintf("%d-W%02d", year, week), "monthly": local.Format("2006-01")}
}

func (c *naiveContest) passes(s *naiveScore, b naiveBoard) bool {
	return !s.void && !s.removed && !c.hidden[s.user] &&
		(b.live || c.freezeAt.IsZero() || s.at.Before(c.freezeAt)) &&
		(b.division == "" || slices.Contains(c.divisions[s.user], b.division)) &&
		(b.period == "" || slices.Contains(slices.Collect(maps.Values(c.periodsOf(s.at))), b.period))
}

// better is negative if the first score and penalty win.
func (c *naiveContest) better(a, b *naiveScore) int {
	if c.order == "asc" {
		return cmp.Or(cmp.Compare(a.score, b.score), cmp.Compare(a.penalty, b.penalty))
	}
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.penalty, b.penalty))
}

// cell combines the scores of one task, which are in order.
func (c *naiveContest) cell(scores []*naiveScore) (score, penalty int64, attempts int) {
	switch c.operator {
	case "add":
		for _, s := range scores {
			score, penalty = score+s.score, penalty+s.penalty
		}
	case "best":
		best := slices.MinFunc(scores, c.better)
		score, penalty = best.score, best.penalty
	case "set":
		score, penalty = scores[len(scores)-1].score, scores[len(scores)-1].penalty
	case "icpc":
		if i := slices.IndexFunc(scores, func(s *naiveScore) bool { return s.score == 1 }); i >= 0 {
			return 1, int64(scores[i].at.Sub(c.startsAt).Minutes()) + 20*int64(i), i + 1
		}
	}
	return score, penalty, len(scores)
}

type naiveEntry struct {
	naiveScore
	tasks map[string]client.Cell
}

// entry takes one user's scores in order, and sums all the cells again after each.
func (c *naiveContest) entry(scores []*naiveScore) naiveEntry {
	var e naiveEntry
	byTask := map[string][]*naiveScore{}
	for i, s := range scores {
		byTask[s.task], e.tasks = append(byTask[s.task], s), map[string]client.Cell{}
		sum := naiveScore{user: s.user, at: s.at, seq: s.seq}
		for task, own := range byTask {
			score, penalty, attempts := c.cell(own)
			sum.score, sum.penalty = sum.score+score, sum.penalty+penalty
			e.tasks[task] = client.Cell{Score: number(score), Penalty: penalty, Attempts: attempts}
		}
		if i == 0 || c.better(&sum, &e.naiveScore) != 0 {
			e.naiveScore = sum
		}
	}
	if c.operator == "icpc" {
		e.at = c.startsAt.Add(e.at.Sub(c.startsAt).Truncate(time.Minute) * time.Duration(min(e.score, 1)))
	}
	return e
}

func number(n int64) json.Number { return json.Number(strconv.FormatInt(n, 10)) }

func byTimeThenSeq(a, b *naiveScore) int {
	return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.seq, b.seq))
}

func (c *naiveContest) standing(b naiveBoard, tasks bool) client.Entries {
	byUser := map[string][]*naiveScore{}
	for _, s := range slices.SortedFunc(slices.Values(c.scores), byTimeThenSeq) {
		if c.passes(s, b) {
			byUser[s.user] = append(byUser[s.user], s)
		}
	}
	var list []naiveEntry
	for _, scores := range byUser {
		list = append(list, c.entry(scores))
	}
	slices.SortFunc(list, func(a, b naiveEntry) int {
		return cmp.Or(c.better(&a.naiveScore, &b.naiveScore), byTimeThenSeq(&a.naiveScore, &b.naiveScore))
	})
	entries := client.Entries{}
	for i, e := range list {
		rank := 1 + slices.IndexFunc(list, func(other naiveEntry) bool {
			level := c.better(&other.naiveScore, &e.naiveScore) == 0
			return other.user == e.user || c.ties == "shared" && level || c.ties == "earliest_shared" && level && other.at.Equal(e.at)
		})
		entries = append(entries, client.Entry{Rank: rank, UserID: e.user, Score: number(e.score), Penalty: e.penalty, AchievedAt: e.at.Format(time.RFC3339Nano)})
		if tasks {
			entries[i].Tasks = e.tasks
		}
	}
	return entries
}
