package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

const (
	threeSums = `{"tiebreaks":[{"name":"v1"},{"name":"v2","order":"asc"},{"name":"v3"}]}`
	allRounds = `{"title":"20 rounds"}`
	bestTen   = `{"best_tasks":10,"tiebreaks":[{"name":"score","by":"countback"}]}`

	// A write under best_tasks reads all its user's cells. So the writes go to the regulars, who have
	// a cell for every round, and move among all the contest's users.
	rounds, regulars = 20, 10_000
)

// writeWithValues posts scores that have a value for each of three tie-breaks.
func writeWithValues(t turn) sample { return t.drive("write", "/scores", "TIEBREAKS=3") }

// writeToRounds posts scores for random regulars in random rounds.
func writeToRounds(t turn) sample {
	own := t
	own.contest.users = min(t.contest.users, regulars)
	own.contest.fillRounds()
	return t.label(own.drive("write", "/scores", fmt.Sprint("TASKS=", rounds)))
}

// fillRounds does nothing if an earlier turn has given the last user their cells.
func (c contest) fillRounds() {
	if strings.Contains(c.get(fmt.Sprintf("/leaderboard/u%d?tasks=true", c.users)).body, `"L1"`) {
		return
	}
	say("Giving %d users %d rounds each", c.users, rounds)
	scores := make([]string, c.users*rounds)
	for i := range scores {
		scores[i] = fmt.Sprintf(`{"user_id":"u%d","score":%d,"task":"L%d"}`, 1+i/rounds, 1+rand.IntN(100), 1+i%rounds)
	}
	c.postAll(scores)
}
