// Package service is everything that the leaderboard does, without HTTP. It only
// wires together the packages under internal/, each of which has one job.
//
// The two main paths are one file each:
//
//   - internal/read/top.go reads the top 50: the cache, else the index, then fill.
//   - internal/write/addscore.go adds a score: commit, then ZADD and trim.
package service

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/internal/ingest"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/internal/audit"
	"github.com/leaderboard-dev/leaderboard/service/internal/backfill"
	"github.com/leaderboard-dev/leaderboard/service/internal/clics"
	"github.com/leaderboard-dev/leaderboard/service/internal/contests"
	"github.com/leaderboard-dev/leaderboard/service/internal/demo"
	"github.com/leaderboard-dev/leaderboard/service/internal/erase"
	"github.com/leaderboard-dev/leaderboard/service/internal/jobs"
	"github.com/leaderboard-dev/leaderboard/service/internal/live"
	"github.com/leaderboard-dev/leaderboard/service/internal/profiles"
	"github.com/leaderboard-dev/leaderboard/service/internal/read"
	"github.com/leaderboard-dev/leaderboard/service/internal/replay"
	"github.com/leaderboard-dev/leaderboard/service/internal/series"
	"github.com/leaderboard-dev/leaderboard/service/internal/spread"
	"github.com/leaderboard-dev/leaderboard/service/internal/store"
	"github.com/leaderboard-dev/leaderboard/service/internal/transfer"
	"github.com/leaderboard-dev/leaderboard/service/internal/write"
)

const (
	// DefaultWriteBatch is the default of [Config.WriteBatch].
	DefaultWriteBatch = 1000
	// MaxWriteBatch keeps every list of ids within what one statement takes.
	MaxWriteBatch = 5000
)

// Config is what a Service is made of. Only DB is required.
type Config struct {
	DB    *repository.DB
	Cache *cache.Cache
	Log   *slog.Logger
	// WriteBatch is the most events that share a transaction, unless they are
	// one request.
	WriteBatch int
	Now        func() time.Time
	// NoBackground is for a process that is frozen between calls, and so must leave no work
	// running. Such a Service fills no deep cache.
	NoBackground bool
}

// A Service is one instance. It holds nothing that it could not lose.
type Service struct {
	db         *repository.DB
	cache      *cache.Cache // nil if there is none
	batchSizes prometheus.Histogram

	Store     *store.Store
	Profiles  *profiles.Profiles
	backfills *backfill.Backfiller
	Reader    *read.Reader
	Writer    *write.Writer
	Jobs      *jobs.Runner
	Contests  *contests.Manager
	Streams   *live.Streams
	Feed      *live.Feed
	Auditor   *audit.Auditor
	Eraser    *erase.Eraser
	Importer  *transfer.Importer
	Exporter  *transfer.Exporter
	CLICS     *clics.Follower
	Records   ingest.Counter
	Demo      *demo.Demo
	Seeder    *demo.Seeder
}

// New returns a Service. Background work is done only by [Service.RunJobs].
func New(c Config) *Service {
	log := cmp.Or(c.Log, slog.Default())
	if c.Now == nil {
		c.Now = time.Now
	}
	if c.Cache != nil {
		c.Cache.Database = c.DB.Identity()
	}
	s := &Service{db: c.DB, cache: c.Cache, batchSizes: newBatchSizes()}
	s.Store = store.New(c.DB, c.Cache, log, c.Now)
	s.Profiles = profiles.New(c.DB, s.Store)
	s.backfills = backfill.New(s.Store, c.Cache, log)
	if c.NoBackground {
		s.backfills.Close()
	}
	longLogs := replay.New(s.Store)
	spreader := spread.New(c.DB, s.Store)
	updater := series.New(c.DB, s.Store)

	s.Reader = read.New(s.Store, c.Cache, s.Profiles, s.backfills)
	s.Writer = write.New(s.Store, s.Reader, spreader, longLogs, cmp.Or(c.WriteBatch, DefaultWriteBatch), s.batchSizes)
	s.Jobs = jobs.New(c.DB, s.Store, c.Cache, updater, spreader, longLogs, log)
	s.Contests = contests.New(c.DB, s.Store, spreader, updater, s.Jobs)

	s.Streams = live.NewStreams(s.Store, s.Reader)
	s.Feed = live.NewFeed(s.Store)
	s.Auditor = audit.New(s.Store, c.Cache, s.backfills, longLogs, log)
	s.Eraser = erase.New(c.DB, s.Store, c.Cache, s.Profiles, updater)
	s.Importer = transfer.NewImporter(s.Store, s.Writer, s.Profiles)
	s.Exporter = transfer.NewExporter(s.Store, s.Reader, s.Profiles)
	s.CLICS = clics.NewFollower(s.Store, s.Contests, s.Writer)
	s.Records = ingest.Counter{Submit: s.Writer.Submit, Contests: s.Contests}
	s.Demo = demo.New(s.Store, s.Contests, s.Writer, s.Reader, s.Profiles, log)
	s.Seeder = demo.NewSeeder(c.DB, s.Store, s.Contests, s.Writer, log)
	return s
}

// Close answers every queued write, refuses new ones and stops filling the cache.
func (s *Service) Close() {
	s.Writer.Close()
	s.backfills.Close()
}

// Ready reports whether the database answers. Redis is not needed.
func (s *Service) Ready(ctx context.Context) error {
	ctx, cancel := store.Within(ctx, store.ReadTimeout)
	defer cancel()
	return s.db.Ping(ctx)
}
