package controller_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func (s *site) scoreAt(user string, score int, at string) {
	s.t.Helper()
	s.Post(scores, fmt.Sprintf(`{"user_id":%q,"score":%d,"at":%q}`, user, score, at)).Result()
}

func (s *site) expectPeriod(period, want string) {
	s.t.Helper()
	require.Equal(s.t, want, s.read(board+"?period="+period).Entries.String(), period)
}

func TestAWeekSpansTheNewYear(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{"periods":["weekly"]}`)
		s.scoreAt("A", 5, "2024-12-31T12:00:00Z")
		s.scoreAt("A", 5, "2025-01-02T12:00:00Z")
		s.expectPeriod("2025-W01", "1 A 10")
		s.expectPeriod("2024-W01", "")
		s.expectPeriod("2020-W53", "")
		s.setClock(time.Date(2025, 1, 5, 23, 0, 0, 0, time.UTC))
		require.Equal(t, "2025-W01", s.read(board+"/A?period=week").Period)
		require.Equal(t, "all", s.read(board+"?period=all").Period)
		require.Empty(t, s.read(board).Period)
		for _, period := range []string{"2025-W53", "2025-W00", "2025-W1", "2025-13", "2025-02-30", "year", "day", "2025-01"} {
			require.Contains(t, s.Get(board+"?period="+period).Problem(400).Detail, "period")
		}
	})
}

func TestDaysBeginInTheContestsZone(t *testing.T) {
	everywhere(t, func(_ *testing.T, s *site) {
		s.create(`{"periods":["daily"],"time_zone":"Asia/Tokyo"}`)
		s.scoreAt("A", 1, "2025-03-01T14:59:00Z")
		s.scoreAt("A", 2, "2025-03-01T15:01:00Z")
		s.expectPeriod("2025-03-01", "1 A 1")
		s.expectPeriod("2025-03-02", "1 A 2")
	})
}

func TestOldPeriodsAreDroppedForGood(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.setClock(time.Date(2025, 2, 28, 12, 0, 0, 0, time.UTC))
		s.create(`{"periods":["monthly"],"keep_periods":1}`)
		s.Post(scores, `{"user_id":"A","score":1,"task":"x","at":"2025-01-15T00:00:00Z"}`).Result()
		s.scoreAt("A", 2, "2025-02-15T00:00:00Z")
		s.finishJobs()
		s.expectPeriod("2025-01", "1 A 1")

		s.setClock(time.Date(2025, 3, 31, 12, 0, 0, 0, time.UTC))
		s.Get(board + "?period=2025-01").Problem(http.StatusGone)
		s.finishJobs()
		require.Equal(t, []int{1, 1}, []int{s.count("board_scores"), s.count("cells")})

		s.Patch(contest, `{"keep_periods":"all"}`).Expect(http.StatusOK)
		s.scoreAt("A", 4, "2025-01-16T00:00:00Z")
		s.Get(board + "?period=2025-01").Problem(http.StatusGone)
		require.Equal(t, 1, s.count("board_scores"))
		s.expectPeriod("2025-02", "1 A 2")
		s.expectPeriod("all", "1 A 7")
	})
}

func TestAMoveToTheWestKeepsTheCurrentPeriod(t *testing.T) {
	s := sqliteSite(t)
	s.setClock(time.Date(2025, 3, 1, 16, 0, 0, 0, time.UTC))
	s.create(`{"periods":["daily"],"keep_periods":0,"time_zone":"Asia/Tokyo"}`)
	s.score("A", 1)
	s.Patch(contest, `{"time_zone":"UTC"}`).Expect(http.StatusOK)
	s.score("A", 2)
	s.expectPeriod("2025-03-01", "1 A 3")
}

func TestTheGameAPI(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.setClock(time.Date(2025, 6, 15, 12, 0, 0, 0, time.UTC))
		require.JSONEq(t, `{"contest_id":"default","period":"2025-06","total":0,"entries":[]}`, s.Public().Get("/v1/scores").Body)
		s.Delete("/contests/default").Expect(http.StatusNoContent)
		may := `{"user_id":"u1","points":100,"at":"2025-05-01T00:00:00Z","event_id":"may"}`
		s.Post("/v1/scores", may).Result()
		for i := 1; i <= 12; i++ {
			result := s.Post("/v1/scores?rank=true", fmt.Sprintf(`{"user_id":"u%d","points":%[1]d}`, i)).Result()
			require.Equal(t, fmt.Sprint(i, " 1"), fmt.Sprint(result.Entry.Score, " ", result.Entry.Rank))
		}
		require.EqualValues(t, "100", s.Post("/v1/scores", may).Result().Entry.Score)
		require.Len(t, s.read("/v1/scores").Entries, 10)
		require.Equal(t, "1 u1 101", s.read("/v1/scores?period=all&limit=1").Entries.String())
		rank := s.Public().Get("/v1/scores/u6").Board()
		require.Equal(t, []int{7, 9}, []int{rank.Entry.Rank, len(rank.Neighbors)})
		require.Contains(t, s.Post("/v1/scores", `{"user_id":"u1"}`).Problem(400).Detail, "points is required")
		require.Contains(t, s.Post("/v1/scores", `{"user_id":"u1","points":1.5}`).Problem(400).Detail, "points 1.5")
		s.Delete("/users/u1?erase=true").Expect(http.StatusNoContent)
		require.JSONEq(t, `{"seq":1,"duplicate":true,"period":"2025-06","entry":null}`, s.Post("/v1/scores", may).Body)
	})
}
