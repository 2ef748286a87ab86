package read_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestARankFromTheDatabaseSeldomAsksRedis(t *testing.T) {
	server := testkit.StartRedis(t)
	s := site.WithoutMemory(t, site.NewDatabase(t), site.RedisOn(t, server), 1)
	s.Create(`{"cache_size":5}`)
	s.Ladder(300)
	below := 6
	if s.Partitions > 1 {
		below = 271 // Each partition has a top of its own.
	}
	client := redis.NewClient(&redis.Options{Addr: server.Addr()})
	defer client.Close()
	headReads := func() string {
		return client.InfoMap(t.Context(), "commandstats").Item("Commandstats", "cmdstat_hmget")
	}
	asksRedis := func(user int) bool {
		before := headReads()
		require.Equal(t, user, s.Get(fmt.Sprint(site.Board, "/u", user)).Board().Entry.Rank)
		return headReads() != before
	}

	var asked []bool
	for user := below; user < below+30; user++ {
		asked = append(asked, asksRedis(user))
	}
	require.True(t, asked[0], "the first rank reads the top")
	require.Greater(t, len(slices.DeleteFunc(asked, func(did bool) bool { return did })), 15, "ranks that did not ask")
	require.True(t, asksRedis(5), "a rank within the top checks its version")
}

func TestARankFollowsAUserIntoTheTopAndOutOfIt(t *testing.T) {
	s := site.Cached(t)
	s.Create(`{"operator":"set"}`)
	s.Ladder(60)
	rankOn := func(instance int) int { return s.Instance(instance).Get(site.Board + "/u60").Board().Entry.Rank }
	for range 3 {
		require.Equal(t, 60, rankOn(1))
		s.Instance(0).Post(site.Scores, site.ScoreJSON("u60", 1000)).Expect(http.StatusOK)
		require.Equal(t, 1, rankOn(1))
		s.Instance(1).Get(site.Board).Expect(http.StatusOK)
		require.Equal(t, "hit", s.Instance(1).Get(site.Board+"/u60").Header.Get("X-Cache"))
		s.Instance(0).Post(site.Scores, site.ScoreJSON("u60", 0)).Expect(http.StatusOK)
	}
}

func TestARankFindsADeepCacheThatWasSetMeanwhile(t *testing.T) {
	s := site.Deep(t)
	s.Create(`{"cache_size":2}`)
	s.Ladder(20)
	s.Get(site.Board + "/u20").Expect(http.StatusOK)
	s.Do(http.MethodPatch, "/contests/c", `{"cache_size":"all"}`).Expect(http.StatusOK)
	site.Await(t, "a rank from the deep cache", func() bool {
		s.Get(site.Board + "?limit=1").Expect(http.StatusOK) // This keeps a top in the process.
		return s.Get(site.Board+"/u20").Header.Get("X-Cache") == "hit"
	})
}
