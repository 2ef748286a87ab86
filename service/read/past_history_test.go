package read_test

import (
	"fmt"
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
