package read_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
	"github.com/leaderboard-dev/leaderboard/service/read"
)

func TestConcurrentMissesAreCoalescedIntoFewQueries(t *testing.T) {
	const readers = 1000
	site.SkipOnVitess(t)
	s := site.Cached(t)
	s.Create(`{}`)
	s.Ladder(3)
	made := s.CostOf(func() {
		var crowd sync.WaitGroup
		for range readers {
			crowd.Go(func() {
				page, err := s.Instance(0).Service.Reader.Read(t.Context(), read.Query{ContestID: "c"}, ranking.Window{Limit: 50})
				if assert.NoError(t, err) {
					assert.Len(t, page.Rows, 3)
				}
			})
		}
		crowd.Wait()
	}).BoardQueries
	t.Log(made, "queries")
	require.True(t, 1 <= made && made <= readers/50, "%d queries", made)
}

// The crowd's reads hang on a locked table, and so hold every connection that they can get.
func TestCrowdsOnManyContestsLeaveRoomForACachedTopAndForProbes(t *testing.T) {
	site.SkipOnVitess(t)
	s := site.Cached(t)
	s.Create(`{}`)
	s.Ladder(3)
	s.AwaitHit(site.Board)
	const crowded = 10
	s.CreateMany("crowded", crowded, `{}`)
	in := s.Instance(0)

	locker, err := s.SQL().Conn(t.Context())
	require.NoError(t, err)
	defer locker.Close()
	_, err = locker.ExecContext(t.Context(), "LOCK TABLES boards WRITE")
	require.NoError(t, err)
	var crowd sync.WaitGroup
	for i := range 4 * crowded {
		crowd.Go(func() {
			q := read.Query{ContestID: fmt.Sprint("crowded", i%crowded), Tasks: true}
			_, _ = in.Service.Reader.Read(t.Context(), q, ranking.Around{UserID: fmt.Sprint("u", i)})
		})
	}
	site.Await(t, "the crowd", func() bool { return in.DB.Pools().Reads.Stats().InUse >= 8 })

	s.Get("/readyz").Expect(http.StatusOK)
	s.Put("/users/u1", `{"nickname":"Ann"}`).Expect(http.StatusNoContent)
	require.Equal(t, "Ann", s.Get(site.Board + "?fresh=true&limit=2").Board().Entries[0].Nickname)
	require.Zero(t, in.DB.Pools().Reads.Stats().WaitCount, "reads that found the pool empty")

	_, err = locker.ExecContext(t.Context(), "UNLOCK TABLES")
	require.NoError(t, err)
	crowd.Wait()
}

// crowdSize is more readers than the read pool has connections.
const crowdSize = 30

// expectSpareConnections locks a table, so that a crowd's reads of it pile up
// until they fail. It checks that the read pool never ran out.
func expectSpareConnections(s *site.Site, t *testing.T, table string, read func(reader int) error) {
	t.Helper()
	locker, err := s.SQL().Conn(t.Context())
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
	require.Zero(t, s.Instance(0).DB.Pools().Reads.Stats().WaitCount, "reads that found the pool empty")
}

func TestSlowProfilesLeaveConnectionsForOtherContests(t *testing.T) {
	site.SkipOnVitess(t)
	for name, query := range map[string]read.Query{
		"from the cached top": {ContestID: "c"},
		"from sheets":         {ContestID: "c", Tasks: true}, // with which no two readers share one
	} {
		t.Run(name, func(t *testing.T) {
			s := site.WithoutMemory(t, site.NewDatabase(t), site.NewRedis(t), 1) // Memory would hold the profiles.
			s.Create(`{}`)
			s.Ladder(crowdSize)
			expectSpareConnections(s, t, "users", func(reader int) error {
				_, err := s.Instance(0).Service.Reader.Read(t.Context(), query, ranking.Around{UserID: fmt.Sprint("u", reader+1)})
				return err
			})
		})
	}
}

func TestACrowdOnAContestsSettingsLeavesConnectionsForOthers(t *testing.T) {
	site.SkipOnVitess(t)
	s := site.Cached(t)
	s.Create(`{}`)
	expectSpareConnections(s, t, "contests", func(int) error {
		_, err := s.Instance(0).Service.Store.Partition(t.Context(), "c")
		return err
	})
}

func TestACrowdOnProfilesOrTheListLeavesConnectionsForOthers(t *testing.T) {
	site.SkipOnVitess(t)
	for table, read := range map[string]func(*service.Service) error{
		"users": func(svc *service.Service) error {
			_, err := svc.Profiles.User(t.Context(), "A")
			return err
		},
		"contests": func(svc *service.Service) error {
			_, _, err := svc.Contests.Search(t.Context(), "", nil, "", 10)
			return err
		},
	} {
		t.Run(table, func(t *testing.T) {
			t.Parallel()
			s := site.Cached(t)
			expectSpareConnections(s, t, table, func(int) error { return read(s.Instance(0).Service) })
		})
	}
}
