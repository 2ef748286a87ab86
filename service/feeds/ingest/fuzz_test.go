package ingest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// Any record is either a score that can count once, or is refused in a way that no retry waits for.
func FuzzRecord(f *testing.F) {
	for _, body := range []string{
		`{"contest_id":"c","user_id":"kim","points":5,"weapon":{"kind":["bow"]}}`,
		`{"user_id":7,"score":"1.50","points":15e-1,"penalty":3,"task":"x","metadata":{"a":[1e999]}}`,
		`{"user_id":"A","pending":true,"event_id":"e","at":"2025-09-01T12:00:00.123+02:00"}`,
		`{"user_id":"\ud83d","ignored":true,"replaces":"e","event_id":null}`,
		`{"user_id":"A","score":1e999999999,"points":1e-999999999}`,
		"\x00\x00\x00\x00\x07" + `{"user_id":"A","score":-1}`,
		"\x00\x00",
		``,
	} {
		f.Add([]byte(body), "c", "kafka:scores:0:0:1", int64(1_750_000_000_000))
		f.Add([]byte(body), "", "", int64(-1))
	}
	f.Fuzz(func(t *testing.T, body []byte, contestID, id string, milliseconds int64) {
		if ranking.CheckContestID(contestID) != nil { // A start checks it.
			contestID = ""
		}
		score, err := Parse(Record{Body: body, ID: id, Time: time.UnixMilli(milliseconds)}, contestID)
		if err != nil {
			require.False(t, IsTransient(err), "%v", err)
			return
		}
		require.NoError(t, ranking.CheckContestID(score.ContestID))
		require.NoError(t, score.draft.Check())
		require.NotEmpty(t, score.draft.EventID)
	})
}
