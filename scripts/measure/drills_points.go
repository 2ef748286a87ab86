package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"
)

// drillPoints times how soon a series with 1,000 points follows a write to one of its 20 sources.
func drillPoints(b build, shared instance) {
	const sourceCount, places, writes = 20, 1000, 10
	users := envAtLeast(2, "RACERS", 10_000)
	say("Creating %d sources of %d users", sourceCount, users)
	races := make([]contest, sourceCount)
	sources := make([]string, sourceCount)
	for i := range races {
		races[i] = shared.contest(uniqueID(fmt.Sprint("race", i)), users).create(`{"operator":"set"}`)
		sources[i] = fmt.Sprintf(`{"contest_id":%q}`, races[i].id)
		scores := make([]string, users)
		for user, score := range rand.Perm(users) {
			scores[user] = fmt.Sprintf(`{"user_id":"u%d","score":%d}`, user+1, 2*score)
		}
		races[i].postAll(scores)
	}
	points := make([]string, places)
	for i := range points {
		points[i] = fmt.Sprint(places - i)
	}
	series := shared.contest(uniqueID("season"), users)
	created := timed(func() {
		series.expectStatus(http.StatusCreated, http.MethodPut, "", fmt.Sprintf(
			`{"points":[%s],"sources":[%s],"tiebreaks":[{"name":"place","order":"asc","by":"countback"}]}`,
			strings.Join(points, ","), strings.Join(sources, ",")))
		series.awaitText("/leaderboard", `"entries"`)
	})

	// A newcomer who takes a place moves everybody below it, in the commit that shows the newcomer.
	follow := func(place int) (longest time.Duration) {
		for _, race := range races[:writes] {
			user := fmt.Sprintf("new-%d-%s", place, race.id)
			time.Sleep(rand.N(time.Second))
			check(race.addScore(user, 2*(users-place)+1).failure())
			longest = max(longest, timed(func() { series.awaitText("/leaderboard/"+user, `"entry"`) }))
		}
		return longest
	}
	last := follow(min(places, users))
	first := follow(1)
	b.printf("\nA series with %d points over %d sources of %d users was readable after %d ms. It followed "+
		"a new last place within %d ms, and a new winner, who moves every place, within %d ms.",
		places, sourceCount, users, created.Milliseconds(), last.Milliseconds(), first.Milliseconds())
	require(max(last, first) < 2*time.Second, "the series followed too slowly")
}
