package jobs_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestOldPeriodsAreDroppedForGood(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.SetClock(time.Date(2025, 2, 28, 12, 0, 0, 0, time.UTC))
		s.Create(`{"periods":["monthly"],"keep_periods":1}`)
		s.Post(site.Scores, `{"user_id":"A","score":1,"task":"x","at":"2025-01-15T00:00:00Z"}`).Result()
		s.ScoreAt("A", 2, "2025-02-15T00:00:00Z")
		s.FinishJobs()
		s.ExpectPeriod("2025-01", "1 A 1")

		s.SetClock(time.Date(2025, 3, 31, 12, 0, 0, 0, time.UTC))
		s.Get(site.Board + "?period=2025-01").Problem(http.StatusGone)
		s.FinishJobs()
		require.Equal(t, []int{1, 1}, []int{s.Count("board_scores"), s.Count("cells")})

		s.Patch(site.Contest, `{"keep_periods":"all"}`).Expect(http.StatusOK)
		s.ScoreAt("A", 4, "2025-01-16T00:00:00Z")
		s.Get(site.Board + "?period=2025-01").Problem(http.StatusGone)
		require.Equal(t, 1, s.Count("board_scores"))
		s.ExpectPeriod("2025-02", "1 A 2")
		s.ExpectPeriod("all", "1 A 7")
	})
}

func TestChangingToAnEarlierTimeZoneKeepsTheCurrentPeriod(t *testing.T) {
	s := site.SQLite(t)
	s.SetClock(time.Date(2025, 3, 1, 16, 0, 0, 0, time.UTC))
	s.Create(`{"periods":["daily"],"keep_periods":0,"time_zone":"Asia/Tokyo"}`)
	s.Score("A", 1)
	s.Patch(site.Contest, `{"time_zone":"UTC"}`).Expect(http.StatusOK)
	s.Score("A", 2)
	s.ExpectPeriod("2025-03-01", "1 A 3")
}
