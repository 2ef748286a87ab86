package controller_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
	"github.com/leaderboard-dev/leaderboard/testenv"
)

func TestReadsAndWritesGoOnWithoutRedis(t *testing.T) {
	for name, fault := range map[string]struct {
		begin, end func(*testenv.Redis, testing.TB)
	}{
		"stopped": {(*testenv.Redis).Stop, (*testenv.Redis).Start},
		"hanging": {(*testenv.Redis).Pause, (*testenv.Redis).Resume},
	} {
		t.Run(name, func(t *testing.T) {
			redis := testenv.StartRedis(t)
			s := newSite(t, newDatabase(t), plainRedis(t, redis), 1)
			s.create(`{}`)
			s.score("A", 1)
			s.expectTop("1 A 1", "miss")

			fault.begin(redis, t)
			s.score("B", 2)
			for range 5 {
				s.expectTop("1 B 2, 2 A 1", "bypass")
			}
			s.Get("/readyz").Expect(http.StatusOK)

			fault.end(redis, t)
			s.awaitHit(board)
			s.expectBoard("1 B 2, 2 A 1")
		})
	}
}

func TestWithoutMySQLTheAnswerIs503UntilItReturns(t *testing.T) {
	mysql := testenv.StartMySQL(t)
	s := newSite(t, mysql.NewDatabase(t), newRedis(t), 1)
	s.create(`{}`)
	s.score("A", 1)
	s.expectTop("1 A 1", "miss")

	mysql.Stop(t)
	s.ageCache()
	retry := `{"user_id":"B","score":2,"event_id":"b"}`
	for _, call := range [][3]string{
		{"GET", board}, {"GET", "/readyz"}, {"GET", "/contests"}, {"POST", scores, retry}, {"PUT", "/users/A", "{}"},
	} {
		reply := s.Do(call[0], call[1], call[2])
		require.Equal(t, "database_unavailable", reply.Problem(http.StatusServiceUnavailable).Code)
		require.NotEmpty(t, reply.Header.Get("Retry-After"))
		require.NotContains(t, reply.Body, mysql.Addr())
	}
	s.Get("/healthz").Expect(http.StatusOK)

	mysql.Start(t)
	s.Post(scores, retry).Result()
	s.expectBoard("1 B 2, 2 A 1")
}

func TestACrowdOnAColdBoardMakesFewQueries(t *testing.T) {
	const readers = 1000
	needsMySQL(t)
	s := cachedSite(t)
	s.create(`{}`)
	s.ladder(3)
	made := s.costOf(func() {
		var crowd sync.WaitGroup
		for range readers {
			crowd.Go(func() {
				page, err := s.instance(0).service.Read(t.Context(), service.BoardQuery{ContestID: "c"}, ranking.Window{Limit: 50})
				if assert.NoError(t, err) {
					assert.Len(t, page.Rows, 3)
				}
			})
		}
		crowd.Wait()
	}).boardQueries
	t.Log(made, "queries")
	require.True(t, 1 <= made && made <= readers/50, "%d queries", made)
}

// crowdSize is more than the read pool holds.
const crowdSize = 30

// expectSpareConnections locks a table, so that a crowd's reads of it pile up
// until they fail, and wants the read pool never to have run out.
func (s *site) expectSpareConnections(t *testing.T, table string, read func(reader int) error) {
	t.Helper()
	locker, err := s.sql().Conn(t.Context())
	require.NoError(t, err)
	defer locker.Close()
	_, err = locker.ExecContext(t.Context(), "LOCK TABLES "+table+" WRITE")
	require.NoError(t, err)

	var crowd sync.WaitGroup
	for i := range crowdSize {
		crowd.Go(func() {
			err := read(i)
			assert.Equal(t, ranking.Unavailable, ranking.KindOf(err), "%v", err)
		})
	}
	crowd.Wait()
	_, err = locker.ExecContext(t.Context(), "UNLOCK TABLES")
	require.NoError(t, err)
	require.Zero(t, s.instance(0).db.Pools().Reads.Stats().WaitCount, "reads that found the pool empty")
}

func TestSlowProfilesLeaveConnectionsForOtherContests(t *testing.T) {
	needsMySQL(t)
	for name, query := range map[string]service.BoardQuery{
		"from the cached top": {ContestID: "c"},
		"from sheets":         {ContestID: "c", Tasks: true}, // with which no two readers share one
	} {
		t.Run(name, func(t *testing.T) {
			s := cachedSite(t)
			s.create(`{}`)
			s.ladder(crowdSize)
			s.expectSpareConnections(t, "users", func(reader int) error {
				_, err := s.instance(0).service.Read(t.Context(), query, ranking.Around{UserID: fmt.Sprint("u", reader+1)})
				return err
			})
		})
	}
}

func TestACrowdOnAContestsSettingsLeavesConnectionsForOthers(t *testing.T) {
	needsMySQL(t)
	s := cachedSite(t)
	s.create(`{}`)
	s.expectSpareConnections(t, "contests", func(int) error {
		_, err := s.instance(0).service.Contest(t.Context(), "c")
		return err
	})
}
