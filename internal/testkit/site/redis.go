package site

import (
	"net"
	"os"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

// A Redis is an empty cache: one server, a cluster, or a master under Sentinel.
type Redis struct {
	URL     string
	Client  redis.UniversalClient
	Masters []*redis.Client
	// KillMaster is set under Sentinel. Afterwards Masters holds the replica.
	KillMaster func()
	// Nodes is set for a cluster, in the order of Masters.
	Nodes []*testkit.Redis
}

// NewRedis returns a Redis of the kind that LEADERBOARD_TEST_REDIS names: one
// server by default, or "cluster" or "sentinel" under `make test-matrix`.
func NewRedis(t testing.TB) Redis {
	switch os.Getenv("LEADERBOARD_TEST_REDIS") {
	case "cluster":
		return NewCluster(t)
	case "sentinel":
		return NewSentinel(t)
	}
	return RedisOn(t, testkit.SharedRedis(t))
}

func closing[C redis.UniversalClient](t testing.TB, c C) C {
	t.Cleanup(func() { require.NoError(t, c.Close()) })
	return c
}

func connect(t testing.TB, server *testkit.Redis) *redis.Client {
	return closing(t, redis.NewClient(&redis.Options{Addr: server.Addr()}))
}

// RedisOn takes an unused database of one server.
func RedisOn(t testing.TB, server *testkit.Redis) Redis {
	url := server.NewDatabase(t)
	options, err := redis.ParseURL(url)
	require.NoError(t, err)
	client := closing(t, redis.NewClient(options))
	return Redis{URL: url, Client: client, Masters: []*redis.Client{client}}
}

// NewCluster starts a cluster of three masters.
func NewCluster(t testing.TB) Redis {
	const masters, slots = 3, 16384
	var nodes []*redis.Client
	var processes []*testkit.Redis
	for i := range masters {
		processes = append(processes, testkit.StartClusterNode(t))
		nodes = append(nodes, connect(t, processes[i]))
		require.NoError(t, nodes[i].ConfigSet(t.Context(), "cluster-require-full-coverage", "no").Err())
		require.NoError(t, nodes[i].ClusterAddSlotsRange(t.Context(), i*slots/masters, (i+1)*slots/masters-1).Err())
		host, port, _ := net.SplitHostPort(nodes[i].Options().Addr)
		bus := nodes[i].ConfigGet(t.Context(), "cluster-port").Val()["cluster-port"]
		for _, node := range nodes[:i] {
			require.NoError(t, node.Do(t.Context(), "CLUSTER", "MEET", host, port, bus).Err())
		}
	}
	for _, node := range nodes {
		Await(t, "the cluster", func() bool { return strings.Contains(node.ClusterInfo(t.Context()).Val(), "cluster_state:ok") })
	}
	addrs := []string{nodes[0].Options().Addr, nodes[1].Options().Addr}
	client := closing(t, redis.NewClusterClient(&redis.ClusterOptions{Addrs: addrs}))
	return Redis{URL: "redis+cluster://" + addrs[0] + "?addr=" + addrs[1], Client: client, Masters: nodes, Nodes: processes}
}

// NewSentinel starts a master, its replica and a Sentinel.
func NewSentinel(t testing.TB) Redis {
	master := testkit.StartRedis(t, "--repl-diskless-sync-delay", "0")
	host, port, _ := net.SplitHostPort(master.Addr())
	replica := connect(t, testkit.StartRedis(t, "--replicaof", host, port))
	Await(t, "the replica", func() bool {
		return strings.Contains(replica.Info(t.Context(), "replication").Val(), "master_link_status:up")
	})
	sentinel := testkit.StartSentinel(t, "main", master)
	watcher := connect(t, sentinel)
	Await(t, "Sentinel", func() bool { return strings.Contains(watcher.Info(t.Context(), "sentinel").Val(), "slaves=1") })
	d := Redis{URL: "redis+sentinel://" + sentinel.Addr() + "?master_name=main", Masters: []*redis.Client{connect(t, master)}}
	d.Client = closing(t, redis.NewFailoverClient(&redis.FailoverOptions{MasterName: "main", SentinelAddrs: []string{sentinel.Addr()}}))
	d.KillMaster = func() {
		master.Stop(t)
		d.Masters[0] = replica
	}
	return d
}

// Keys lists the keys of every master.
func (d Redis) Keys(t testing.TB) (keys []string) {
	for _, master := range d.Masters {
		some, err := master.Keys(t.Context(), "*").Result()
		require.NoError(t, err)
		keys = append(keys, some...)
	}
	return keys
}
