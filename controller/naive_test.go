package controller_test

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/leaderboard-dev/leaderboard/testenv/client"
)

// naiveContest is the API's rules read literally: keep every event, and work
// out and sort the whole board whenever it is wanted.
type naiveContest struct {
	order, operator string
	events          []naiveEvent
}

type naiveEvent struct {
	seq            int
	user           string
	score, penalty int64
	at             time.Time
}

func (c *naiveContest) remove(user string) {
	c.events = slices.DeleteFunc(c.events, func(e naiveEvent) bool { return e.user == user })
}

// better is negative if the first score and penalty win.
func (c *naiveContest) better(a, b naiveEvent) int {
	if c.order == "asc" {
		return cmp.Or(cmp.Compare(a.score, b.score), cmp.Compare(a.penalty, b.penalty))
	}
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.penalty, b.penalty))
}

func (c *naiveContest) standing() client.Entries {
	events := slices.Clone(c.events)
	slices.SortStableFunc(events, func(a, b naiveEvent) int { return a.at.Compare(b.at) })
	totals := map[string]naiveEvent{}
	for _, e := range events {
		old, seen := totals[e.user]
		if c.operator == "add" {
			e.score, e.penalty = e.score+old.score, e.penalty+old.penalty
		}
		if !seen || c.better(e, old) < 0 || c.better(e, old) > 0 && c.operator != "best" {
			totals[e.user] = e
		}
	}
	var list []naiveEvent
	for _, e := range totals {
		list = append(list, e)
	}
	slices.SortFunc(list, func(a, b naiveEvent) int { return cmp.Or(c.better(a, b), a.at.Compare(b.at), a.seq-b.seq) })
	entries := client.Entries{}
	for i, e := range list {
		entries = append(entries, client.Entry{
			Rank: i + 1, UserID: e.user, Score: json.Number(strconv.FormatInt(e.score, 10)),
			Penalty: e.penalty, AchievedAt: e.at.Format(time.RFC3339Nano),
		})
	}
	return entries
}
