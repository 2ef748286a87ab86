package controller_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestRepliesHaveThePublishedShape(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{"decimals":3}`)
		require.JSONEq(t, `{"contest_id":"c","total":0,"entries":[]}`, s.Get(site.Board).Body)
		s.Post("/users/batch", `{"users":[{"user_id":42,"nickname":"old"},{"user_id":"42","nickname":"Zoë \"Z\"","avatar_url":"https://example.com/z.png"}]}`).
			Expect(http.StatusNoContent)
		require.JSONEq(t,
			`{"seq":`+fmt.Sprint(s.FirstSeq("42"))+`,"duplicate":false,"entry":{"user_id":"42","score":0.1,"penalty":3,"achieved_at":"2025-08-17T07:30:00.123456Z"}}`,
			s.Post(site.Scores, `{"user_id":42,"score":"0.10000","penalty":3,"at":"2025-08-17T09:30:00.123456789+02:00"}`).Body)
		s.Post(site.Scores, `{"user_id":"42","score":2e-1,"at":"2025-08-18T00:00:00Z"}`).Result()
		require.JSONEq(t, `{"contest_id":"c","total":1,"entries":[{"rank":1,"user_id":"42","score":0.3,"penalty":3,
			"achieved_at":"2025-08-18T00:00:00Z","nickname":"Zoë \"Z\"","avatar_url":"https://example.com/z.png"}]}`, s.Get(site.Board).Body)
	})
}

func TestTheRankReply(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{}`)
	s.Ladder(2)
	require.Equal(t, 1, s.Post(site.Scores+"?rank=true", `{"user_id":"A","score":7,"at":"2025-01-01T00:00:00Z"}`).Result().Entry.Rank)
	require.JSONEq(t, `{"contest_id":"c","total":3,"top_percent":33.34,
		"entry":{"rank":1,"user_id":"A","score":7,"penalty":0,"achieved_at":"2025-01-01T00:00:00Z"}}`, s.Get(site.Board+"/A").Body)
	require.EqualValues(t, "100", s.Read(site.Board+"/u2").TopPercent)

	friends := site.Board + "?user_id=u2&user_id=A&limit=1"
	last := s.Read(friends + "&cursor=" + s.Read(friends).NextCursor)
	require.Equal(t, testkit.Board{ContestID: "c", Total: 3, Entries: last.Entries}, last)
	require.Equal(t, "3 u2 1", last.Entries.String())
}

func TestTheGameAPI(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.SetClock(time.Date(2025, 6, 15, 12, 0, 0, 0, time.UTC))
		require.JSONEq(t, `{"contest_id":"default","period":"2025-06","period_starts_at":"2025-06-01T00:00:00Z",
			"period_ends_at":"2025-07-01T00:00:00Z","total":0,"entries":[]}`, s.Public().Get("/v1/scores").Body)
		s.Delete("/contests/default").Expect(http.StatusNoContent)
		may := `{"user_id":"u1","points":100,"at":"2025-05-01T00:00:00Z","event_id":"may"}`
		s.Post("/v1/scores", may).Result()
		for i := 1; i <= 12; i++ {
			result := s.Post("/v1/scores?rank=true", fmt.Sprintf(`{"user_id":"u%d","points":%[1]d}`, i)).Result()
			require.Equal(t, fmt.Sprint(i, " 1"), fmt.Sprint(result.Entry.Score, " ", result.Entry.Rank))
		}
		require.EqualValues(t, "100", s.Post("/v1/scores", may).Result().Entry.Score)
		require.Len(t, s.Read("/v1/scores").Entries, 10)
		require.Equal(t, "1 u1 101", s.Read("/v1/scores?period=all&limit=1").Entries.String())
		rank := s.Public().Get("/v1/scores/u6").Board()
		require.Equal(t, []int{7, 9}, []int{rank.Entry.Rank, len(rank.Neighbors)})
		require.Contains(t, s.Post("/v1/scores", `{"user_id":"u1"}`).Problem(400).Detail, "points is required")
		require.Contains(t, s.Post("/v1/scores", `{"user_id":"u1","points":1.5}`).Problem(400).Detail, "points 1.5")
		s.Delete("/users/u1?erase=true").Expect(http.StatusNoContent)
		require.JSONEq(t, `{"seq":1,"duplicate":true,"period":"2025-06","entry":null}`, s.Post("/v1/scores", may).Body)
	})
}

func TestMetricsHaveNoLabelThatAClientChose(t *testing.T) {
	s := site.Cached(t)
	s.Create(`{}`)
	s.Instance(1).Post(site.Scores, site.ScoreJSON("A", 0)).Result() // With partitions, the first score takes several tries.
	s.Get(site.Board)
	s.Ladder(3)
	s.Get(site.Board + "/u2")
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

func TestIDsAreComparedByteForByte(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{}`)
		ids := []string{"Bob", "bob", "bób", "bob ", "a/b+c%", "김민수", "007", "7", `'"\;--?`, "batch"}
		for i, id := range ids {
			s.Score(id, 100-i)
			s.Put("/users/"+url.PathEscape(id), fmt.Sprintf(`{"nickname":"n%d"}`, i)).Expect(http.StatusNoContent)
		}
		for i, id := range ids {
			page := s.Read(site.Board)
			require.Equal(t, len(ids)-i, page.Total)
			require.Equal(t, id, page.Entries[0].UserID)
			require.Equal(t, page.Entries[0], s.Read(site.Board+"/"+url.PathEscape(id)).Entry)
			require.Equal(t, page.Entries[:1], s.Read(site.Board+"?user_id="+url.QueryEscape(id)).Entries)
			require.Equal(t, fmt.Sprint("n", i), page.Entries[0].Nickname)
			s.Delete(site.Board + "/" + url.PathEscape(id)).Expect(http.StatusNoContent)
		}
		s.ExpectBoard("")
	})
}
