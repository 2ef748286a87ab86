package service_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/model"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

func TestAPartitionedContestOnTwoShards(t *testing.T) {
	const partitions = 16
	keyspace := site.StartKeyspace(t, "../migrations/vschema.json")
	start := func(t *testing.T) *site.Site {
		s := site.New(t, keyspace.DSN, site.NewCluster(t), 2)
		s.Partitions = partitions
		return s
	}
	runModel(t, "vitess+cluster", start, 0, func(m *modelRun) {
		m.users, m.tasks, m.periods = 120, []string{"", "A", "B"}, []string{"weekly"}
		m.configure(`"periods":["weekly"]`)
		m.postMany(400)
		for m.step = range m.steps {
			pick(m, m.post, m.post, m.post, m.rejudge, m.void, m.hide, m.divide, m.remove, m.reconfigure)()
			m.checkPage(model.Board{}, "limit=4", 0, 4)
			m.checkSomehow(pick(m, m.boards()...))
		}
		m.FreezeAt = time.Time{}
		m.configure(`"freeze_at":null,"cache_size":50`)
		m.checkEveryBoard()
		m.AwaitHit(site.Board)

		for i, node := range m.Redis.Masters {
			keys := node.Keys(m.T.Context(), "leaderboard:*{c*}:board:live||").Val()
			m.T.Logf("Redis node %d has %d of the overall board's ZSets", i, len(keys))
			require.NotEmpty(m.T, keys)
		}
		var onShard [][]string
		for i, shard := range site.OpenShards(m.T, m.DSN) {
			var ids string
			var rows int
			require.NoError(m.T, shard.QueryRow("SELECT GROUP_CONCAT(DISTINCT contest_id), COUNT(*) FROM scores").Scan(&ids, &rows))
			m.T.Logf("shard %d has %d entries, in the partitions %s", i, rows, ids)
			onShard = append(onShard, strings.Split(ids, ","))
			require.NoError(m.T, shard.Close())
		}
		require.Len(m.T, slices.Concat(onShard...), partitions)
		for shard := range onShard {
			m.stopShard(keyspace, shard, onShard[shard])
		}
	})
}

// stopShard expects no standing while a shard is down, and writes to the other one to go on.
func (m *modelRun) stopShard(keyspace *site.Keyspace, shard int, itsPartitions []string) {
	keyspace.StopShard(shard)
	for _, path := range []string{"?fresh=true", "?offset=60&fresh=true", "/u50?fresh=true", "?user_id=u50&user_id=u51&fresh=true", "?source=index"} {
		require.Equal(m.T, "database_unavailable", m.either().Get(site.Board+path).Problem(http.StatusServiceUnavailable).Code, path)
	}
	m.either().Get(site.Contest + "/export").Problem(http.StatusServiceUnavailable)
	site.Await(m.T, "the cache to be distrusted", func() bool { return m.Get(site.Board).Status == http.StatusServiceUnavailable })

	// Real time: idle connections expire, and new ones must be made without the shard.
	time.Sleep(6 * time.Second)
	statuses := map[int]int{}
	for range 30 {
		s := m.someScore()
		reply := m.either().Post(site.Scores+"?rank=true", scoreJSON(s, fmt.Sprintf(`"at":%q`, s.At.Format(time.RFC3339))))
		if statuses[reply.Status]++; slices.Contains(itsPartitions, ranking.PartitionID("c", ranking.Partitions(m.Partitions).OfUser(s.User))) {
			reply.Problem(http.StatusServiceUnavailable)
			m.Scores = m.Scores[:len(m.Scores)-1]
			continue
		}
		require.Zero(m.T, reply.Result().Entry.Rank, "a rank cannot be known")
		s.Seq = reply.Result().Seq
	}
	m.T.Logf("with shard %d stopped, the writes were answered %v", shard, statuses)
	require.Len(m.T, statuses, 2)

	// A change that misses the shard is finished by its job.
	m.Ties = map[int]string{0: "shared", 1: "earliest_shared"}[shard]
	patch := fmt.Sprintf(`{"ties":%q,"title":"%d"}`, m.Ties, shard)
	m.Patch(site.Contest, patch).Problem(http.StatusServiceUnavailable)
	keyspace.StartShard(shard)
	site.Await(m.T, "the shard", func() bool { return m.Get("/contests").Status == http.StatusOK })
	if slices.Contains(itsPartitions, "c") {
		m.Patch(site.Contest, patch).Expect(http.StatusOK)
	} else {
		require.Equal(m.T, "contest_changing", m.Get(site.Board).Problem(http.StatusServiceUnavailable).Code)
		m.FinishJobs()
	}
	m.checkEveryBoard()
}
