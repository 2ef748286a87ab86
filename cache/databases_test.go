package cache_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

// onEachEngine gives a test a way to start sites that have a database each, and one Redis between them.
func onEachEngine(t *testing.T, test func(t *testing.T, newSite func() *site.Site)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		shared := site.NewRedis(t)
		test(t, func() *site.Site { return site.New(t, "", shared, 1) })
	})
	t.Run("mysql", func(t *testing.T) {
		shared := site.NewRedis(t)
		test(t, func() *site.Site { return site.New(t, testkit.SharedMySQL(t).NewDatabase(t), shared, 1) })
	})
}

func cacheScore(s *site.Site, user string, score int) {
	s.Create(`{}`)
	s.Post(site.Scores, site.ScoreJSON(user, score)).Result()
	s.AwaitHit(site.Board)
}

func TestTwoDatabasesOnOneRedisServeTheirOwnBoards(t *testing.T) {
	onEachEngine(t, func(t *testing.T, newSite func() *site.Site) {
		first, second := newSite(), newSite()
		cacheScore(first, "ann", 1)
		cacheScore(second, "bob", 2)
		require.Equal(t, "1 ann 1", first.Get(site.Board).Board().Entries.String())
		require.Equal(t, "1 bob 2", second.Get(site.Board).Board().Entries.String())

		second.Delete("/users/bob?erase=true").Expect(http.StatusNoContent)
		second.Delete(site.Contest).Expect(http.StatusNoContent)
		require.EqualValues(t, 1, first.Redis.Client.Exists(t.Context(), first.ZSetKey()).Val())
	})
}

func TestACloneOfADatabaseHasKeysOfItsOwn(t *testing.T) {
	onEachEngine(t, func(t *testing.T, newSite func() *site.Site) {
		s := newSite()
		cacheScore(s, "ann", 1)
		clone := startOnClone(t, s)
		clone.Post(site.Scores, site.ScoreJSON("bob", 2)).Result()
		require.Equal(t, "1 bob 2, 2 ann 1", clone.Get(site.Board).Board().Entries.String())
		require.Equal(t, "1 ann 1", s.Get(site.Board).Board().Entries.String())
	})
}

// startOnClone copies every row of a site's database into another, and starts an instance on that.
func startOnClone(t *testing.T, s *site.Site) *site.Instance {
	db := s.Instance(0).DB.Pools().Writes
	exec := func(statement string, args ...any) {
		_, err := db.Exec(statement, args...)
		require.NoError(t, err)
	}
	if s.DSN == "" {
		s.File = filepath.Join(t.TempDir(), "clone.db")
		exec("VACUUM INTO ?", s.File)
		return s.Start()
	}
	s.DSN = testkit.SharedMySQL(t).NewDatabase(t)
	clone, err := mysql.ParseDSN(s.DSN)
	require.NoError(t, err)
	tables, err := db.Query(`SELECT table_name, GROUP_CONCAT(column_name) FROM information_schema.columns
		WHERE table_schema = DATABASE() AND extra NOT RLIKE '(VIRTUAL|STORED) GENERATED' GROUP BY table_name`)
	require.NoError(t, err)
	defer tables.Close()
	for tables.Next() {
		var table, columns string
		require.NoError(t, tables.Scan(&table, &columns))
		exec(fmt.Sprintf("CREATE TABLE %s.%s LIKE %[2]s", clone.DBName, table))
		exec(fmt.Sprintf("INSERT INTO %s.%s (%s) SELECT %[3]s FROM %[2]s", clone.DBName, table, columns))
	}
	require.NoError(t, tables.Err())
	return s.Start()
}

func TestInstancesShareKeysHoweverTheyNameTheirDatabase(t *testing.T) {
	onEachEngine(t, func(t *testing.T, newSite func() *site.Site) {
		s := newSite()
		cacheScore(s, "ann", 1)
		link := filepath.Join(t.TempDir(), "link")
		require.NoError(t, os.Symlink(filepath.Dir(s.File), link))
		s.File = filepath.Join(link, filepath.Base(s.File))
		s.DSN = strings.Replace(s.DSN, "127.0.0.1", "localhost", 1)

		s.Start().Post(site.Scores, site.ScoreJSON("ann", 2)).Result()
		cached := s.Redis.Client.ZRangeWithScores(t.Context(), s.ZSetKey(), 0, -1).Val()
		require.Len(t, cached, 1)
		require.EqualValues(t, 3, cached[0].Score)
	})
}

func TestAnErasureDeletesTheBoardsThatAnEarlierReleaseCached(t *testing.T) {
	t.Parallel()
	s := site.New(t, "", site.NewRedis(t), 1)
	ctx, r := t.Context(), s.Redis.Client
	require.NoError(t, r.ZAdd(ctx, "leaderboard:{old}:board:live||", redis.Z{Member: "ann"}).Err())
	require.NoError(t, r.HSet(ctx, "leaderboard:{old}:users:live||", "ann", "").Err())
	s.Delete("/users/ann?erase=true").Expect(http.StatusNoContent)
	require.Empty(t, s.Redis.Keys(t))
}

func TestAnErasureDropsAContestWhoseDeletionRedisMissed(t *testing.T) {
	t.Parallel()
	s := site.New(t, "", site.NewRedis(t), 1)
	cacheScore(s, "ann", 1)
	s.Put("/contests/kept", `{}`).Expect(http.StatusCreated)
	s.Post("/contests/kept/scores", site.ScoreJSON("bob", 1)).Result()
	s.AwaitHit("/contests/kept/leaderboard")
	s.StartWithoutRedis().Delete(site.Contest).Expect(http.StatusNoContent)
	s.FinishJobs()

	s.Delete("/users/ann?erase=true").Expect(http.StatusNoContent)
	require.Zero(t, s.Redis.Client.Exists(t.Context(), s.ZSetKey()).Val())
	require.Contains(t, strings.Join(s.Redis.Keys(t), " "), "{kept")
}
