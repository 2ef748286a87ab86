package controller_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/testenv/client"
)

func TestRepliesHaveThePublishedShape(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{"decimals":3}`)
		require.JSONEq(t, `{"contest_id":"c","total":0,"entries":[]}`, s.Get(board).Body)
		s.Post("/users/batch", `{"users":[{"user_id":42,"nickname":"old"},{"user_id":"42","nickname":"Zoë \"Z\"","avatar_url":"https://example.com/z.png"}]}`).
			Expect(http.StatusNoContent)
		require.JSONEq(t,
			`{"seq":1,"duplicate":false,"entry":{"user_id":"42","score":0.1,"penalty":3,"achieved_at":"2025-08-17T07:30:00.123456Z"}}`,
			s.Post(scores, `{"user_id":42,"score":"0.10000","penalty":3,"at":"2025-08-17T09:30:00.123456789+02:00"}`).Body)
		s.Post(scores, `{"user_id":"42","score":2e-1,"at":"2025-08-18T00:00:00Z"}`).Result()
		require.JSONEq(t, `{"contest_id":"c","total":1,"entries":[{"rank":1,"user_id":"42","score":0.3,"penalty":3,
			"achieved_at":"2025-08-18T00:00:00Z","nickname":"Zoë \"Z\"","avatar_url":"https://example.com/z.png"}]}`, s.Get(board).Body)
	})
}

func TestContestLifecycle(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		type settings struct {
			ContestID string `json:"contest_id"`
			Title     string
			Order     string
		}
		s.create(`{"title":"Spring","order":"asc"}`)
		s.Put(contest, `{}`).Expect(http.StatusOK)
		s.Put(contest, s.Get(contest).Body).Expect(http.StatusOK)
		s.Put(contest, `{"title":null}`).Problem(http.StatusConflict)
		s.Patch(contest, `{"order":null}`).Expect(http.StatusOK)
		require.Equal(t, settings{"c", "Spring", "desc"}, client.Decode[settings](s.instance(1).Public().Get(contest)))

		for _, id := range []string{"C", "a.1", "b"} {
			s.Put("/contests/"+id, `{}`).Expect(http.StatusCreated)
		}
		s.Delete("/contests/b").Expect(http.StatusNoContent)
		type list struct {
			Contests   []settings
			NextCursor string `json:"next_cursor"`
		}
		first := client.Decode[list](s.Public().Get("/contests?limit=2"))
		require.Equal(t, []settings{{"C", "", "desc"}, {"a.1", "", "desc"}}, first.Contests)
		require.Equal(t, list{Contests: []settings{{"c", "Spring", "desc"}}}, client.Decode[list](s.Get("/contests?limit=2&cursor="+first.NextCursor)))
	})
}

func TestARetryReturnsTheFirstSeqAndTheCurrentEntry(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{"decimals":1}`)
		s.With("Idempotency-Key", "k").Post(scores, `{"user_id":"A","score":1.5}`).Result()
		s.score("A", 2)
		retry := `{"user_id":"A","score":"1.50","event_id":"k"}`
		again := s.instance(1).Post(scores, retry).Result()
		require.Equal(t, client.Result{Seq: 1, Duplicate: true, Entry: again.Entry}, again)
		require.EqualValues(t, "3.5", again.Entry.Score)

		fresh := `{"user_id":"A","score":1,"event_id":"K"}`
		results := s.Post(scores+"/batch", batchJSON([]string{fresh, retry, fresh})).Results()
		require.Equal(t, "3 false, 1 true, 3 true", fmt.Sprintf("%d %t, %d %t, %d %t",
			results[0].Seq, results[0].Duplicate, results[1].Seq, results[1].Duplicate, results[2].Seq, results[2].Duplicate))

		s.Delete(board + "/A").Expect(http.StatusNoContent)
		require.Equal(t, client.Result{Seq: 1, Duplicate: true}, s.Post(scores, retry).Result())
		s.expectBoard("")
	})
}

func TestTheDefaultTimeNeverRunsBackwards(t *testing.T) {
	s := sqliteSite(t)
	s.create(`{}`)
	noon := time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC)
	s.setClock(noon)
	s.Post(scores, `{"user_id":"ahead","score":1,"at":"2025-01-01T12:04:00Z"}`).Result()
	first := s.score("A", 1).Entry.AchievedAt
	s.setClock(noon.Add(-time.Hour))
	require.Equal(t, first, s.score("B", 1).Entry.AchievedAt)
	s.expectBoard("1 A 1, 2 B 1, 3 ahead 1")
}

// Bad requests share transactions with good ones here.
func TestConcurrentWritersLoseNothingAndLeaveNoGaps(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{}`)
		const writers, each = 16, 20
		replies := make([][]client.Reply, writers)
		var wg sync.WaitGroup
		for w := range writers {
			wg.Go(func() {
				for range each {
					bad, err := s.instance(w).Try("POST", scores+"/batch", batchJSON([]string{scoreJSON("A", 1000), `{"user_id":"A","score":0.5}`}))
					assert.NoError(t, err)
					assert.Equal(t, http.StatusBadRequest, bad.Status)
					good, err := s.instance(w).Try("POST", scores, scoreJSON("A", 1))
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
				require.EqualValues(t, fmt.Sprint(r.Seq), r.Entry.Score)
				seen[r.Seq] = true
			}
		}
		require.Len(t, seen, writers*each)
		s.expectBoard(fmt.Sprint("1 A ", writers*each))
	})
}

func TestAProfileReachesTheCachedBoardOfAnotherInstance(t *testing.T) {
	s := cachedSite(t)
	s.create(`{}`)
	s.score("A", 1)
	waitFor := func(nickname string) {
		await(t, "the nickname "+nickname, func() bool { return s.instance(1).Get(board).Board().Entries[0].Nickname == nickname })
	}
	waitFor("")
	s.Put("/users/A", `{"nickname":"Ann"}`).Expect(http.StatusNoContent)
	require.JSONEq(t, `{"user_id":"A","nickname":"Ann"}`, s.instance(1).Public().Get("/users/A").Body)
	waitFor("Ann")
	s.Delete("/users/A").Expect(http.StatusNoContent)
	waitFor("")
}

func TestMetricsHaveNoLabelThatAClientChose(t *testing.T) {
	s := cachedSite(t)
	s.create(`{}`)
	s.ladder(3)
	s.Get(board)
	s.Get(board + "/u2")
	s.Get("/contests/chosen/leaderboard/chosen")
	s.Do("CHOSEN", "/chosen", "")
	text := s.Public().Get("/metrics").Expect(http.StatusOK).Body
	require.NotContains(t, strings.ToLower(text), "chosen")
	for _, line := range []string{
		`leaderboard_request_duration_seconds_count{method="GET",route="/contests/:id/leaderboard/:user_id",status="404"} 1`,
		`leaderboard_cache_reads_total{result="hit"} 1`, `leaderboard_cache_reads_total{result="miss"} 1`,
		`leaderboard_write_batch_events_sum 3`, `leaderboard_write_queue_events 0`, `leaderboard_redis_breaker_state 0`,
		`go_sql_in_use_connections{db_name="writes"} 0`,
	} {
		require.Contains(t, text, line+"\n")
	}
}
