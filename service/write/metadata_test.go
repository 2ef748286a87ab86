package write_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

func TestMetadataStaysWithItsScoreUntilAnErasure(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{"operator":"best"}`)
		with := func(metadata string) string {
			return `{"user_id":"A","score":9,"event_id":"e","metadata":` + metadata + `}`
		}
		s.Post(site.Scores, with("{\n\"replay\": 12345678901234567890, \"car\": \"\\u00e9'\\\\\"}")).Result()
		s.Post(site.Scores, `{"user_id":"A","score":1,"metadata":{"replay":"worse"}}`).Result()
		s.Score("B", 1)
		const stored = `{"car":"é'\\","replay":12345678901234567890}`
		require.True(t, s.Post(site.Scores, with(stored)).Result().Duplicate)
		s.ExpectRefusals([]site.Refusal{
			{"POST", site.Scores, with(`{}`), 409, "another metadata"},
			{"POST", site.Scores, with(`null`), 409, "another metadata"},
			{"POST", site.Scores, with(`[1]`), 400, "metadata must be a JSON object"},
			{"POST", site.Scores, with(`{"a":"` + strings.Repeat("x", 1017) + `"}`), 400, "1024 bytes"},
			{"GET", site.Contest + "/export?metadata=true&format=ctftime", "", 400, "metadata"},
		})
		s.Post(site.Scores, `{"user_id":"C","score":0,"metadata":{"a":"`+strings.Repeat("x", 1016)+`"}}`).Result()

		page := s.Read(site.Board + "?metadata=true")
		require.Equal(t, stored, string(page.Entries[0].Metadata))
		require.Nil(t, page.Entries[1].Metadata)
		require.Len(t, page.Entries[2].Metadata, 1024)
		require.NotContains(t, s.Get(site.Board).Body, "metadata")
		for _, path := range []string{"/leaderboard/A?metadata=true", "/stream?metadata=true", "/events?user_id=A"} {
			require.Contains(t, s.Get(site.Contest+path).Body, `"metadata":`+stored)
		}
		require.Contains(t, s.Get(site.Contest+"/export?metadata=true").Body, strings.ReplaceAll(stored, `"`, `""`))

		s.Delete("/users/A?erase=true").Expect(http.StatusNoContent)
		require.NotContains(t, s.Get(fmt.Sprint(site.Contest, "/events?partition=", ranking.Partitions(s.Partitions).OfUser("A"))).Expect(http.StatusOK).Body, "replay")
	})
}

func TestAScoreOutsideTheLimitsIsRefused(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{"order":"asc","decimals":1,"min_score":0,"max_score":"59.5"}`)
	const atLimit = `{"user_id":"A","score":59.5,"event_id":"e"}`
	s.Post(site.Scores, atLimit).Result()
	s.Score("A", 0)
	s.Score("A", 1) // The total is not limited.
	s.ExpectRefusals([]site.Refusal{
		{"POST", site.Scores, `{"user_id":"A","score":-0.1}`, 400, "min_score of 0"},
		{"POST", site.Scores, `{"user_id":"A","score":59.6,"replaces":"e"}`, 400, "max_score of 59.5"},
		{"PATCH", site.Contest, `{"min_score":60}`, 400, "max_score must"},
	})
	require.Equal(t, "out_of_range", s.Post(site.Scores, site.ScoreJSON("A", -5)).Problem(400).Code)
	s.Patch(site.Contest, `{"max_score":10}`).Expect(http.StatusOK)
	require.True(t, s.Post(site.Scores, atLimit).Result().Duplicate)
	s.ExpectBoard("1 A 60.5")
}
