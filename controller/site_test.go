package controller_test

import (
	"database/sql"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/controller"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/repository/ranges"
	"github.com/leaderboard-dev/leaderboard/service"
	"github.com/leaderboard-dev/leaderboard/testenv"
	"github.com/leaderboard-dev/leaderboard/testenv/client"
)

// The tests of this package drive the whole service through HTTP.
func TestMain(m *testing.M) { testenv.Main(m) }

// A site is one database, perhaps a Redis, and the instances that share them.
// Its Client calls the first instance.
type site struct {
	client.Client
	t         *testing.T
	log       *slog.Logger
	dsn       string // or, for SQLite:
	file      string
	redis     redisDeployment // with no URL if there is none
	instances []*instance
	router    *gin.Engine
	skew      atomic.Int64 // of every instance's clock, in nanoseconds
}

type instance struct {
	client.Client
	service *service.Service
	db      *repository.DB
	cache   *cache.Cache
}

// everywhere runs a test on each kind of deployment.
func everywhere(t *testing.T, test func(*testing.T, *site)) {
	t.Run("mysql+redis", func(t *testing.T) { test(t, cachedSite(t)) })
	t.Run("mysql", func(t *testing.T) { test(t, newSite(t, newDatabase(t), redisDeployment{}, 1)) })
	t.Run("sqlite", func(t *testing.T) { test(t, sqliteSite(t)) })
}

func cachedSite(t *testing.T) *site {
	return newSite(t, newDatabase(t), newRedis(t), 2)
}

func sqliteSite(t *testing.T) *site { return newSite(t, "", redisDeployment{}, 1) }

func newSite(t *testing.T, dsn string, redis redisDeployment, instances int) *site {
	s := &site{t: t, dsn: dsn, file: filepath.Join(t.TempDir(), "test.db"), redis: redis}
	s.log = slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	for range instances {
		s.instances = append(s.instances, s.start(redis.url))
	}
	s.Client = s.instances[0].Client
	return s
}

// start runs one more instance. With no Redis URL it is one whose every update
// to the cache is lost.
func (s *site) start(redisURL string) *instance {
	t, log, in := s.t, s.log, &instance{}
	var err error
	if s.dsn != "" {
		in.db, err = repository.OpenMySQL(s.dsn)
	} else {
		in.db, err = repository.OpenSQLite(s.file)
	}
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, in.db.Close()) })
	in.db.Shape = ranges.Shape{Entries: 4, Fanout: 4} // so that small boards have deep trees
	_, err = in.db.Migrate(t.Context())
	require.NoError(t, err)
	if redisURL != "" {
		in.cache, err = cache.Open(redisURL, log)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, in.cache.Close()) })
	}
	in.service = service.New(service.Config{DB: in.db, Cache: in.cache, Log: log, Now: s.now})
	t.Cleanup(in.service.Close)
	s.router = controller.New(controller.Config{
		Service: in.service, Log: log, APIKeys: []string{"an-older-key", client.APIKey}, ReadKeys: []string{readKey}, Compare: true,
	})
	server := httptest.NewServer(s.router)
	t.Cleanup(server.Close)
	in.Client = client.New(t, server.URL)
	in.Check = specChecker(t)
	return in
}

func (s *site) now() time.Time { return time.Now().Add(time.Duration(s.skew.Load())) }

func (s *site) setClock(now time.Time) { s.skew.Store(int64(time.Until(now))) }

// instance spreads calls over the instances.
func (s *site) instance(n int) *instance { return s.instances[n%len(s.instances)] }

func (s *site) sql() *sql.DB { return s.instances[0].db.Pools().Writes }

// finishJobs does all the background work that is due.
func (s *site) finishJobs() {
	for more := true; more; {
		var err error
		more, err = s.instances[0].service.StepJobs(s.t.Context())
		require.NoError(s.t, err)
	}
}

func (s *site) count(table string) (rows int) {
	require.NoError(s.t, s.sql().QueryRow("SELECT COUNT(*) FROM "+table).Scan(&rows))
	return rows
}

func (s *site) tables() (names []string) {
	query := "SHOW TABLES"
	if s.dsn == "" {
		query = "SELECT name FROM sqlite_schema WHERE type = 'table'"
	}
	rows, err := s.sql().Query(query)
	require.NoError(s.t, err)
	for rows.Next() {
		names = append(names, "")
		require.NoError(s.t, rows.Scan(&names[len(names)-1]))
	}
	require.NoError(s.t, rows.Err())
	return names
}

const readKey = "test-read-key"

// Most tests use the one contest "c".
const (
	contest = "/contests/c"
	board   = contest + "/leaderboard"
	scores  = contest + "/scores"
)

func (s *site) create(settings string) {
	s.t.Helper()
	s.Put(contest, settings).Expect(http.StatusCreated)
}

func scoreJSON(user string, score int) string {
	return fmt.Sprintf(`{"user_id":%q,"score":%d}`, user, score)
}

func batchJSON(items []string) string { return `{"scores":[` + strings.Join(items, ",") + `]}` }

func (s *site) score(user string, score int) client.Result {
	s.t.Helper()
	return s.Post(scores, scoreJSON(user, score)).Result()
}

func (s *site) seed(contestID string, users int) {
	s.t.Helper()
	require.NoError(s.t, s.instance(0).service.Seed(s.t.Context(), contestID, users, func(int) {}))
}

// ladder gives u1 to uN the scores N down to 1.
func (s *site) ladder(n int) {
	items := make([]string, n)
	for i := range items {
		items[i] = scoreJSON(fmt.Sprint("u", i+1), n-i)
	}
	s.Post(scores+"/batch", batchJSON(items)).Expect(http.StatusOK)
}

// read gets a board by every path that the site has, and checks that they
// agree. The ordinary read is first, before a forced miss can mend the cache.
func (s *site) read(path string) client.Board {
	s.t.Helper()
	first := s.Public().Get(path)
	for _, in := range s.instances {
		require.Equal(s.t, first.Body, in.Public().Get(path).Body, path)
	}
	sources := []string{"index", "scan"}
	if strings.Contains(path, "/leaderboard/") {
		sources = []string{"count", "ranges"}
	} else if s.redis.url != "" {
		sources = append(sources, "zset", "miss", "cache")
	}
	for _, source := range sources {
		require.Equal(s.t, first.Body, s.Public().Get(withParam(path, "source="+source)).Body, "%s from %s", path, source)
	}
	return first.Board()
}

// wholeBoard follows a page's cursors to the end.
func (s *site) wholeBoard(path string) (all client.Entries) {
	for page := s.Get(path).Board(); ; page = s.Get(path + "&cursor=" + page.NextCursor).Board() {
		if all = append(all, page.Entries...); page.NextCursor == "" {
			return all
		}
	}
}

func withParam(path, param string) string {
	if strings.Contains(path, "?") {
		return path + "&" + param
	}
	return path + "?" + param
}

// expectBoard checks the first page, given as "1 mary 130, 2 bob 90".
func (s *site) expectBoard(want string) {
	s.t.Helper()
	require.Equal(s.t, want, s.read(board).Entries.String())
}

// patience bounds a wait for something that must come. It is not a measure of speed.
const patience, poll = 30 * time.Second, 20 * time.Millisecond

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
