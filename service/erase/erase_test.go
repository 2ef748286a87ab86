package erase_test

import (
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// everything returns all that the site's tables and Redis hold, as text.
func everything(s *site.Site) string {
	var all strings.Builder
	for _, table := range s.Tables() {
		rows, err := s.SQL().Query("SELECT * FROM " + table)
		require.NoError(s.T, err)
		columns, err := rows.Columns()
		require.NoError(s.T, err)
		cells := make([]any, len(columns))
		for i := range cells {
			cells[i] = &sql.RawBytes{}
		}
		for rows.Next() {
			require.NoError(s.T, rows.Scan(cells...))
			for _, cell := range cells {
				fmt.Fprintf(&all, "%s:%s ", table, *cell.(*sql.RawBytes))
			}
		}
		require.NoError(s.T, rows.Err())
	}
	if s.Redis.URL != "" {
		ctx, r := s.T.Context(), s.Redis.Client
		for _, key := range s.Redis.Keys(s.T) {
			fmt.Fprintln(&all, "redis", key, r.HGetAll(ctx, key).Val(), r.ZRange(ctx, key, 0, -1).Val())
		}
	}
	return all.String()
}

func TestAnErasureTakesTheValuesOfTiebreaksAndTheUnrankedStatus(t *testing.T) {
	s := site.Cached(t)
	s.Create(`{"periods":["daily"],"cache_size":"all","tiebreaks":[{"name":"age"},{"name":"wage","by":"countback"}]}`)
	values, err := ranking.NewValues(map[string]ranking.Decimal{"age": {Units: 987654321012}})
	require.NoError(t, err)
	packed := strings.TrimPrefix(string(values), "\x03age")
	for _, task := range []string{"", `"task":"x",`} {
		s.Post(site.Scores, `{"user_id":"jane.doe",`+task+`"score":1,"tiebreaks":{"age":987654321012,"wage":987654321012}}`).Result()
	}
	s.Put(site.Contest+"/entrants/jane.doe", `{"unranked":true}`).Expect(http.StatusNoContent)
	s.Score("B", 1)
	s.AwaitHit(site.Board)
	require.Contains(t, everything(s), packed)

	require.Less(t, s.Delete("/users/jane.doe?erase=true").Status, 300)
	require.NotContains(t, everything(s), packed)
	require.NotContains(t, everything(s), "jane.doe")
	require.Empty(t, s.Verify())
}

func TestAnErasedUserLeavesNoTrace(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		const secret = "jane.doe"
		old := `{"user_id":"jane.doe","score":9,"task":"x","event_id":"jane.doe-1"}`
		s.Put("/users/"+secret, `{"nickname":"jane.doe!"}`).Expect(http.StatusNoContent)
		for _, id := range []string{"c", "hidden", "deleted", "evicted"} {
			path := "/contests/" + id
			s.Put(path, `{"periods":["daily"],"freeze_at":"2999-01-01T00:00:00Z"}`).Expect(http.StatusCreated)
			s.Put(path+"/entrants/"+secret, `{"divisions":["KR"]}`).Expect(http.StatusNoContent)
			s.Post(path+"/scores/batch", site.BatchJSON([]string{old, site.ScoreJSON("B", 1), `{"user_id":"jane.doe","score":8,"replaces":"jane.doe-1"}`})).Results()
			for _, query := range []string{"", "?view=live", "?period=day&division=KR"} {
				require.Contains(t, s.Get(path+"/leaderboard"+query).Body, secret)
			}
		}
		s.Put("/contests/a-series", `{"sources":[{"contest_id":"c","weight":1}]}`).Expect(http.StatusCreated)
		require.Contains(t, s.Get("/contests/a-series/leaderboard").Body, secret)
		s.StartWithoutRedis().Put("/contests/hidden/hidden/"+secret, "").Expect(http.StatusNoContent) // and its cache is left behind
		_, err := s.Instance(0).DB.Write(t.Context(), "deleted", (*repository.Tx).Delete)
		require.NoError(t, err)
		if s.Redis.URL != "" {
			require.EqualValues(t, 1, s.Redis.Client.Del(t.Context(), s.HeadKeyOf(s.PartitionOf("evicted", secret))).Val())
		}
		require.Contains(t, everything(s), secret)

		for range 2 {
			s.Delete("/users/" + secret + "?erase=true").Expect(http.StatusNoContent)
			require.NotContains(t, everything(s), secret)
			retry := s.Post(site.Scores, old).Result()
			require.Equal(t, testkit.Result{Seq: retry.Seq/1e12*1e12 + 2, Duplicate: true}, retry)
			s.FinishJobs()
		}
		require.NotContains(t, everything(s), secret)
		s.ExpectBoard("1 B 1")
		s.ExpectFeed("", "[{1 erased} {2 erased} {3 score} {4 erased} {5 erased}]")
		feed := fmt.Sprint(site.Contest, "/events?limit=1&partition=", ranking.Partitions(s.Partitions).OfUser(secret))
		require.Regexp(t, `^{"events":\[{"seq":\d*1,"kind":"erased"}]}`, s.Get(feed).Body)
	})
}

func TestAnErasedUserLeavesADeepCacheThatIsBehind(t *testing.T) {
	s := site.DeepFilled(t)
	s.CommitOnly(s.InOneLog("u99"), 1)
	require.Contains(t, everything(s), "u13")
	s.Delete(s.InOneLog("/users/u13?erase=true")).Expect(http.StatusNoContent)
	require.NotContains(t, everything(s), "u13")
}

func TestAnErasedUserIsInNoFileOfSQLite(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{"periods":["daily"]}`)
	const secret = "jane.doe"
	items := make([]string, 600)
	for i := range items {
		items[i] = fmt.Sprintf(`{"user_id":%q,"score":1,"task":"t%d"}`, []string{secret, secret, fmt.Sprint("u", i)}[i%3], i)
	}
	s.Post(site.Scores+"/batch", site.BatchJSON(items)).Results()
	s.Put("/users/"+secret, `{"nickname":"jane.doe!"}`).Expect(http.StatusNoContent)
	holders := func() (names []string) {
		paths, err := filepath.Glob(s.File + "*")
		require.NoError(t, err)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			if strings.Contains(string(content), secret) {
				names = append(names, filepath.Base(path))
			}
		}
		return names
	}
	require.NotEmpty(t, holders())

	s.Delete("/users/" + secret + "?erase=true").Expect(http.StatusNoContent)
	require.Empty(t, holders())
	log, err := os.Stat(s.File + "-wal")
	require.NoError(t, err)
	require.Zero(t, log.Size())
}

func TestErasureCostsTheSameAmongManyContests(t *testing.T) {
	site.SkipOnVitess(t)
	// Copying boards into memory would add its own statements.
	s := site.WithoutMemory(t, site.NewDatabase(t), site.NewRedis(t), 1)
	s.Create(`{}`)
	erase := func() (statements, rows int) {
		s.Score("A", 1)
		c := s.CostOf(func() { s.Delete("/users/A?erase=true").Expect(http.StatusNoContent) })
		s.ExpectBoard("")
		return c.Statements, c.Rows
	}
	erase() // so that both runs below find the board cached
	statements, rows := erase()
	const others = 30
	s.CreateMany("other", others, `{"partitions":1}`) // A contest with partitions is searched like a large one.
	for i := range others {
		s.Post(fmt.Sprint("/contests/other", i, "/scores"), site.ScoreJSON("B", 1)).Result()
	}
	moreStatements, moreRows := erase()
	require.Positive(t, statements)
	require.Equal(t, statements, moreStatements)
	require.Less(t, moreRows-rows, others/2)
}

func TestALongLogIsErasedInManyCommits(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		const secret = "jane.doe"
		s.Create(`{"periods":["daily"]}`)
		s.Score("B", 1)
		for range 2 {
			s.ScoreOften(secret, 700)
			s.Put(site.Contest+"/entrants/"+secret, `{"divisions":["KR"]}`).Expect(http.StatusNoContent)
			s.Put(site.Contest+"/hidden/"+secret, "").Expect(http.StatusNoContent)
		}
		s.Instance(0).DB.MaxUserReplay = 20
		version := func() int {
			p, err := s.Instance(0).DB.Partition(t.Context(), s.PartitionOf("c", secret))
			require.NoError(t, err)
			return int(p.Version.Counter)
		}
		before := version()
		s.Delete("/users/" + secret + "?erase=true").Expect(http.StatusNoContent)
		require.Equal(t, 3, version()-before, "two for the events, and one for the participant")
		require.NotContains(t, everything(s), secret)
		require.Empty(t, s.Verify())
		s.Score(secret, 2)
		s.ExpectBoard("1 jane.doe 2, 2 B 1")
	})
}

func TestErasureForgetsAParticipantOfAContestThatIsGone(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{"partitions":1}`) // A contest with partitions has no rows in participants.
	s.Score("A", 1)
	_, err := s.Instance(0).DB.Write(t.Context(), "c", (*repository.Tx).Delete)
	require.NoError(t, err)
	require.Equal(t, 1, s.Count("participants"))
	s.Delete("/users/A?erase=true").Expect(http.StatusNoContent)
	require.Zero(t, s.Count("participants"))
}

func TestErasureReachesContestsWithAndWithoutAParticipantsIndex(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		const secret, contests = "jane.doe", 8
		s.CreateMany("c", contests, `{}`)
		for i := range contests {
			id := fmt.Sprint("c", i)
			s.Post("/contests/"+id+"/scores/batch", site.BatchJSON([]string{site.ScoreJSON(secret, 1), site.ScoreJSON(secret, 2)})).Results()
			if i >= contests/2 { // as an older release leaves it
				for _, statement := range []string{"DELETE FROM participants", "UPDATE contests SET participants_seq = 0"} {
					_, err := s.SQL().Exec(statement+" WHERE contest_id = ?", id)
					require.NoError(t, err)
				}
			}
		}
		s.Delete("/users/" + secret + "?erase=true").Expect(http.StatusNoContent)
		require.NotContains(t, everything(s), secret)
	})
}

func TestErasureReadsALogOnlyAFewTimes(t *testing.T) {
	site.SkipOnVitess(t)
	s := site.Cached(t)
	s.Create(`{}`)
	const events = 10_000
	s.ScoreOften("bot", events)
	rows := s.CostOf(func() { s.Delete("/users/bot?erase=true").Expect(http.StatusNoContent) }).Rows
	require.True(t, events <= rows && rows < 4*events, "%d rows", rows)
}
