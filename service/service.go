// Package service is everything that the leaderboard does, without HTTP. It only
// wires together the packages below it, each of which has one job.
//
// The two main paths are one file each:
//
//   - read/top.go reads the top 50: from the cache, or else from the index, which fills the cache.
//   - write/addscore.go adds a score: commit, then ZADD and trim.
package service

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/repository/memory"
	"github.com/leaderboard-dev/leaderboard/service/audit"
	"github.com/leaderboard-dev/leaderboard/service/contests"
	"github.com/leaderboard-dev/leaderboard/service/demo"
	"github.com/leaderboard-dev/leaderboard/service/erase"
	"github.com/leaderboard-dev/leaderboard/service/export"
	"github.com/leaderboard-dev/leaderboard/service/feeds/clics"
	"github.com/leaderboard-dev/leaderboard/service/feeds/ingest"
	"github.com/leaderboard-dev/leaderboard/service/importer"
	"github.com/leaderboard-dev/leaderboard/service/jobs"
	"github.com/leaderboard-dev/leaderboard/service/keys"
	"github.com/leaderboard-dev/leaderboard/service/live"
	"github.com/leaderboard-dev/leaderboard/service/partition"
	"github.com/leaderboard-dev/leaderboard/service/profiles"
	"github.com/leaderboard-dev/leaderboard/service/read"
	"github.com/leaderboard-dev/leaderboard/service/series"
	"github.com/leaderboard-dev/leaderboard/service/store"
	"github.com/leaderboard-dev/leaderboard/service/write"
)

const (
	// defaultWriteBatch is the default of [Config.WriteBatch].
	defaultWriteBatch = 1000
	// MaxWriteBatch keeps a batch's lists of ids small enough for one SQL statement.
	MaxWriteBatch = 5000
)

// Config is what a Service is made of. Only DB is required.
type Config struct {
	DB    *repository.DB
	Cache *cache.Cache
	Log   *slog.Logger
	// WriteBatch is the most events that share a transaction. One request is never split, even if it has
	// more.
	WriteBatch int
	// BoardMemory is how many bytes the boards that are held in memory may take. With zero, none is held.
	BoardMemory int64
	Now         func() time.Time
	// NoBackground is for a process that is frozen between calls, and so must leave no work
	// running. Such a Service fills no deep cache.
	NoBackground bool
}

// A Service is one instance. All its state is in the database, so it may be killed at any time.
type Service struct {
	Reader   *read.Reader
	Writer   *write.Writer
	Contests *contests.Manager
	Profiles *profiles.Profiles
	Keys     *keys.Keys
	Streams  *live.Streams
	Feed     *live.Feed
	Jobs     *jobs.Runner
	Store    *store.Store

	Importer *importer.Importer
	Exporter *export.Exporter
	CLICS    *clics.Follower
	Records  ingest.Counter
	Auditor  *audit.Auditor
	Eraser   *erase.Eraser
	Copier   partition.Copier
	Demo     *demo.Demo
	Seeder   *demo.Seeder

	db         *repository.DB
	cache      *cache.Cache // nil if there is none
	backfills  *read.Backfiller
	loader     *read.Loader // nil if no board is held in memory
	batchSizes prometheus.Histogram
}

// New returns a Service. Background work is done only by [jobs.Runner.Run].
func New(c Config) *Service {
	log := cmp.Or(c.Log, slog.Default())
	if c.Now == nil {
		c.Now = time.Now
	}
	if c.Cache != nil {
		c.Cache.Database = c.DB.Identity()
	}
	c.DB.Memory = memory.New(c.BoardMemory)
	s := &Service{db: c.DB, cache: c.Cache, batchSizes: newBatchSizes()}
	s.Store = store.New(c.DB, c.Cache, log, c.Now)
	s.Profiles = profiles.New(c.DB, s.Store)
	s.Keys = keys.New(c.DB, s.Store, !c.NoBackground)
	s.backfills = read.NewBackfiller(s.Store, c.Cache, log)
	if c.NoBackground {
		s.backfills.Close()
	}
	if c.BoardMemory > 0 {
		s.loader = read.StartLoader(s.Store, c.DB.Memory, s.Profiles, log)
	}
	longLogs := write.NewLongLogs(s.Store)
	spreader := partition.NewSpreader(c.DB, s.Store)
	updater := series.New(c.DB, s.Store)

	router := partition.NewRouter(s.Store)
	s.Reader = read.New(s.Store, router, c.Cache, c.DB.Memory, s.Profiles, s.backfills)
	writeBatch := cmp.Or(c.WriteBatch, defaultWriteBatch)
	s.Writer = write.New(s.Store, router, s.Reader, spreader, longLogs, writeBatch, s.batchSizes)
	s.Jobs = jobs.New(c.DB, s.Store, c.Cache, updater, spreader, longLogs, log)
	s.Contests = contests.New(c.DB, s.Store, spreader, updater, s.Jobs)

	s.Streams = live.NewStreams(s.Store, s.Reader)
	s.Feed = live.NewFeed(s.Store, router)
	s.Auditor = audit.New(s.Store, c.Cache, s.backfills, longLogs, log)
	s.Eraser = erase.New(c.DB, s.Store, c.Cache, s.Profiles, updater)
	s.Importer = importer.New(s.Store, s.Writer, s.Profiles, s.Contests.Configure)
	s.Exporter = export.New(c.DB, s.Store, s.Reader, s.Profiles)
	s.CLICS = clics.NewFollower(s.Store, s.Contests, s.Writer)
	s.Copier = partition.Copier{Store: s.Store, Spreader: spreader, Ensure: s.Contests.Ensure, RunJob: s.Jobs.Finish}
	s.Records = ingest.Counter{Submit: s.Writer.Submit, Contests: s.Contests}
	s.Demo = demo.New(s.Store, s.Contests, s.Writer, s.Reader, s.Profiles, log)
	s.Seeder = demo.NewSeeder(s.Contests, s.Writer)
	return s
}

// Close answers every queued write, refuses new ones and stops filling the cache and memory.
func (s *Service) Close() {
	s.Writer.Close()
	s.Keys.Close()
	s.backfills.Close()
	if s.loader != nil {
		s.loader.Close()
	}
}

// Ready reports whether the database answers. Redis is not needed.
func (s *Service) Ready(ctx context.Context) error {
	ctx, cancel := store.WithOwnTimeout(ctx, store.ReadTimeout)
	defer cancel()
	return s.db.Ping(ctx)
}
