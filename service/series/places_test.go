package series_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

// race creates a contest in which the drivers finish in the given order.
func race(s *site.Site, id string, drivers ...string) {
	s.Put("/contests/"+id, `{"order":"asc","operator":"set"}`).Expect(http.StatusCreated)
	for i, driver := range drivers {
		s.Post("/contests/"+id+"/scores", site.ScoreJSON(driver, 100+i)).Result()
	}
}

func TestASeasonGivesPointsByPlaceAndCountsBack(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		race(s, "r1", "ada", "ben", "cy", "dee")
		race(s, "r2", "dee", "ben", "ada", "cy")
		s.Put("/contests/s", `{"points":[6,4,2],"ties":"shared",
			"tiebreaks":[{"name":"place","by":"countback"}],
			"sources":[{"contest_id":"r1","label":"Monza"},{"contest_id":"r2"}]}`).Expect(http.StatusCreated)
		expectSeries(s, "1 ada 8, 2 ben 8, 3 dee 6, 4 cy 2")
		require.Equal(t, `r1 6 {"place":1}, r2 2 {"place":3}`, cellsOf(s, "ada"))

		s.Post("/contests/r1/scores", site.ScoreJSON("dee", 99)).Result()
		expectSeries(s, "1 dee 12, 2 ben 6, 2 ada 6")
		s.Put("/contests/r1/entrants/dee", `{"unranked":true}`).
			Expect(http.StatusNoContent)
		s.Put("/contests/r2/hidden/ben", "").Expect(http.StatusNoContent)
		expectSeries(s, "1 ada 10, 2 dee 6, 3 ben 4, 4 cy 4")

		s.Patch("/contests/s", `{"best_tasks":1}`).Expect(http.StatusOK)
		expectSeries(s, "1 dee 6, 1 ada 6, 3 ben 4, 4 cy 2")
		s.Delete("/users/ada?erase=true").Expect(http.StatusNoContent)
		expectSeries(s, "1 ben 6, 1 dee 6, 3 cy 4")

		s.Put(seriesSeal, "").Expect(http.StatusNoContent)
		s.Post("/contests/r1/scores", site.ScoreJSON("cy", 1)).Result()
		expectSeries(s, "1 ben 6, 1 dee 6, 3 cy 4")
		s.Delete(seriesSeal).Expect(http.StatusNoContent)
		expectSeries(s, "1 dee 6, 1 cy 6, 3 ben 4")
	})
}

func TestASeriesTurnsFromTimesToPointsAndBack(t *testing.T) {
	s := site.SQLite(t)
	race(s, "r1", "ada", "ben")
	s.Put("/contests/s", `{"sources":[{"contest_id":"r1","weight":1}]}`).Expect(http.StatusCreated)
	s.Patch("/contests/s", `{"points":[2,1]}`).Expect(http.StatusOK)
	expectSeries(s, "1 ada 2, 2 ben 1")

	s.Put("/contests/c", `{}`).Expect(http.StatusCreated)
	const both = `{"sources":[{"contest_id":"r1"},{"contest_id":"c"}]}`
	s.Patch("/contests/s", both).Expect(http.StatusOK)
	s.Patch(site.Contest, `{"order":"asc"}`).Expect(http.StatusOK)
	s.ExpectRefusals([]site.Refusal{
		{"PATCH", "/contests/s", `{"points":[2,0.5]}`, 400, "decimal places"},
		{"PATCH", "/contests/s", `{"sources":[{"contest_id":"r1","weight":0.5}]}`, 400, "decimal places"},
		{"PATCH", "/contests/s", `{"sources":[{"contest_id":"r1","label":"a\nb"}]}`, 400, "label"},
		{"PATCH", "/contests/s", `{"points":null,"tiebreaks":[{"name":"place"}]}`, 400, "none of the sources"},
		{"PATCH", "/contests/s", `{"order":"asc"}`, 409, "order is fixed"},
	})
	s.Patch("/contests/s", `{"points":null}`).Expect(http.StatusOK)
	expectSeries(s, "1 ada 100, 2 ben 101")
}

func TestEveryoneInAHugeTieGetsItsPoints(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{"ties":"shared"}`)
	const tied = 700 // A step of a series with 64 sources reads fewer than half as many.
	scores := make([]string, tied)
	for i := range scores {
		scores[i] = site.ScoreJSON(fmt.Sprint("u", i), 1)
	}
	s.Post(site.Scores+"/batch", site.BatchJSON(scores)).Expect(http.StatusOK)
	s.Put("/contests/empty", `{"partitions":1}`).Expect(http.StatusCreated)
	s.Put("/contests/s", `{"points":[5,3],"sources":[{"contest_id":"c"}`+
		strings.Repeat(`,{"contest_id":"empty"}`, 63)+`]}`).
		Expect(http.StatusCreated)
	usersByScore := func() map[string]int {
		counts := map[string]int{}
		for _, e := range s.WholeBoard(seriesBoard + "?limit=200") {
			counts[e.Score.String()]++
		}
		return counts
	}
	s.FinishJobs()
	require.Equal(t, map[string]int{"5": tied}, usersByScore())

	s.Score("A", 2)
	s.StepJobs()
	require.Positive(t, usersByScore()["5"]-1, "one step moves only some")
	s.FinishJobs()
	require.Equal(t, map[string]int{"5": 1, "3": tied}, usersByScore())

	s.Score("B", 3)
	expectSeries(s, "1 B 5, 2 A 3")
}

func TestPointsAlwaysMatchTheRanksOnTheSources(t *testing.T) {
	s := site.SQLite(t)
	s.Partitions = 3
	s.Create(`{"ties":"shared","operator":"set","task_boards":true}`)
	points := []int{9, 5, 2, 2}
	weights := map[string]int{"": 1, "task=a": 3, "task=b": 1}
	s.Put("/contests/s", `{"points":[9,5,2,2],"sources":[{"contest_id":"c"},{"contest_id":"c","task":"a"},
		{"contest_id":"c","task":"b"},{"contest_id":"c","task":"a","weight":2}]}`).Expect(http.StatusCreated)
	random := rand.New(rand.NewPCG(1, 2))
	oneOf := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for round := range 60 {
		for range 1 + random.IntN(3) {
			user := fmt.Sprint("u", random.IntN(12))
			switch random.IntN(12) {
			case 0:
				s.Do(oneOf("PUT", "DELETE", "DELETE"), site.Contest+"/hidden/"+user, "").Expect(http.StatusNoContent)
			case 1:
				s.Put(site.Contest+"/entrants/"+user, `{"unranked":`+oneOf("true", "false", "false")+`}`).
					Expect(http.StatusNoContent)
			case 2:
				s.Delete("/users/" + user + "?erase=true").Expect(http.StatusNoContent)
			case 3:
				ties := oneOf("shared", "earliest", "earliest_shared")
				s.Patch(site.Contest, `{"ties":"`+ties+`"}`).Expect(http.StatusOK)
			default:
				s.Post(site.Scores, fmt.Sprintf(`{"user_id":%q,"task":%q,"score":%d,"at":"2025-01-01T00:00:0%sZ"}`,
					user, oneOf("a", "b"), random.IntN(3), oneOf("0", "1"))).Result()
			}
		}
		s.FinishJobs()
		want, got := map[string]int64{}, map[string]int64{}
		for query, weight := range weights {
			for _, e := range s.Get(site.Board + "?" + query).Board().Entries {
				if e.Rank > 0 && e.Rank <= len(points) {
					want[e.UserID] += int64(weight * points[e.Rank-1])
				}
			}
		}
		for _, e := range s.Get(seriesBoard).Board().Entries {
			got[e.UserID], _ = e.Score.Int64()
		}
		require.Equal(t, want, got, "round %d", round)
	}
}

func TestAListedEntrantGetsNoPointsWithoutAScore(t *testing.T) {
	site.Everywhere(t, func(_ *testing.T, s *site.Site) {
		s.Create(`{"ties":"shared"}`)
		for _, user := range []string{"ada", "ben", "cy", "dee"} {
			s.Put(site.Contest+"/entrants/"+user, `{"listed":true}`).Expect(http.StatusNoContent)
		}
		s.Put("/contests/s", `{"points":[6,4],"sources":[{"contest_id":"c"}]}`).Expect(http.StatusCreated)
		expectSeries(s, "")
		s.Score("dee", 0)
		expectSeries(s, "1 dee 6")
		s.Score("ben", 1)
		expectSeries(s, "1 ben 6, 2 dee 4")
	})
}

func TestASeriesOfTimesKeepsTheirDecimals(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{"order":"asc","decimals":1,"format":"time"}`)
	s.Post(site.Scores, `{"user_id":"ada","score":119.6}`).Result()
	created := s.Put("/contests/s", `{"sources":[{"contest_id":"c","weight":1}]}`).Expect(http.StatusCreated)
	require.Contains(t, created.Body, `"format":"time"`)
	expectSeries(s, "1 ada 119.6")
}
