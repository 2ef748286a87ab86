package controller_test

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/testenv"
)

func connect(t *testing.T, server *testenv.Redis) *redis.Client {
	r := redis.NewClient(&redis.Options{Addr: server.Addr()})
	t.Cleanup(func() { require.NoError(t, r.Close()) })
	return r
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(poll) {
		require.True(t, time.Now().Before(deadline), "waiting for %s", what)
	}
}

func (s *site) awaitHit(path string) {
	s.t.Helper()
	await(s.t, "a hit on "+path, func() bool { return s.Get(path).Header.Get("X-Cache") == "hit" })
}

func TestContestsSpreadOverARedisCluster(t *testing.T) {
	const masters, slots = 3, 16384
	var nodes []*redis.Client
	for i := range masters {
		nodes = append(nodes, connect(t, testenv.StartClusterNode(t)))
		require.NoError(t, nodes[i].ClusterAddSlotsRange(t.Context(), i*slots/masters, (i+1)*slots/masters-1).Err())
		host, port, _ := net.SplitHostPort(nodes[i].Options().Addr)
		bus := nodes[i].ConfigGet(t.Context(), "cluster-port").Val()["cluster-port"]
		require.NoError(t, nodes[0].Do(t.Context(), "CLUSTER", "MEET", host, port, bus).Err())
	}
	for _, node := range nodes {
		await(t, "the cluster", func() bool { return strings.Contains(node.ClusterInfo(t.Context()).Val(), "cluster_state:ok") })
	}

	url := "redis+cluster://" + nodes[0].Options().Addr + "?addr=" + nodes[1].Options().Addr
	s := newSite(t, testenv.SharedMySQL(t).NewDatabase(t), url, 2)
	for i := range 6 {
		path := fmt.Sprint("/contests/c", i)
		s.Put(path, `{}`).Expect(http.StatusCreated)
		s.Post(path+"/scores", scoreJSON("A", 1)).Result()
		s.awaitHit(path + "/leaderboard")
		s.instance(1).Post(path+"/scores", scoreJSON("B", 2)).Result()
		require.Equal(t, "1 B 2, 2 A 1", s.read(path+"/leaderboard").Entries.String())
	}
	for _, node := range nodes {
		require.Positive(t, node.DBSize(t.Context()).Val())
	}
	s.Delete("/users/B?erase=true").Expect(http.StatusNoContent) // which scans every master
	require.Equal(t, "1 A 1", s.read("/contests/c0/leaderboard").Entries.String())
}

func TestTheCacheFollowsASentinelFailover(t *testing.T) {
	master := testenv.StartRedis(t, "--repl-diskless-sync-delay", "0")
	host, port, _ := net.SplitHostPort(master.Addr())
	replica := connect(t, testenv.StartRedis(t, "--replicaof", host, port))
	await(t, "the replica", func() bool {
		return strings.Contains(replica.Info(t.Context(), "replication").Val(), "master_link_status:up")
	})
	sentinel := testenv.StartSentinel(t, "main", master)
	watcher := connect(t, sentinel)
	await(t, "Sentinel", func() bool { return strings.Contains(watcher.Info(t.Context(), "sentinel").Val(), "slaves=1") })

	s := newSite(t, testenv.SharedMySQL(t).NewDatabase(t), "redis+sentinel://"+sentinel.Addr()+"?master_name=main", 1)
	s.create(`{}`)
	s.score("A", 1)
	s.awaitHit(board)

	master.Stop(t)
	s.score("B", 2) // which the replica never hears of
	require.Equal(t, "1 B 2, 2 A 1", s.Get(board+"?fresh=true").Board().Entries.String())
	s.awaitHit(board + "?fresh=true")
	require.EqualValues(t, 2, replica.ZCard(t.Context(), zsetKey).Val())
	s.expectBoard("1 B 2, 2 A 1")
}
