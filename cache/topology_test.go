package cache_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestContestsSpreadOverEveryMasterAndShard(t *testing.T) {
	s := site.New(t, site.NewDatabase(t), site.NewCluster(t), 2)
	var profiles []string
	for i := range 8 {
		path, user := fmt.Sprint("/contests/c", i), fmt.Sprint("A", i)
		profiles = append(profiles, fmt.Sprintf(`{"user_id":%q,"nickname":"Ann"}`, user))
		s.Post("/users/batch", `{"users":[`+strings.Join(profiles, ",")+`]}`).Expect(http.StatusNoContent)
		s.Put(path, []string{`{}`, `{"cache_size":"all"}`}[i%2]).Expect(http.StatusCreated)
		s.Post(path+"/scores", site.ScoreJSON(user, 1)).Result()
		s.AwaitHit(path + "/leaderboard")
		s.Instance(1).Post(path+"/scores", site.ScoreJSON("B", 2)).Result()
		entries := s.Read(path + "/leaderboard").Entries
		require.Equal(t, "1 B 2, 2 "+user+" 1", entries.String())
		require.Equal(t, "Ann", entries[1].Nickname)
	}
	for _, master := range s.Redis.Masters {
		require.Positive(t, master.DBSize(t.Context()).Val())
	}
	if site.VitessAddr != "" {
		for _, shard := range site.OpenShards(t, s.DSN) {
			var contests, users int
			require.NoError(t, shard.QueryRow("SELECT (SELECT COUNT(*) FROM contests), (SELECT COUNT(*) FROM users)").Scan(&contests, &users))
			require.True(t, 0 < contests && contests < 8 && 0 < users && users < 8, "%d contests and %d users", contests, users)
			require.NoError(t, shard.Close())
		}
	}
	s.Delete("/users/B?erase=true").Expect(http.StatusNoContent) // which scans every master
	require.Equal(t, "1 A0 1", s.Read("/contests/c0/leaderboard").Entries.String())
}

func TestTheCacheFollowsASentinelFailover(t *testing.T) {
	s := site.New(t, site.NewDatabase(t), site.NewSentinel(t), 1)
	s.Create(`{}`)
	s.Score("A", 1)
	s.AwaitHit(site.Board)

	s.Redis.KillMaster()
	s.Score("B", 2) // which the replica never hears of
	require.Equal(t, "1 B 2, 2 A 1", s.Get(site.Board+"?fresh=true").Board().Entries.String())
	s.AwaitHit(site.Board + "?fresh=true")
	require.EqualValues(t, 2, s.Redis.Masters[0].ZCard(t.Context(), s.ZSetKey()).Val())
	s.ExpectBoard("1 B 2, 2 A 1")
}
