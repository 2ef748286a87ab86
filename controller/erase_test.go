package controller_test

import (
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/testenv/client"
)

// everything returns all that the site's tables and Redis hold, as text.
func (s *site) everything() string {
	var all strings.Builder
	for _, table := range s.tables() {
		rows, err := s.sql().Query("SELECT * FROM " + table)
		require.NoError(s.t, err)
		columns, err := rows.Columns()
		require.NoError(s.t, err)
		cells := make([]any, len(columns))
		for i := range cells {
			cells[i] = &sql.RawBytes{}
		}
		for rows.Next() {
			require.NoError(s.t, rows.Scan(cells...))
			for _, cell := range cells {
				fmt.Fprintf(&all, "%s:%s ", table, *cell.(*sql.RawBytes))
			}
		}
		require.NoError(s.t, rows.Err())
	}
	if s.redis.url != "" {
		ctx, r := s.t.Context(), s.redis.client
		for _, key := range s.redis.keys(s.t) {
			fmt.Fprintln(&all, "redis", key, r.HGetAll(ctx, key).Val(), r.ZRange(ctx, key, 0, -1).Val())
		}
	}
	return all.String()
}

func TestAnErasedUserLeavesNoTrace(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		const secret = "jane.doe"
		old := `{"user_id":"jane.doe","score":9,"task":"x","event_id":"jane.doe-1"}`
		s.Put("/users/"+secret, `{"nickname":"jane.doe!"}`).Expect(http.StatusNoContent)
		for _, id := range []string{"c", "hidden", "deleted", "evicted"} {
			path := "/contests/" + id
			s.Put(path, `{"periods":["daily"],"freeze_at":"2999-01-01T00:00:00Z"}`).Expect(http.StatusCreated)
			s.Put(path+"/entrants/"+secret, `{"divisions":["KR"]}`).Expect(http.StatusNoContent)
			s.Post(path+"/scores/batch", batchJSON([]string{old, scoreJSON("B", 1), `{"user_id":"jane.doe","score":8,"replaces":"jane.doe-1"}`})).Results()
			for _, query := range []string{"", "?view=live", "?period=day&division=KR"} {
				require.Contains(t, s.Get(path+"/leaderboard"+query).Body, secret)
			}
		}
		s.Put("/contests/a-series", `{"sources":[{"contest_id":"c","weight":1}]}`).Expect(http.StatusCreated)
		require.Contains(t, s.Get("/contests/a-series/leaderboard").Body, secret)
		s.start("").Put("/contests/hidden/hidden/"+secret, "").Expect(http.StatusNoContent) // and its cache is left behind
		_, err := s.instance(0).db.Write(t.Context(), "deleted", (*repository.Tx).Delete)
		require.NoError(t, err)
		if s.redis.url != "" {
			require.EqualValues(t, 1, s.redis.client.Del(t.Context(), "leaderboard:{evicted}:head").Val())
		}
		require.Contains(t, s.everything(), secret)

		for range 2 {
			s.Delete("/users/" + secret + "?erase=true").Expect(http.StatusNoContent)
			require.NotContains(t, s.everything(), secret)
			require.Equal(t, client.Result{Seq: 2, Duplicate: true}, s.Post(scores, old).Result())
			s.finishJobs()
		}
		require.NotContains(t, s.everything(), secret)
		s.expectBoard("1 B 1")
		require.Equal(t, "[{1 erased} {2 erased} {3 score} {4 erased} {5 erased}]", s.feed(""))
		require.JSONEq(t, `{"events":[{"seq":1,"kind":"erased"}]}`, s.Get(contest+"/events?limit=1").Body)
	})
}

func TestAnErasedUserLeavesADeepCacheThatIsBehind(t *testing.T) {
	s := filledSite(t)
	s.commitOnly("A", 1)
	s.Delete("/users/u13?erase=true").Expect(http.StatusNoContent)
	require.NotContains(t, s.everything(), "u13")
}

func TestAnErasedUserIsInNoFileOfSQLite(t *testing.T) {
	s := sqliteSite(t)
	s.create(`{"periods":["daily"]}`)
	const secret = "jane.doe"
	items := make([]string, 600)
	for i := range items {
		items[i] = fmt.Sprintf(`{"user_id":%q,"score":1,"task":"t%d"}`, []string{secret, secret, fmt.Sprint("u", i)}[i%3], i)
	}
	s.Post(scores+"/batch", batchJSON(items)).Results()
	s.Put("/users/"+secret, `{"nickname":"jane.doe!"}`).Expect(http.StatusNoContent)
	holders := func() (names []string) {
		paths, err := filepath.Glob(s.file + "*")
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
	log, err := os.Stat(s.file + "-wal")
	require.NoError(t, err)
	require.Zero(t, log.Size())
}

func TestErasureCostsTheSameAmongManyContests(t *testing.T) {
	needsMySQL(t)
	s := cachedSite(t)
	s.create(`{}`)
	erase := func() (statements, rows int) {
		s.score("A", 1)
		c := s.costOf(func() { s.Delete("/users/A?erase=true").Expect(http.StatusNoContent) })
		s.expectBoard("")
		return c.statements, c.rows
	}
	erase() // so that both runs below find the board cached
	statements, rows := erase()
	const others = 30
	s.createMany("other", others, `{}`)
	for i := range others {
		s.Post(fmt.Sprint("/contests/other", i, "/scores"), scoreJSON("B", 1)).Result()
	}
	moreStatements, moreRows := erase()
	require.Positive(t, statements)
	require.Equal(t, statements, moreStatements)
	require.Less(t, moreRows-rows, others/2)
}

func TestALongLogIsErasedInManyCommits(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		const secret = "jane.doe"
		s.create(`{"periods":["daily"]}`)
		s.score("B", 1)
		for range 2 {
			s.scoreOften(secret, 700)
			s.Put(contest+"/entrants/"+secret, `{"divisions":["KR"]}`).Expect(http.StatusNoContent)
			s.Put(contest+"/hidden/"+secret, "").Expect(http.StatusNoContent)
		}
		s.instance(0).db.MaxUserReplay = shortLog
		version := func() int {
			c, err := s.instance(0).db.Contest(t.Context(), "c")
			require.NoError(t, err)
			return int(c.Version.Counter)
		}
		before := version()
		s.Delete("/users/" + secret + "?erase=true").Expect(http.StatusNoContent)
		require.Equal(t, 3, version()-before, "two for the events, and one for the participant")
		require.NotContains(t, s.everything(), secret)
		require.Empty(t, s.audit(false))
		s.score(secret, 2)
		s.expectBoard("1 jane.doe 2, 2 B 1")
	})
}

func TestErasureForgetsAParticipantOfAContestThatIsGone(t *testing.T) {
	s := sqliteSite(t)
	s.create(`{}`)
	s.score("A", 1)
	_, err := s.instance(0).db.Write(t.Context(), "c", (*repository.Tx).Delete)
	require.NoError(t, err)
	require.Equal(t, 1, s.count("participants"))
	s.Delete("/users/A?erase=true").Expect(http.StatusNoContent)
	require.Zero(t, s.count("participants"))
}

func TestErasureReachesContestsThatListTheirUsersAndThoseThatDoNot(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		const secret, contests = "jane.doe", 8
		s.createMany("c", contests, `{}`)
		for i := range contests {
			id := fmt.Sprint("c", i)
			s.Post("/contests/"+id+"/scores/batch", batchJSON([]string{scoreJSON(secret, 1), scoreJSON(secret, 2)})).Results()
			if i >= contests/2 { // as an older release leaves it
				for _, statement := range []string{"DELETE FROM participants", "UPDATE contests SET participants_seq = 0"} {
					_, err := s.sql().Exec(statement+" WHERE contest_id = ?", id)
					require.NoError(t, err)
				}
			}
		}
		s.Delete("/users/" + secret + "?erase=true").Expect(http.StatusNoContent)
		require.NotContains(t, s.everything(), secret)
	})
}

func TestErasureReadsALogOnlyAFewTimes(t *testing.T) {
	needsMySQL(t)
	s := cachedSite(t)
	s.create(`{}`)
	const events = 10_000
	s.scoreOften("bot", events)
	rows := s.costOf(func() { s.Delete("/users/bot?erase=true").Expect(http.StatusNoContent) }).rows
	require.True(t, events <= rows && rows < 4*events, "%d rows", rows)
}
