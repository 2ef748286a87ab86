package series_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/write"
)

// cellsOf gives a user's cells in the series as `r1 6 {"place":1}, r2 2`.
func cellsOf(s *site.Site, user string) string {
	cells := s.Get(seriesBoard + "/" + user + "?tasks=true").Board().Entry.Tasks
	var texts []string
	for _, id := range slices.Sorted(maps.Keys(cells)) {
		text := fmt.Sprint(id, " ", cells[id].Score)
		if len(cells[id].Tiebreaks) > 0 {
			values, err := json.Marshal(cells[id].Tiebreaks)
			require.NoError(s.T, err)
			text += " " + string(values)
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, ", ")
}

func TestTheRulesApplyToTheCellsOfASeries(t *testing.T) {
	s := site.SQLite(t)
	race(s, "r1", "ada", "ben", "cy")
	race(s, "r2", "ben", "ada")
	s.Put("/contests/c", `{"sources":[{"contest_id":"r1","weight":1},{"contest_id":"r2","weight":2}]}`).
		Expect(http.StatusCreated)
	expect := func(want string) {
		t.Helper()
		s.FinishJobs()
		s.ExpectBoard(want)
		require.Empty(t, s.Verify())
	}
	expect("1 ben 301, 2 ada 302, 3 cy 102")
	s.Patch(site.Contest, `{"min_tasks":2}`).Expect(http.StatusOK)
	s.Put("/contests/r2/entrants/ben", `{"unranked":true}`).
		Expect(http.StatusNoContent)
	expect("1 ada 302, 0 ben 101, 0 cy 102")
	s.Patch(site.Contest, `{"min_tasks":0,"best_tasks":1}`).Expect(http.StatusOK)
	expect("1 ada 100, 2 ben 101, 3 cy 102")
}

func TestCellsAreRoundedAloneOnlyWhereTheyAreCompared(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{"task_boards":true}`)
	long := strings.Repeat("é", 64)
	for _, task := range []string{"a", "b", long} {
		s.Post(site.Scores, fmt.Sprintf(`{"user_id":"A","task":%q,"score":1}`, task)).Result()
	}
	s.Put("/contests/s", `{"sources":[
		{"contest_id":"c","task":"a","weight":0.25},{"contest_id":"c","task":"b","weight":0.5},
		{"contest_id":"c","task":"a","weight":0.25},{"contest_id":"c","task":"`+long+`","weight":0.5}]}`).
		Expect(http.StatusCreated)
	expectSeries(s, "1 A 2")
	require.Regexp(t, `^c/a 1, c/b 0, c/é{54}~[0-9a-f]{16} 1$`, cellsOf(s, "A"))
	s.Patch("/contests/s", `{"best_tasks":3}`).Expect(http.StatusOK)
	expectSeries(s, "1 A 3")
}

func TestASeriesCarriesItsSourcesSumsOver(t *testing.T) {
	s := site.SQLite(t)
	for id, goals := range map[string][2]int{"spring": {1, 2}, "autumn": {5, 3}} {
		s.Put("/contests/"+id, `{"tiebreaks":[{"name":"goals"}],"periods":["weekly"],"task_boards":true}`).
			Expect(http.StatusCreated)
		for i, user := range []string{"A", "B"} {
			s.Post("/contests/"+id+"/scores",
				fmt.Sprintf(`{"user_id":%q,"score":3,"tiebreaks":{"goals":%d}}`, user, goals[i])).Result()
		}
	}
	s.Put("/contests/s", `{"sources":[{"contest_id":"spring","weight":2},{"contest_id":"autumn","weight":1}]}`).
		Expect(http.StatusCreated)
	s.Patch("/contests/s", `{"tiebreaks":[{"name":"goals","order":"asc"}]}`).Expect(http.StatusOK)
	expectSeries(s, "1 B 9, 2 A 9")
	require.Equal(t, `autumn 3 {"goals":5}, spring 6 {"goals":1}`, cellsOf(s, "A"))
	s.ExpectRefusals([]site.Refusal{
		{"PATCH", "/contests/s", `{"tiebreaks":[{"name":"wins"}]}`, 400, "wins"},
		{"PATCH", "/contests/s", `{"sources":[{"contest_id":"spring","period":"week","weight":1},
			{"contest_id":"spring","task":"week","weight":1}]}`, 400, "spring/week"},
	})

	s.Patch("/contests/autumn", `{"tiebreaks":null}`).Expect(http.StatusOK)
	expectSeries(s, "1 A 9, 2 B 9")
	s.Patch("/contests/spring", `{"tiebreaks":null}`).Expect(http.StatusOK)
	s.Patch("/contests/s", `{"private":true}`).Expect(http.StatusOK)
}

func TestASeriesHaltsWhileItsTiebreaksDoNotFit(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{"task_boards":true}`)
	var sources, scores []string
	for i := range 40 {
		sources = append(sources, fmt.Sprintf(`{"contest_id":"c","task":"%d","weight":1}`, i))
		scores = append(scores, fmt.Sprintf(`{"user_id":"A","task":"%d","score":%d}`, i, i%2*1_000_000_000_000+i))
	}
	s.Put("/contests/s", `{"tiebreaks":[{"name":"score","by":"last_first"}],
		"sources":[`+strings.Join(sources, ",")+`]}`).
		Expect(http.StatusCreated)
	s.Post(site.Scores+"/batch", site.BatchJSON(scores)).Expect(http.StatusOK)
	expectHalted(s, "tiebreaks")
	s.Patch("/contests/s", `{"tiebreaks":null}`).Expect(http.StatusOK)
	expectSeries(s, "1 A 20000000000780")
}

func TestASeriesThatWasStoredWithSumsGetsCellsAndKeepsItsBoard(t *testing.T) {
	s := site.SQLite(t)
	s.Put("/contests/p", `{}`).Expect(http.StatusCreated)
	users := make([]string, 400) // One step of a series with 64 sources converts only some.
	at := s.Now()
	for i := range users {
		users[i] = fmt.Sprintf(`{"user_id":"u%03d","score":1,"at":%q}`, i, at.Format("2006-01-02T15:04:05Z07:00"))
	}
	s.Post("/contests/p/scores/batch", site.BatchJSON(users)).Expect(http.StatusOK)
	s.Put("/contests/empty", `{"partitions":1}`).Expect(http.StatusCreated)
	s.Put("/contests/c", `{"sources":[{"contest_id":"p","weight":1}`+
		strings.Repeat(`,{"contest_id":"empty","weight":1}`, 63)+`]}`).Expect(http.StatusCreated)
	s.FinishJobs()

	// These are whole sums with no task, tied in an order that is not that of the ids.
	request := ranking.Request{Derived: true}
	for i := range slices.Backward(users) {
		id := fmt.Sprintf("u%03d", i)
		request.Drafts = append(request.Drafts, ranking.Draft{Kind: ranking.KindRemove, UserID: id}, ranking.Draft{
			Kind: ranking.KindScore, UserID: id, Score: ranking.Decimal{Units: 1},
			At: ranking.Instant(at.Unix() * 1_000_000), AtGiven: true,
		})
	}
	_, err := s.Instance(0).DB.Write(t.Context(), "c", func(tx *repository.Tx) error {
		_, err := write.InTx(tx, 0, request)
		return err
	})
	require.NoError(t, err)
	s.Alter(`UPDATE jobs SET progress = json_remove(progress, '$.has_cells') WHERE contest_id = 'c'`)
	before := s.WholeBoard(site.Board + "?limit=200")
	require.Equal(t, "u399", before[0].UserID)

	s.StepJobs()
	require.Equal(t, before, s.WholeBoard(site.Board+"?limit=200"))
	s.FinishJobs()
	require.Equal(t, before, s.WholeBoard(site.Board+"?limit=200"))
	require.Equal(t, []string{"p"}, slices.Collect(maps.Keys(s.Get(site.Board+"/u399?tasks=true").Board().Entry.Tasks)))
	require.Empty(t, s.Verify())
}
