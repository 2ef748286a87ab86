package controller_test

import (
	"database/sql"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/testenv"
)

// `make test-matrix` sets these to run the whole package on other engines.
var (
	redisTopology = os.Getenv("LEADERBOARD_TEST_REDIS")  // "cluster" or "sentinel"
	vitessAddr    = os.Getenv("LEADERBOARD_TEST_VITESS") // with the keyspaces below
)

var (
	vitessShards  = []string{"-80", "80-"}
	idleKeyspaces = func() chan string {
		idle := make(chan string, 4)
		for i := range cap(idle) {
			idle <- fmt.Sprintf("root@tcp(%s)/k%d", vitessAddr, i+1)
		}
		return idle
	}()
)

// newDatabase returns the DSN of an empty database.
func newDatabase(t *testing.T) string {
	if vitessAddr == "" {
		return testenv.SharedMySQL(t).NewDatabase(t)
	}
	dsn := <-idleKeyspaces
	t.Cleanup(func() {
		defer func() { idleKeyspaces <- dsn }()
		for _, shard := range openShards(t, dsn) {
			for _, table := range []string{"contests", "events", "boards", "scores", "board_scores", "cells", "entrants", "ranges", "jobs", "participants", "users"} {
				_, err := shard.Exec("TRUNCATE " + table)
				require.NoError(t, err)
			}
			require.NoError(t, shard.Close())
		}
	})
	return dsn
}

func openShards(t *testing.T, dsn string) (shards []*sql.DB) {
	for _, name := range vitessShards {
		shard, err := sql.Open("mysql", dsn+":"+name)
		require.NoError(t, err)
		shards = append(shards, shard)
	}
	return shards
}

// needsMySQL skips a test that goes around the service with SQL that Vitess refuses.
func needsMySQL(t *testing.T) {
	if vitessAddr != "" {
		t.Skip("its own SQL cannot be sent through Vitess")
	}
}

// A redisDeployment is an empty cache.
type redisDeployment struct {
	url     string
	client  redis.UniversalClient
	masters []*redis.Client
	// killMaster is set under Sentinel. masters then has the replica.
	killMaster func()
}

func newRedis(t *testing.T) redisDeployment {
	switch redisTopology {
	case "cluster":
		return newCluster(t)
	case "sentinel":
		return newSentinel(t)
	}
	return plainRedis(t, testenv.SharedRedis(t))
}

func closing[C redis.UniversalClient](t *testing.T, c C) C {
	t.Cleanup(func() { require.NoError(t, c.Close()) })
	return c
}

func connect(t *testing.T, server *testenv.Redis) *redis.Client {
	return closing(t, redis.NewClient(&redis.Options{Addr: server.Addr()}))
}

func plainRedis(t *testing.T, server *testenv.Redis) redisDeployment {
	url := server.NewDatabase(t)
	options, err := redis.ParseURL(url)
	require.NoError(t, err)
	client := closing(t, redis.NewClient(options))
	return redisDeployment{url: url, client: client, masters: []*redis.Client{client}}
}

func newCluster(t *testing.T) redisDeployment {
	const masters, slots = 3, 16384
	var nodes []*redis.Client
	for i := range masters {
		nodes = append(nodes, connect(t, testenv.StartClusterNode(t)))
		require.NoError(t, nodes[i].ClusterAddSlotsRange(t.Context(), i*slots/masters, (i+1)*slots/masters-1).Err())
		host, port, _ := net.SplitHostPort(nodes[i].Options().Addr)
		bus := nodes[i].ConfigGet(t.Context(), "cluster-port").Val()["cluster-port"]
		for _, node := range nodes[:i] {
			require.NoError(t, node.Do(t.Context(), "CLUSTER", "MEET", host, port, bus).Err())
		}
	}
	for _, node := range nodes {
		await(t, "the cluster", func() bool { return strings.Contains(node.ClusterInfo(t.Context()).Val(), "cluster_state:ok") })
	}
	addrs := []string{nodes[0].Options().Addr, nodes[1].Options().Addr}
	client := closing(t, redis.NewClusterClient(&redis.ClusterOptions{Addrs: addrs}))
	return redisDeployment{url: "redis+cluster://" + addrs[0] + "?addr=" + addrs[1], client: client, masters: nodes}
}

func newSentinel(t *testing.T) redisDeployment {
	master := testenv.StartRedis(t, "--repl-diskless-sync-delay", "0")
	host, port, _ := net.SplitHostPort(master.Addr())
	replica := connect(t, testenv.StartRedis(t, "--replicaof", host, port))
	await(t, "the replica", func() bool {
		return strings.Contains(replica.Info(t.Context(), "replication").Val(), "master_link_status:up")
	})
	sentinel := testenv.StartSentinel(t, "main", master)
	watcher := connect(t, sentinel)
	await(t, "Sentinel", func() bool { return strings.Contains(watcher.Info(t.Context(), "sentinel").Val(), "slaves=1") })
	d := redisDeployment{url: "redis+sentinel://" + sentinel.Addr() + "?master_name=main", masters: []*redis.Client{connect(t, master)}}
	d.client = closing(t, redis.NewFailoverClient(&redis.FailoverOptions{MasterName: "main", SentinelAddrs: []string{sentinel.Addr()}}))
	d.killMaster = func() {
		master.Stop(t)
		d.masters[0] = replica
	}
	return d
}

func (d redisDeployment) keys(t *testing.T) (keys []string) {
	for _, master := range d.masters {
		some, err := master.Keys(t.Context(), "*").Result()
		require.NoError(t, err)
		keys = append(keys, some...)
	}
	return keys
}

func TestContestsSpreadOverEveryMasterAndShard(t *testing.T) {
	s := newSite(t, newDatabase(t), newCluster(t), 2)
	var profiles []string
	for i := range 8 {
		path, user := fmt.Sprint("/contests/c", i), fmt.Sprint("A", i)
		profiles = append(profiles, fmt.Sprintf(`{"user_id":%q,"nickname":"Ann"}`, user))
		s.Post("/users/batch", `{"users":[`+strings.Join(profiles, ",")+`]}`).Expect(http.StatusNoContent)
		s.Put(path, []string{`{}`, `{"cache_size":"all"}`}[i%2]).Expect(http.StatusCreated)
		s.Post(path+"/scores", scoreJSON(user, 1)).Result()
		s.awaitHit(path + "/leaderboard")
		s.instance(1).Post(path+"/scores", scoreJSON("B", 2)).Result()
		entries := s.read(path + "/leaderboard").Entries
		require.Equal(t, "1 B 2, 2 "+user+" 1", entries.String())
		require.Equal(t, "Ann", entries[1].Nickname)
	}
	for _, master := range s.redis.masters {
		require.Positive(t, master.DBSize(t.Context()).Val())
	}
	if vitessAddr != "" {
		for _, shard := range openShards(t, s.dsn) {
			var contests, users int
			require.NoError(t, shard.QueryRow("SELECT (SELECT COUNT(*) FROM contests), (SELECT COUNT(*) FROM users)").Scan(&contests, &users))
			require.True(t, 0 < contests && contests < 8 && 0 < users && users < 8, "%d contests and %d users", contests, users)
			require.NoError(t, shard.Close())
		}
	}
	s.Delete("/users/B?erase=true").Expect(http.StatusNoContent) // which scans every master
	require.Equal(t, "1 A0 1", s.read("/contests/c0/leaderboard").Entries.String())
}

func TestTheCacheFollowsASentinelFailover(t *testing.T) {
	s := newSite(t, newDatabase(t), newSentinel(t), 1)
	s.create(`{}`)
	s.score("A", 1)
	s.awaitHit(board)

	s.redis.killMaster()
	s.score("B", 2) // which the replica never hears of
	require.Equal(t, "1 B 2, 2 A 1", s.Get(board+"?fresh=true").Board().Entries.String())
	s.awaitHit(board + "?fresh=true")
	require.EqualValues(t, 2, s.redis.masters[0].ZCard(t.Context(), zsetKey).Val())
	s.expectBoard("1 B 2, 2 A 1")
}
