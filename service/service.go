// Package service decides what happens in which order.
//
// A write waits in its contest's queue, is committed with all that waited
// beside it, updates the cache and is then answered (queue.go, write.go).
// A read is answered from the cached top of its board if that is current and
// reaches far enough (page.go, top.go). If not, it shares one reading of a deep
// cache or of the database with those that wait beside it (sheet.go).
package service

import (
	"cmp"
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/internal/budget"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

const (
	readTimeout  = 3 * time.Second
	writeTimeout = 10 * time.Second
	// slowTimeout is for work that is slow on purpose: the baselines of a
	// comparison, and bulk loads.
	slowTimeout = time.Minute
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
}

// A Service is one instance. It holds nothing that it could not lose.
type Service struct {
	db    *repository.DB
	cache *cache.Cache // nil if there is none
	log   *slog.Logger
	clock func() time.Time

	writes         *writeQueues
	snapshots      *gate
	lookups        *gate
	topProfiles    *gate
	longReplays    *semaphore.Weighted
	heads          plainRelay[headQuestion, cache.Head]
	loads          plainRelay[BoardQuery, *top]
	contests       plainRelay[string, *ranking.Contest]
	deepSheets     sheets
	storedSheets   sheets
	fills          *fills
	feedWaiters    atomic.Int64
	exports        exportSlots
	largeReads     budget.Split[*gate]
	topics         topics
	batchSizes     prometheus.Histogram
	tops           *otter.Cache[boardID, *top]
	deepContests   *otter.Cache[string, *ranking.Contest] // as last seen; only a hint
	polledContests *otter.Cache[string, *ranking.Contest]
	profiles       *otter.Cache[string, ranking.Profile]
}

// New returns a Service. Background work is done only by [Service.RunJobs].
func New(c Config) *Service {
	s := &Service{
		db: c.DB, cache: c.Cache, log: cmp.Or(c.Log, slog.Default()), clock: c.Now,
		deepSheets: sheets{maxSpots: maxDeepSpots}, storedSheets: sheets{maxSpots: maxStoredSpots},
		deepContests: otter.Must(&otter.Options[string, *ranking.Contest]{MaximumSize: maxDeepContests}),
		fills:        newFills(), tops: newTops(), profiles: newProfiles(), batchSizes: newBatchSizes(),
		snapshots: newGate(snapshotWidths), lookups: newGate(lookupWidths), topProfiles: newGate(topProfileWidths),
		longReplays: semaphore.NewWeighted(maxLongReplays), polledContests: newPolledContests(),
		topics: newTopics(), exports: newExportSlots(), largeReads: newLargeReads(),
	}
	if s.clock == nil {
		s.clock = time.Now
	}
	s.writes = newWriteQueues(cmp.Or(c.WriteBatch, DefaultWriteBatch), s.commitBatch)
	return s
}

// Close answers every queued write, refuses new ones and stops filling the cache.
func (s *Service) Close() {
	s.writes.close()
	s.fills.close()
}

// Ready reports whether the database answers. Redis is not needed.
func (s *Service) Ready(ctx context.Context) error {
	ctx, cancel := within(ctx, readTimeout)
	defer cancel()
	return s.db.Ping(ctx)
}

func (s *Service) now() ranking.Instant { return ranking.InstantOf(s.clock()) }

// within bounds work by time alone. A client that hangs up may be sharing the
// work with others, and cancelling a query would only cost its connection.
func within(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), limit)
}

// admit calls fn when it is the contest's turn at a gate of the database.
func admit(ctx context.Context, g *gate, contestID string, limit time.Duration, fn func(context.Context) error) error {
	defer traceOf(ctx).database(time.Now())
	ctx, cancel := within(ctx, limit)
	defer cancel()
	leave, err := g.enter(contestID, limit*2/3) // the rest is for the read itself
	if err != nil {
		return err
	}
	defer leave()
	return fn(ctx)
}

// read calls fn with a snapshot of a contest.
func (s *Service) read(ctx context.Context, contestID string, limit time.Duration, fn func(*repository.Snapshot) error) error {
	return admit(ctx, s.snapshots, contestID, limit, func(ctx context.Context) error { return s.db.Read(ctx, contestID, fn) })
}

// readLocked calls fn with a snapshot that stays current, since writes wait for it.
func (s *Service) readLocked(ctx context.Context, contestID string, fn func(*repository.Snapshot) error) error {
	ctx, cancel := within(ctx, writeTimeout)
	defer cancel()
	var failure error // kept apart, as it may be Redis's
	_, err := s.db.Write(ctx, contestID, func(tx *repository.Tx) error {
		failure = fn(&tx.Snapshot)
		return repository.ErrUnchanged
	})
	return cmp.Or(err, failure)
}

// write calls fn with a contest locked, and commits.
func (s *Service) write(ctx context.Context, contestID string, limit time.Duration, fn func(*repository.Tx) error) (*ranking.Contest, error) {
	return s.commit(ctx, limit, func(ctx context.Context) (ranking.Commit, error) { return s.db.Write(ctx, contestID, fn) })
}

// commit makes every change between a contest's creation and its deletion: in
// the database, then in the cache. Even if nothing changed the cache is told the
// version, because the reply may vouch for a commit that another instance has
// yet to apply.
func (s *Service) commit(ctx context.Context, limit time.Duration, transact func(context.Context) (ranking.Commit, error)) (*ranking.Contest, error) {
	ctx, cancel := within(ctx, limit)
	defer cancel()
	start := time.Now()
	commit, err := transact(ctx)
	traceOf(ctx).database(start)
	if err != nil {
		return nil, err
	}
	if s.cache != nil {
		defer traceOf(ctx).redis(time.Now())
		s.cacheFailed(s.cache.Apply(ctx, commit))
	}
	return &commit.Contest, nil
}

// cacheFailed notes an error that no client needs to hear of: a cache that
// missed an update is found out within cache.TrustFor.
func (s *Service) cacheFailed(err error) bool {
	if err != nil {
		s.log.Debug("cache call failed", "error", err)
	}
	return err != nil
}
