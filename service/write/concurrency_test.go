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

// Invalid requests are mixed in, so that they share batches with valid ones.
func TestConcurrentWritersLoseNothingAndLeaveNoGaps(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{}`)
		const writers, each = 16, 20
		replies := make([][]testkit.Reply, writers)
		var wg sync.WaitGroup
		for w := range writers {
			wg.Go(func() {
				for range each {
					bad, err := s.Instance(w).Try("POST", site.Scores+"/batch", site.BatchJSON([]string{site.ScoreJSON("A", 1000), `{"user_id":"A","score":0.5}`}))
					assert.NoError(t, err)
					assert.Equal(t, http.StatusBadRequest, bad.Status)
					good, err := s.Instance(w).Try("POST", site.Scores, site.ScoreJSON("A", 1))
					assert.NoError(t, err)
					replies[w] = append(replies[w], good)
				}
			})
		}
		wg.Wait()
		seen := map[int64]bool{}
		for _, own := range replies {
			for _, reply := range own {
				r := reply.Result()
				require.EqualValues(t, fmt.Sprint(r.Seq%1e12), r.Entry.Score)
				seen[r.Seq] = true
			}
		}
		require.Len(t, seen, writers*each)
		s.ExpectBoard(fmt.Sprint("1 A ", writers*each))
	})
}

func TestARequestThatWouldReplayTooMuchFailsAlone(t *testing.T) {
	s := site.Cached(t)
	s.Instance(0).DB.MaxReplay = 3
	s.Create(`{}`)
	s.LadderInOneLog(4)
	late := func(users ...string) string {
		for i, user := range users {
			users[i] = fmt.Sprintf(`{"user_id":%q,"score":1,"at":"2020-01-01T00:00:00Z"}`, user)
		}
		return s.InOneLog(site.BatchJSON(users))
	}
	var wg sync.WaitGroup
	for i := range 40 {
		wg.Go(func() {
			body, want := late(fmt.Sprint("u", 1+i%4)), http.StatusOK
			if i%5 == 0 {
				body, want = late("u1", "u2", "u3", "u4"), http.StatusRequestEntityTooLarge
			}
			reply, err := s.Try("POST", site.Scores+"/batch", body)
			assert.NoError(t, err)
			assert.Equal(t, want, reply.Status, reply.Body)
		})
	}
	wg.Wait()
	s.ExpectBoard(s.InOneLog("1 u1 12, 2 u2 11, 3 u3 10, 4 u4 9"))
}
