package controller_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestASeriesFollowsItsSources(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		expect := func(want string) {
			t.Helper()
			s.finishJobs()
			require.Equal(t, want, s.read("/contests/s/leaderboard").Entries.String())
		}
		s.setClock(time.Date(2025, 6, 15, 12, 0, 0, 0, time.UTC))
		s.create(`{"periods":["daily"]}`)
		s.Put("/contests/d", `{"order":"asc","decimals":2}`).Expect(http.StatusCreated)
		s.score("A", 1)
		s.score("B", -1)
		s.Post("/contests/d/scores", `{"user_id":"C","score":1.25}`).Result()
		s.Put("/contests/s", `{"decimals":1,"sources":[{"contest_id":"c","period":"day","weight":0.25},{"contest_id":"d","weight":"2"}]}`).Expect(http.StatusCreated)
		expect("1 C 2.5, 2 A 0.3, 3 B -0.3")
		s.Put("/contests/s/hidden/C", "").Expect(http.StatusNoContent)
		expect("1 A 0.3, 2 B -0.3")
		s.Delete("/contests/s/hidden/C").Expect(http.StatusNoContent)

		s.expectRefusals([]refusal{
			{"POST", "/contests/s/scores", scoreJSON("A", 1), 409, "series"},
			{"DELETE", "/contests/s/leaderboard/A", "", 409, "series"},
			{"PATCH", "/contests/s", `{"sources":null}`, 409, "sources"},
			{"PATCH", "/contests/s", `{"periods":["daily"]}`, 400, "series"},
			{"PUT", "/contests/t", `{"sources":[{"contest_id":"s","weight":1}]}`, 400, "series"},
			{"PUT", "/contests/t", `{"sources":[{"contest_id":"nope","weight":1}]}`, 400, "nope"},
			{"PUT", "/contests/t", `{"sources":[{"contest_id":"c"}]}`, 400, "weight"},
			{"PUT", "/contests/t", `{"sources":[{"contest_id":"c","period":"week","weight":1}]}`, 400, "weekly"},
		})

		s.setClock(time.Date(2025, 6, 16, 12, 0, 0, 0, time.UTC))
		expect("1 C 2.5")
		s.Patch("/contests/s", `{"sources":[{"contest_id":"c","weight":3},{"contest_id":"d","weight":1}]}`).Expect(http.StatusOK)
		expect("1 A 3, 2 C 1.3, 3 B -3")
		s.Delete("/contests/d").Expect(http.StatusNoContent)
		expect("1 A 3, 2 B -3")
	})
}

func TestASeriesIsNeverSeenHalfSummed(t *testing.T) {
	s := cachedSite(t)
	const users, series = 2500, "/contests/s/leaderboard"
	s.create(`{"freeze_at":"2020-01-01T00:00:00Z"}`)
	s.seed("c", users)
	s.Put("/contests/s", `{"sources":[{"contest_id":"c","weight":1}]}`).Expect(http.StatusCreated)
	s.finishJobs()
	require.Zero(t, s.Get(series).Board().Total)

	s.Patch(contest, `{"freeze_at":null}`).Expect(http.StatusOK)
	_, err := s.instance(0).service.StepJobs(t.Context())
	require.NoError(t, err)
	require.Equal(t, "board_building", s.Get(series).Problem(http.StatusServiceUnavailable).Code)
	s.finishJobs()
	require.Equal(t, users, s.Get(series).Board().Total)
}
