package controller_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
)

// The crowd's reads hang on a locked table, and so hold every connection that they can get.
func TestCrowdsOnManyContestsLeaveRoomForACachedTopAndForProbes(t *testing.T) {
	needsMySQL(t)
	s := cachedSite(t)
	s.create(`{}`)
	s.ladder(3)
	s.awaitHit(board)
	const crowded = 10
	s.createMany("crowded", crowded, `{}`)
	in := s.instance(0)

	locker, err := s.sql().Conn(t.Context())
	require.NoError(t, err)
	defer locker.Close()
	_, err = locker.ExecContext(t.Context(), "LOCK TABLES boards WRITE")
	require.NoError(t, err)
	var crowd sync.WaitGroup
	for i := range 4 * crowded {
		crowd.Go(func() {
			q := service.BoardQuery{ContestID: fmt.Sprint("crowded", i%crowded), Tasks: true}
			_, _ = in.service.Read(t.Context(), q, ranking.Around{UserID: fmt.Sprint("u", i)})
		})
	}
	await(t, "the crowd", func() bool { return in.db.Pools().Reads.Stats().InUse >= 8 })

	s.Get("/readyz").Expect(http.StatusOK)
	s.Put("/users/u1", `{"nickname":"Ann"}`).Expect(http.StatusNoContent)
	require.Equal(t, "Ann", s.Get(board + "?fresh=true&limit=2").Board().Entries[0].Nickname)
	require.Zero(t, in.db.Pools().Reads.Stats().WaitCount, "reads that found the pool empty")

	_, err = locker.ExecContext(t.Context(), "UNLOCK TABLES")
	require.NoError(t, err)
	crowd.Wait()
}

func TestACrowdOnProfilesOrTheListLeavesConnectionsForOthers(t *testing.T) {
	needsMySQL(t)
	for table, read := range map[string]func(*service.Service) error{
		"users": func(svc *service.Service) error {
			_, err := svc.User(t.Context(), "A")
			return err
		},
		"contests": func(svc *service.Service) error {
			_, _, err := svc.PublicContests(t.Context(), "", 10)
			return err
		},
	} {
		t.Run(table, func(t *testing.T) {
			t.Parallel()
			s := cachedSite(t)
			s.expectSpareConnections(t, table, func(int) error { return read(s.instance(0).service) })
		})
	}
}
