package ingest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/service/feeds/ingest"
)

// Were the log replayed for each of them, the transaction's allowance would end the try early.
func TestTheLateScoresOfOneUserShareAReplay(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{}`)
	s.ScoreOften("A", 1000)
	scores := make([]ingest.Score, 1000)
	for i := range scores {
		points := "1"
		if i%100 == 50 {
			points = "1.5"
		}
		var err error
		scores[i], err = ingest.Parse(ingest.Record{Body: fmt.Appendf(nil, `{"user_id":"A","points":%s}`, points), ID: fmt.Sprint(i), Time: time.Unix(1e9, 0)}, "c")
		require.NoError(t, err)
	}
	for i, outcome := range s.Instance(0).Service.Records.Count(t.Context(), scores) {
		require.Equal(t, i%100 == 50, outcome.Err != nil, "%d: %v", i, outcome.Err)
	}
	s.ExpectBoard("1 A 1990")
}
