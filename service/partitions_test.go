package service_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

// usersApart returns a user of each of so many partitions, in their order.
func usersApart(partitions int) []string {
	users := make([]string, partitions)
	for i := 0; slices.Contains(users, ""); i++ {
		users[ranking.Partitions(partitions).OfUser(fmt.Sprint("u", i))] = fmt.Sprint("u", i)
	}
	return users
}

func scoreWithID(user string, score int, eventID string) string {
	return fmt.Sprintf(`{"user_id":%q,"score":%d,"event_id":%q}`, user, score, eventID)
}

func partitioned(t *testing.T, start func(*testing.T) *site.Site, settings string) *site.Site {
	s := start(t)
	s.Partitions = 0 // so that requests are sent as they are written
	s.Create(settings)
	return s
}

func TestAUserAlwaysHasTheSamePartition(t *testing.T) {
	// From: printf mary | sha256sum, whose first 16 digits are 6915771be1c5aa0c.
	require.Equal(t, []int{0, 12}, []int{ranking.Partitions(3).OfUser("mary"), ranking.Partitions(256).OfUser("mary")})
}

func TestWhatPartitionsDoNotOfferIsRefusedByName(t *testing.T) {
	s := partitioned(t, site.SQLite, `{"partitions":3}`)
	s.Put("/contests/one", `{"partitions":1}`).Expect(http.StatusCreated)
	require.NotContains(t, s.Put("/contests/one", `{}`).Expect(http.StatusOK).Body, "partitions")
	const refusal = "not offered in a contest with partitions"
	s.ExpectRefusals([]site.Refusal{
		{"PUT", "/contests/x", `{"partitions":0}`, 400, "from 1 to 256"},
		{"PUT", "/contests/x", `{"partitions":257}`, 400, "from 1 to 256"},
		{"PUT", "/contests/" + strings.Repeat("x", 61), `{"partitions":2}`, 400, "at most 60"},
		{"PUT", "/contests/x", `{"partitions":2,"sources":[{"contest_id":"c","weight":1}]}`, 400, refusal},
		{"PUT", site.Contest, `{"partitions":4}`, 409, "partitions"},
		{"PATCH", site.Contest, `{"partitions":4}`, 409, "fixed at creation"},
		{"PATCH", "/contests/one", `{"partitions":2}`, 409, "fixed at creation"},
		{"PATCH", site.Contest, `{"tasks":[{"id":"A"}]}`, 400, refusal},
		{"GET", site.Board + "?as_of=2025-01-01T00:00:00Z", "", 400, refusal},
		{"GET", site.Contest + "/export?as_of=2025-01-01T00:00:00Z", "", 400, refusal},
		{"GET", site.Contest + "/tasks", "", 400, refusal},
		{"GET", site.Contest + "/events", "", 400, "from 0 to 2"},
		{"GET", site.Contest + "/events?partition=3", "", 400, "from 0 to 2"},
		{"GET", site.Contest + "/events?partition=1&after=5", "", 400, "of partition 0"},
		{"GET", "/contests/c%2F1/leaderboard", "", 400, "contest_id"},
		{"POST", site.Scores + "/batch", site.BatchJSON([]string{site.ScoreJSON("A", 1)}), 400, "scores[0]: event_id is required"},
	})
	require.Equal(t, 2, strings.Count(s.Get("/contests").Body, "contest_id"))
}

func TestABatchIsCheckedWholeAndCommittedByPartition(t *testing.T) {
	s, u := partitioned(t, site.SQLite, `{"partitions":3,"max_score":50}`), usersApart(3)
	post := func(items ...string) testkit.Reply {
		return s.Post(site.Scores+"/batch?rank=true", site.BatchJSON(items))
	}
	require.Contains(t, post(scoreWithID(u[0], 1, "a"), scoreWithID(u[1], 51, "b")).Problem(http.StatusBadRequest).Detail, "scores[1]")
	s.ExpectBoard("")

	first := []string{scoreWithID(u[2], 30, "a"), scoreWithID(u[1], 40, "b")}
	results := post(first...).Results()
	require.Equal(t, "2000000000001 2 1000000000001 1", fmt.Sprint(results[0].Seq, results[0].Entry.Rank, results[1].Seq, results[1].Entry.Rank))
	s.Patch(site.Contest, `{"max_score":10}`).Expect(http.StatusOK)
	require.True(t, post(first...).Results()[1].Duplicate, "a retry is never refused")

	refused := post(scoreWithID(u[0], 1, "a"), scoreWithID(u[1], 2, "c"), scoreWithID(u[1], 3, "b"), scoreWithID(u[2], 4, "d"))
	require.Equal(t, "event_id_reused", refused.Problem(http.StatusConflict).Code)
	require.Contains(t, refused.Body, `"index":2,"counted":[0,3]`)
	s.ExpectBoard(fmt.Sprintf("1 %s 40, 2 %s 34, 3 %s 1", u[1], u[2], u[0]))

	require.Contains(t, s.Put(site.Scores+"/a/void", "").Problem(http.StatusConflict).Detail, "[1 2000000000001]")
	s.Put(site.Scores+"/none/void", "").Problem(http.StatusNotFound)
	s.Put(site.Scores+"/b/void", "").Expect(http.StatusNoContent)
	s.Put(site.Contest+"/events/2000000000001/void", "").Expect(http.StatusNoContent)
	s.ExpectBoard(fmt.Sprintf("1 %s 4, 2 %s 1", u[2], u[0]))
	require.Equal(t, "[{1000000000002 void}]", s.Feed("?partition=1&after=1000000000001"))
	require.Equal(t, "[{1 score}]", s.Feed("?user_id="+u[0]))
}

func TestAScoreInAnyPartitionFixesTheSettingsOfAll(t *testing.T) {
	s := partitioned(t, site.SQLite, `{"partitions":3}`)
	last := usersApart(3)[2]
	s.Post(site.Scores, `{"user_id":"`+last+`","score":1.5}`).Problem(http.StatusBadRequest)
	s.Patch(site.Contest, `{"decimals":1}`).Expect(http.StatusOK)
	s.Post(site.Scores, `{"user_id":"`+last+`","score":1.5}`).Result()
	require.Equal(t, "setting_fixed", s.Patch(site.Contest, `{"decimals":2}`).Problem(http.StatusConflict).Code)
	s.ExpectBoard("1 " + last + " 1.5")
}

func TestEveryInstanceFollowsAContestThatIsMadeAgainWithOtherPartitions(t *testing.T) {
	s := partitioned(t, site.Cached, `{}`)
	for _, count := range []int{5, 2, 7, 1, 256} {
		s.Delete(site.Contest).Expect(http.StatusNoContent)
		s.FinishJobs()
		s.FinishJobs() // The first partition goes last.
		require.Zero(t, s.Count("contests")+s.Count("events")+s.Count("jobs"))
		s.Create(fmt.Sprintf(`{"partitions":%d}`, count))
		for i, user := range []string{"A", "B", "C", "D"} {
			require.Equal(t, 1, s.Instance(1).Post(site.Scores+"?rank=true", site.ScoreJSON(user, i)).Result().Entry.Rank)
		}
		s.ExpectBoard("1 D 3, 2 C 2, 3 B 1, 4 A 0")
	}
}

func TestTheGameAPIServesAPartitionedContest(t *testing.T) {
	s := site.SQLite(t)
	s.Put("/contests/default", `{"partitions":4,"periods":["monthly"]}`).Expect(http.StatusCreated)
	u := usersApart(4)
	for i, user := range u {
		s.Post("/v1/scores", fmt.Sprintf(`{"user_id":%q,"points":%d}`, user, i+1)).Result()
	}
	want := fmt.Sprintf("1 %s 4, 2 %s 3, 3 %s 2, 4 %s 1", u[3], u[2], u[1], u[0])
	require.Equal(t, want, s.Get("/v1/scores").Board().Entries.String())
	require.Equal(t, want, s.Get("/v1/scores/"+u[1]).Board().Neighbors.String())
}

func TestARedisNodeThatFailsSendsOnlyItsOwnPartitionsToTheDatabase(t *testing.T) {
	site.SkipOnVitess(t)
	s := partitioned(t, func(t *testing.T) *site.Site {
		return site.WithoutMemory(t, site.NewDatabase(t), site.NewCluster(t), 1)
	}, `{"partitions":12}`)
	s.Seed("c", 300)
	s.AwaitHit(site.Board)
	want := s.Get(site.Board).Body
	lost := len(s.Redis.Masters[2].Keys(t.Context(), "*:head").Val())
	require.True(t, 0 < lost && lost < 12, lost)
	s.Redis.Nodes[2].Stop(t)
	boardQueries := func(path string) int {
		s.Get(path) // The first takes a snapshot, which MariaDB counts in another way.
		return s.CostOf(func() {
			for range 20 {
				require.Equal(t, want, s.Get(path).Body)
			}
		}).BoardQueries
	}
	ofAll := boardQueries(site.Board + "?source=index")
	require.Positive(t, ofAll)
	require.InDelta(t, ofAll*lost/12, boardQueries(site.Board), 2, "MySQL's counters can miss a concurrent statement")
}

func TestAnExportOfPartitionsHasTheRanksOfItsPages(t *testing.T) {
	s := partitioned(t, site.SQLite, `{"partitions":5,"ties":"shared"}`)
	s.Instance(0).DB.Shape.Entries, s.Instance(0).DB.Shape.Fanout = 256, 128
	s.Seed("c", 4500)
	rows := strings.Split(strings.TrimSpace(s.Get(site.Contest+"/export").Body), "\n")[1:]
	entries := s.WholeBoard(site.Board + "?limit=1000")
	require.Len(t, rows, 4500)
	for i, e := range entries {
		require.True(t, strings.HasPrefix(rows[i], fmt.Sprintf("%d,%s,,%s,", e.Rank, e.UserID, e.Score)), "%s is not %v", rows[i], e)
	}
	require.Equal(t, entries[3000:3050], s.Read(site.Board+"?offset=3000").Entries)
}

func TestARankIsAHitOnlyIfEveryRoundWas(t *testing.T) {
	s := partitioned(t, site.Cached, `{"partitions":3,"cache_size":1}`)
	leader := usersApart(3)[2]
	below := leader + "+"
	for ranking.Partitions(3).OfUser(below) != 2 {
		below += "+"
	}
	s.Score(leader, 2)
	s.Score(below, 1)
	s.AwaitHit(site.Board + "/" + leader + "?around=0")
	// The second round asks only the two empty partitions, which the cache has whole.
	require.Equal(t, "bypass", s.Get(site.Board+"/"+below+"?around=0").Expect(http.StatusOK).Header.Get("X-Cache"))
}

func TestARankedWriteDoesNotCountAsARead(t *testing.T) {
	s := partitioned(t, site.Cached, `{"partitions":3}`)
	reply := s.Post(site.Scores+"?rank=true", site.ScoreJSON("A", 1))
	require.Equal(t, 1, reply.Result().Entry.Rank)
	require.Empty(t, reply.Header.Get("X-Cache"))
}

func TestAListedEntrantOfAnyPartitionFixesOnlyTheOrder(t *testing.T) {
	s := partitioned(t, site.SQLite, `{"partitions":3,"starts_at":"2025-01-02T00:00:00Z"}`)
	users := usersApart(3)
	s.Put(site.Contest+"/entrants/"+users[2], `{"listed":true}`).Expect(http.StatusNoContent)
	s.ExpectRefusals([]site.Refusal{{"PATCH", site.Contest, `{"order":"asc"}`, 409, "listed entrants"}})
	s.Patch(site.Contest, `{"operator":"best","starts_at":"2025-01-03T00:00:00Z"}`).Expect(http.StatusOK)
	require.Equal(t, "2025-01-03T00:00:00Z", s.Read(site.Board).Entries[0].AchievedAt)

	s.Score(users[2], 1)
	s.ExpectRefusals([]site.Refusal{{"PATCH", site.Contest, `{"operator":"add"}`, 409, "has scores"}})
	require.Empty(t, s.Verify())
}
