package read_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestALongHistoryKeepsEveryLoneStepAndEveryPeak(t *testing.T) {
	t.Parallel()
	type point struct {
		At    time.Time
		Score int
	}
	start, week := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC), 7*24*time.Hour
	var totals []point
	for i := range 3000 {
		totals = append(totals, point{start.Add(time.Duration(i) * time.Second), i + 1})
	}
	totals[1000].Score, totals[2000].Score = 50_000, -50_000
	for i, total := range []int{3001, 3002, 1_000_000, 1_000_001, 1_000_002} {
		totals = append(totals, point{start.Add(time.Duration(i+1) * week), total})
	}
	s := site.SQLite(t)
	s.Create(`{"operator":"set"}`)
	for batch := range slices.Chunk(totals, 1000) {
		var scores []string
		for _, p := range batch {
			scores = append(scores, fmt.Sprintf(`{"user_id":"A","score":%d,"at":%q}`, p.Score, p.At.Format(time.RFC3339)))
		}
		s.Post(site.Scores+"/batch", site.BatchJSON(scores)).Results()
	}

	points := testkit.Decode[struct{ Users []struct{ Points []point } }](s.Get(site.Contest + "/history")).Users[0].Points
	require.Equal(t, totals[2999:], points[len(points)-6:])
	require.Equal(t, totals[0], points[0])
	require.Contains(t, points, totals[1000])
	require.Contains(t, points, totals[2000])
	require.LessOrEqual(t, len(points), 1000)
	require.Greater(t, len(points), 400, "the busy hour has lost its shape")
	require.True(t, slices.IsSortedFunc(points, func(a, b point) int { return a.At.Compare(b.At) }))
}

func TestAnUnrankedSolversHistoryHasTheValueBeforeAnyRankedSolve(t *testing.T) {
	site.Needs(t, site.TaskList)
	s := site.SQLite(t)
	s.Create(`{"tasks":[{"id":"A","values":[9,7]}]}`)
	s.Put(site.Contest+"/entrants/guest", `{"unranked":true}`).Expect(http.StatusNoContent)
	for day, user := range []string{"guest", "first", "second"} {
		solve := fmt.Sprintf(`{"user_id":%q,"task":"A","score":1,"at":"2025-09-0%dT00:00:00Z"}`, user, day+1)
		s.Post(site.Scores, solve).Result()
	}
	reply := s.Get(site.Contest + "/history?user_id=guest").Expect(http.StatusOK)
	want := []testkit.Point{{At: "2025-09-01T00:00:00Z", Score: "9"}, {At: "2025-09-03T00:00:00Z", Score: "7"}}
	require.Equal(t, want, testkit.Decode[struct {
		Users []struct{ Points []testkit.Point }
	}](reply).Users[0].Points)
}
