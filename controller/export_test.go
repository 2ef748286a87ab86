package controller_test

import (
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/testenv/client"
)

func TestAnExportKeepsTextAsTextAndScoresAsNumbers(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{}`)
		require.JSONEq(t, `{"standings":[]}`, s.Get(contest+"/export?format=ctftime").Body)
		s.scoreAt("@a", -5, "2025-01-01T00:00:00Z")
		s.scoreAt(`b,"b"`, 1, "2025-01-01T00:00:00Z")
		s.Put("/users/@a", `{"nickname":"=1+1"}`).Expect(http.StatusNoContent)
		require.Equal(t, `rank,user_id,nickname,score,penalty,achieved_at
1,"b,""b""",,1,0,2025-01-01T00:00:00Z
2,'@a,'=1+1,-5,0,2025-01-01T00:00:00Z
`, s.Public().Get(contest+"/export").Body)
		require.JSONEq(t, `{"standings":[{"pos":1,"team":"b,\"b\"","score":1},{"pos":2,"team":"=1+1","score":-5}]}`,
			s.Get(contest+"/export?format=ctftime").Body)
		require.Contains(t, s.Get(contest+"/export?format=xml").Problem(400).Detail, "format")
	})
}

func TestALargeExportNeedsAKeyAndIsTheWholeBoard(t *testing.T) {
	s := cachedSite(t)
	s.instance(0).db.Shape.Entries = 256
	s.create(`{"ties":"shared"}`)
	require.NoError(t, s.instance(0).service.Seed(t.Context(), "c", 10_001, func(int) {}))
	s.Public().Get(contest + "/export").Problem(http.StatusUnauthorized)
	rows, err := csv.NewReader(strings.NewReader(s.Public().Get(contest + "/export?key=" + readKey).Body)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 1+10_001)
	for i, e := range s.wholeBoard(board + "?limit=1000") {
		require.Equal(t, []string{fmt.Sprint(e.Rank), e.UserID, "", e.Score.String(), "0", e.AchievedAt}, rows[i+1])
	}
	require.Len(t, client.Decode[struct{ Standings []struct{} }](s.Get(contest+"/export?format=ctftime")).Standings, 10_001)
}

func TestGzipIsForClientsThatAsk(t *testing.T) {
	s := cachedSite(t)
	s.create(`{}`)
	s.ladder(50)
	for _, path := range []string{board, contest + "/events", contest + "/export"} {
		plain, zipped := s.With("Accept-Encoding", "gzip;q=0, br").Get(path), s.With("Accept-Encoding", "br, gzip; q=0.5").Get(path)
		require.Empty(t, plain.Header.Get("Content-Encoding"))
		require.Equal(t, "gzip", zipped.Header.Get("Content-Encoding"))
		require.Equal(t, "Accept-Encoding", plain.Header.Get("Vary"))
		reader, err := gzip.NewReader(strings.NewReader(zipped.Body))
		require.NoError(t, err)
		text, err := io.ReadAll(reader)
		require.NoError(t, err)
		require.Equal(t, plain.Body, string(text))
	}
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

func TestDivisionsAreListedAsTheReaderSeesThem(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{"periods":["daily"]}`)
		s.Put(contest+"/entrants/A", `{"divisions":["KR","학생"]}`).Expect(http.StatusNoContent)
		s.Put(contest+"/entrants/B", `{"divisions":["late"]}`).Expect(http.StatusNoContent)
		s.score("A", 1)
		s.freezeNow()
		s.score("B", 1)
		require.JSONEq(t, `{"divisions":["KR","학생"]}`, s.Public().Get(contest+"/divisions").Body)
		require.JSONEq(t, `{"divisions":["KR","late","학생"]}`, s.Get(contest+"/divisions?view=live").Body)
	})
}
