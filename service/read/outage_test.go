package read_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestReadsAndWritesGoOnWithoutRedis(t *testing.T) {
	for name, fault := range map[string]struct {
		begin, end func(*testkit.Redis, testing.TB)
	}{
		"stopped": {(*testkit.Redis).Stop, (*testkit.Redis).Start},
		"hanging": {(*testkit.Redis).Pause, (*testkit.Redis).Resume},
	} {
		t.Run(name, func(t *testing.T) {
			redis := testkit.StartRedis(t)
			s := site.New(t, site.NewDatabase(t), site.RedisOn(t, redis), 1)
			s.Create(`{}`)
			s.Score("A", 1)
			s.ExpectTop("1 A 1", "miss")

			fault.begin(redis, t)
			s.Score("B", 2)
			for range 5 {
				s.ExpectTop("1 B 2, 2 A 1", "bypass")
			}
			s.Get("/readyz").Expect(http.StatusOK)

			fault.end(redis, t)
			s.AwaitHit(site.Board)
			s.ExpectBoard("1 B 2, 2 A 1")
		})
	}
}

func TestWithoutMySQLTheAnswerIs503UntilItReturns(t *testing.T) {
	mysql := testkit.StartMySQL(t)
	s := site.New(t, mysql.NewDatabase(t), site.NewRedis(t), 1)
	s.Create(`{}`)
	s.Score("A", 1)
	s.ExpectTop("1 A 1", "miss")

	mysql.Stop(t)
	s.AgeCache()
	retry := `{"user_id":"B","score":2,"event_id":"b"}`
	for _, call := range [][3]string{
		{"GET", site.Board}, {"GET", "/readyz"}, {"GET", "/contests"}, {"POST", site.Scores, retry}, {"PUT", "/users/A", "{}"},
	} {
		reply := s.Do(call[0], call[1], call[2])
		require.Equal(t, "database_unavailable", reply.Problem(http.StatusServiceUnavailable).Code)
		require.NotEmpty(t, reply.Header.Get("Retry-After"))
		require.NotContains(t, reply.Body, mysql.Addr())
	}
	s.Get("/healthz").Expect(http.StatusOK)

	mysql.Start(t)
	s.Post(site.Scores, retry).Result()
	s.ExpectBoard("1 B 2, 2 A 1")
}
