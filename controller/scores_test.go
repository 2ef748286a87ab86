package controller_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

// withAndWithoutPartitions runs a test with the setting to put in a contest.
func withAndWithoutPartitions(t *testing.T, test func(t *testing.T, partitions string)) {
	for _, setting := range []string{`"partitions":1`, `"partitions":3`} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			test(t, setting)
		})
	}
}

func shown(r testkit.Result) string {
	if r.Entry == nil {
		return "no entry"
	}
	return testkit.Entries{*r.Entry}.String()
}

func TestAWriteGivesTheRankOnATasksBoard(t *testing.T) {
	withAndWithoutPartitions(t, func(t *testing.T, partitions string) {
		s := site.SQLite(t)
		s.SetClock(time.Date(2025, 9, 10, 12, 0, 0, 0, time.UTC))
		s.Create(`{"task_boards":true,"periods":["weekly"],` + partitions + `}`)
		for i := range 8 { // They all lead overall. On L1 half have 50 from last week, and half 2 from this one.
			s.Post(site.Scores, fmt.Sprintf(`{"user_id":"u%d","task":"L2","score":100}`, i)).Result()
			lap := []string{`50,"at":"2025-09-02T10:00:00Z"`, `2`}[i%2]
			s.Post(site.Scores, fmt.Sprintf(`{"user_id":"u%d","task":"L1","score":%s}`, i, lap)).Result()
		}
		s.Post(site.Scores, `{"user_id":"kim","task":"L2","score":1}`).Result()
		const lap = `{"user_id":"kim","task":"L1","score":7,"event_id":"lap"}`
		assert.Equal(t, "5 kim 7", shown(s.Post(site.Scores+"?rank=true&task=L1", lap).Result()))
		assert.Equal(t, "1 kim 7", shown(s.Post(site.Scores+"?rank=true&task=L1&period=week", lap).Result()))
		assert.Equal(t, "9 kim 8", shown(s.Post(site.Scores+"?rank=true", lap).Result()))
		assert.Equal(t, "0 kim 1", shown(s.Post(site.Scores+"?task=L2", lap).Result()))

		results := s.Post(site.Scores+"/batch?rank=true&task=L1", `{"scores":[
			{"user_id":"kim","task":"L1","score":50,"event_id":"a"},{"user_id":"bo","task":"L2","score":1,"event_id":"b"}]}`).Results()
		assert.Equal(t, "1 kim 57, no entry", shown(results[0])+", "+shown(results[1]))

		s.Put("/contests/plain", `{}`).Expect(http.StatusCreated)
		assert.Contains(t, s.Post("/contests/plain/scores?task=L1", lap).Problem(http.StatusBadRequest).Detail, "task_boards")
		assert.Zero(t, s.Get("/contests/plain/leaderboard").Board().Total)
	})
}

func TestAScoreKeyIsAnsweredWithWhatThePublicSees(t *testing.T) {
	withAndWithoutPartitions(t, func(t *testing.T, partitions string) {
		s, holding := withScopedKeys(t, "score:c:game", "score:c:host", "view:c:host", "score:c:jury", "read:c:jury")
		s.Create(`{"task_boards":true,` + partitions + `}`)
		for i := range 6 {
			s.Post(site.Scores, fmt.Sprintf(`{"user_id":"u%d","score":%d,"task":"x"}`, i, 60-10*i)).Result()
		}
		s.Score("cheat", 99)
		s.Put(site.Contest+"/hidden/cheat", "").Expect(http.StatusNoContent)
		probe := func(key, user, query string) testkit.Result {
			return holding(key).Post(site.Scores+"?rank=true"+query, site.ScoreJSON(user, 0)).Result()
		}
		assert.Equal(t, "3 u2 40", shown(probe("game", "u2", "")))
		assert.Positive(t, probe("game", "u2", "").Seq)
		assert.Equal(t, "no entry", shown(probe("game", "cheat", "")))

		s.FreezeNow()
		s.FinishJobs()
		for _, user := range []string{"u2", "u3", "u4", "u5", "late"} {
			s.Post(site.Scores, fmt.Sprintf(`{"user_id":%q,"score":100,"task":"x","event_id":%[1]q}`, user)).Result()
		}
		s.Put(site.Scores+"/late/void", "").Expect(http.StatusNoContent)
		assert.Equal(t, "1 u2 140", shown(probe("jury", "u2", "")))
		assert.Equal(t, "3 u2 40", shown(probe("game", "u2", "")))
		assert.Equal(t, "3 u2 40", shown(probe("game", "u2", "&task=x")))
		assert.Equal(t, "1 u0 60", shown(probe("game", "u0", "")))
		const retry = `{"user_id":"late","score":100,"task":"x","event_id":"late"}`
		assert.JSONEq(t, `{"duplicate":true,"entry":null}`, holding("game").Post(site.Scores, retry).Body)
		batch := holding("game").Post(site.Scores+"/batch", `{"scores":[{"user_id":"u5","score":0,"event_id":"b"}]}`).Results()
		assert.Equal(t, "0 u5 10, seq 0", fmt.Sprint(shown(batch[0]), ", seq ", batch[0].Seq))
		guess := func(body string) string {
			return holding("game").Post(site.Scores, body).Problem(http.StatusConflict).Detail
		}
		assert.Equal(t, guess(`{"user_id":"u2","score":1,"task":"x","event_id":"u2"}`),
			guess(`{"user_id":"u2","score":100,"task":"y","event_id":"u2"}`), "a refusal does not say which guess was right")

		s.Patch(site.Contest, `{"private":true,"freeze_at":null}`).Expect(http.StatusOK)
		assert.JSONEq(t, `{"duplicate":false,"entry":null}`,
			holding("game").Post(site.Scores+"?rank=true", site.ScoreJSON("u2", 0)).Body)
		assert.Equal(t, "1 u2 140", shown(probe("host", "u2", "")))
	})
}

func TestTheGameAPIKeepsAFreezeFromAScoreKey(t *testing.T) {
	t.Parallel()
	s, holding := withScopedKeys(t, "score:default:game")
	s.Put("/contests/default", `{"periods":["monthly"],"freeze_at":"2025-01-01T00:00:00Z"}`).Expect(http.StatusCreated)
	result := holding("game").Post("/v1/scores?rank=true", `{"user_id":"A","points":5}`).Result()
	require.Equal(t, "no entry", shown(result))
}

func TestAScoreKeyCannotFindAFrozenTotalByAnOverflow(t *testing.T) {
	t.Parallel()
	s, holding := withScopedKeys(t, "score:c:game")
	s.Create(`{"freeze_at":"2025-01-01T00:00:00Z"}`)
	s.Score("A", 4321)
	const most = 999_999_999_999_999
	probe := func(guess int) string {
		batch := site.BatchJSON([]string{site.ScoreJSON("A", most-guess), site.ScoreJSON("A", most)})
		return holding("game").Post(site.Scores+"/batch", batch).Expect(http.StatusBadRequest).Body
	}
	require.Equal(t, probe(4320), probe(4321))
}
