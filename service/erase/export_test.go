package erase_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// An exportLine has the fields by which a line of a user's export is matched with a table.
type exportLine struct {
	Type      string
	ContestID string `json:"contest_id"`
	Nickname  string
	SolvedAt  string `json:"solved_at"`
	Board     struct{ View, Period, Division, Task string }
}

// tables returns those that have a row for the line.
func (l exportLine) tables() []string {
	switch isOverall := l.Board.View == "live" && l.Board.Period+l.Board.Division+l.Board.Task == ""; {
	case l.Type == "profile":
		return []string{"users", "nicknames", "name_words"}
	case l.Type == "entry" && isOverall:
		return []string{"scores"}
	case l.Type == "cell" && l.SolvedAt != "":
		return []string{"cells", "solves"}
	}
	return []string{map[string]string{
		"contest": "participants", "entrant": "entrants", "seat": "seats", "entry": "board_scores", "cell": "cells",
		"trimmed": "bases", "event": "events",
	}[l.Type]}
}

func TestAUsersExportHasEveryRowThatTheirErasureDeletes(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Partitions = 0 // A contest with partitions lists no participants.
		began := time.Date(2025, 9, 1, 12, 0, 0, 0, time.UTC)
		s.SetClock(began)
		s.Put("/users/kim", `{"nickname":"Kim Lee","avatar_url":"https://example.com/k.png"}`).Expect(http.StatusNoContent)
		s.Create(`{"private":true,"periods":["daily"],"league_size":5,"task_boards":true,"tasks":[{"id":"x"}],"keep_event_days":1}`)
		s.Put("/contests/gone", `{}`).Expect(http.StatusCreated)
		s.Put("/contests/series", `{"private":true,"sources":[{"contest_id":"c","weight":1}]}`).Expect(http.StatusCreated)
		for day := range 3 {
			s.SetClock(began.AddDate(0, 0, day))
			for _, user := range []string{"other", "kim"} { // The other user keeps every board from becoming empty.
				s.Put(site.Contest+"/entrants/"+user, `{"name":"N","divisions":["KR"]}`).Expect(http.StatusNoContent)
				s.Post(site.Scores, `{"user_id":"`+user+`","score":2,"task":"x","tier":"gold","metadata":{"device":"d"}}`).Result()
				s.Post("/contests/gone/scores", site.ScoreJSON(user, 1)).Result()
			}
			s.FinishJobs()
		}
		_, err := s.Instance(0).DB.Write(t.Context(), "gone", (*repository.Tx).Delete) // It waits to be purged.
		require.NoError(t, err)

		s.Public().Get("/users/kim/export?key=" + site.ReadKey).Problem(http.StatusUnauthorized)
		export := s.Get("/users/kim/export").Expect(http.StatusOK).Body
		require.NotContains(t, export, "other")
		for _, detail := range []string{"k.png", `"device":"d"`, `"tier":"gold"`, `"deleted":true`, `"contest_id":"series"`, `"KR"`} {
			require.Contains(t, export, detail)
		}
		exported := map[string]int{}
		for text := range strings.Lines(export) {
			var line exportLine
			require.NoError(t, json.Unmarshal([]byte(text), &line))
			for _, table := range line.tables() {
				exported[table]++
			}
		}

		before := rowCounts(s)
		s.Delete("/users/kim?erase=true").Expect(http.StatusNoContent)
		deleted := map[string]int{}
		for table, rows := range rowCounts(s) {
			if rows < before[table] {
				deleted[table] = before[table] - rows
			}
		}
		require.Equal(t, deleted, exported)
		require.Len(t, deleted, 12)
		require.Empty(t, s.Get("/users/kim/export").Expect(http.StatusOK).Body)
		require.Empty(t, s.Verify())
	})
}

// rowCounts counts the rows of every table. An erased event stays as a stub, and counts as gone.
func rowCounts(s *site.Site) map[string]int {
	counts := map[string]int{}
	for _, table := range s.Tables() {
		counts[table] = s.Count(table)
	}
	counts["events"] = s.Count("events WHERE kind <> '" + string(ranking.KindErased) + "'")
	return counts
}
