package write_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestARetryReturnsTheFirstSeqAndTheCurrentEntry(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{"decimals":1}`)
		s.With("Idempotency-Key", "k").Post(site.Scores, `{"user_id":"A","score":1.5}`).Result()
		s.Score("A", 2)
		retry := `{"user_id":"A","score":"1.50","event_id":"k"}`
		again := s.Instance(1).Post(site.Scores, retry).Result()
		require.Equal(t, testkit.Result{Seq: again.Seq/1e12*1e12 + 1, Duplicate: true, Entry: again.Entry}, again)
		require.EqualValues(t, "3.5", again.Entry.Score)

		fresh := `{"user_id":"A","score":1,"event_id":"K"}`
		results := s.Post(site.Scores+"/batch", site.BatchJSON([]string{fresh, retry, fresh})).Results()
		require.Equal(t, "3 false, 1 true, 3 true", fmt.Sprintf("%d %t, %d %t, %d %t",
			results[0].Seq%1e12, results[0].Duplicate, results[1].Seq%1e12, results[1].Duplicate, results[2].Seq%1e12, results[2].Duplicate))

		s.Delete(site.Board + "/A").Expect(http.StatusNoContent)
		require.Equal(t, testkit.Result{Seq: again.Seq, Duplicate: true}, s.Post(site.Scores, retry).Result())
		s.ExpectBoard("")
	})
}

func TestParallelRetriesCountOnce(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{}`)
		replies := make([]testkit.Reply, 20)
		var wg sync.WaitGroup
		for i := range replies {
			wg.Go(func() {
				var err error
				replies[i], err = s.Instance(i).Try("POST", site.Scores, `{"user_id":"A","score":10,"event_id":"once"}`)
				assert.NoError(t, err)
			})
		}
		wg.Wait()
		firsts := 0
		for _, r := range replies {
			require.EqualValues(t, 1, r.Result().Seq%1e12)
			if !r.Result().Duplicate {
				firsts++
			}
		}
		require.Equal(t, 1, firsts)
		s.ExpectBoard("1 A 10")
	})
}

// A contest's first retry meets a write that has not searched for its id.
func TestAFirstRetryIsADuplicateEvenIfANewScoreWouldBeRefused(t *testing.T) {
	for name, settings := range map[string]string{"open": `{}`, "ended": `{"ends_at": "2020-01-01T00:00:00Z"}`} {
		t.Run(name, func(t *testing.T) {
			site.Everywhere(t, func(t *testing.T, s *site.Site) {
				const score = `{"user_id": "A", "score": 5, "event_id": "once"}`
				s.Create(`{}`)
				s.Do(http.MethodPost, "/contests/c/scores", score).Expect(http.StatusOK)
				s.Do(http.MethodPatch, "/contests/c", settings).Expect(http.StatusOK)
				require.Contains(t, s.Do(http.MethodPost, "/contests/c/scores", score).Expect(http.StatusOK).Body, `"duplicate":true`)
				s.ExpectBoard("1 A 5")
			})
		})
	}
}
