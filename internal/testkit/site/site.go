// Package site is the fixture for tests of the whole service. It runs instances
// in the test's own process, on real stores, and calls them over HTTP:
//
//	func TestTheHigherScoreLeads(t *testing.T) {
//		site.Everywhere(t, func(t *testing.T, s *site.Site) {
//			s.Create(`{}`)
//			s.Score("A", 1)
//			s.Score("B", 2)
//			s.ExpectBoard("1 B 2, 2 A 1")
//		})
//	}
//
// It imports the service, so the service's own packages use it from external
// test packages, such as read_test. Their TestMain calls [testkit.Main].
package site

import (
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/controller"
	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/repository/ranges"
	"github.com/leaderboard-dev/leaderboard/service"
)

// A Site is one database, perhaps a Redis, and the instances of the service
// that share them. Its Client calls the first instance.
type Site struct {
	testkit.Client
	Instances []*Instance
	Router    *gin.Engine // of the instance that started last
	Log       *slog.Logger

	DSN   string // empty on SQLite
	File  string // of SQLite
	Redis Redis  // with no URL if there is none

	ScopedKeys controller.Grants // for the instances that start from now on
	// Partitions is how many the contests get that are created from now on, unless they say so themselves.
	Partitions int
	// BoardMemory is that of the instances that start from now on.
	BoardMemory int64

	eventIDs atomic.Int64
	skew     atomic.Int64 // of every instance's clock, in nanoseconds
}

// An Instance is one running copy of the service. Its Client calls it over
// HTTP, and the other fields let a test go around the API.
type Instance struct {
	testkit.Client
	Service *service.Service
	DB      *repository.DB
	Cache   *cache.Cache // nil without Redis
}

// Everywhere runs a test on each kind of deployment: MySQL with Redis, MySQL
// alone, and SQLite. MySQL alone holds no boards in memory, and so tests the counted ranges.
func Everywhere(t *testing.T, test func(*testing.T, *Site)) {
	t.Run("mysql+redis", func(t *testing.T) { test(t, Cached(t)) })
	t.Run("mysql", func(t *testing.T) { test(t, WithoutMemory(t, NewDatabase(t), Redis{}, 1)) })
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
}

// Cached starts two instances on MySQL and Redis.
func Cached(t *testing.T) *Site {
	return New(t, NewDatabase(t), NewRedis(t), 2)
}

// SQLite starts one instance on SQLite. It needs no server, so it also runs under -short.
func SQLite(t *testing.T) *Site { return New(t, "", Redis{}, 1) }

// New starts instances on the given stores, and stops them when the test ends.
// An empty DSN means SQLite, and the zero Redis means no cache.
func New(t *testing.T, dsn string, redis Redis, instances int) *Site {
	return newSite(t, dsn, redis, instances, DefaultBoardMemory)
}

// DefaultBoardMemory is that of `serve`.
const DefaultBoardMemory = 256_000_000

// WithoutMemory is [New] for instances that hold no boards, so that the database answers every read below the top.
func WithoutMemory(t *testing.T, dsn string, redis Redis, instances int) *Site {
	return newSite(t, dsn, redis, instances, 0)
}

func newSite(t *testing.T, dsn string, redis Redis, instances int, boardMemory int64) *Site {
	s := &Site{
		DSN: dsn, File: filepath.Join(t.TempDir(), "test.db"), Redis: redis,
		Partitions: suitePartitions, BoardMemory: boardMemory,
	}
	s.T = t
	s.Log = slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	if dsn == "" {
		file, err := migratedSQLite()
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(s.File, file, 0o600))
	}
	for range instances {
		s.Instances = append(s.Instances, s.Start())
	}
	s.Client = s.Instances[0].Client
	return s
}

// Start runs one more instance.
func (s *Site) Start() *Instance { return s.start(s.Redis.URL) }

// StartWithoutRedis runs one more instance that does not know of the cache. To
// the others, it is an instance whose every cache update is lost.
func (s *Site) StartWithoutRedis() *Instance { return s.start("") }

func (s *Site) start(redisURL string) *Instance {
	t, log, in := s.T, s.Log, &Instance{}
	var err error
	if s.DSN != "" {
		in.DB, err = repository.OpenMySQL(s.DSN)
	} else {
		in.DB, err = repository.OpenSQLite(s.File)
	}
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, in.DB.Close()) })
	in.DB.Shape = ranges.Shape{Entries: 4, Fanout: 4} // so that small boards have deep trees
	_, err = in.DB.Migrate(t.Context())
	require.NoError(t, err)
	if redisURL != "" {
		in.Cache, err = cache.Open(redisURL, log)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, in.Cache.Close()) })
	}
	in.Service = service.New(service.Config{DB: in.DB, Cache: in.Cache, Log: log, Now: s.Now, BoardMemory: s.BoardMemory})
	t.Cleanup(in.Service.Close)
	s.Router = controller.New(controller.Config{
		Service: in.Service, Log: log, APIKeys: []string{"an-older-key", testkit.APIKey}, ReadKeys: []string{ReadKey}, Compare: true,
		ScopedKeys: s.ScopedKeys,
	})
	server := httptest.NewServer(s.Router)
	t.Cleanup(server.Close)
	in.Client = testkit.NewClient(t, server.URL)
	in.Check, in.Adapt = SpecChecker(t), s.adaptToPartitions
	return in
}

// Now is the time on the instances' clock.
func (s *Site) Now() time.Time { return time.Now().Add(time.Duration(s.skew.Load())) }

// SetClock sets the instances' clock, which runs on from there.
func (s *Site) SetClock(now time.Time) { s.skew.Store(int64(time.Until(now))) }

// Instance returns instance n, modulo their number, so that a counter spreads calls.
func (s *Site) Instance(n int) *Instance { return s.Instances[n%len(s.Instances)] }
