package repository

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"math"
	"math/rand/v2"

	"github.com/maypok86/otter/v2"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository/ranges"
)

// Every commit gives its partition a new version. So whatever an instance has read or
// written at one version is still true for as long as the database has that version.

const (
	// maxRecentBytes bounds what is remembered in all. Most partitions take about 1.5 KB.
	maxRecentBytes = 24 << 20
	// rootBytes is a root in its map, with the longest name that a board can have.
	rootBytes = 512
	// maxRootsOfPartition bounds the boards of one partition, since a reader can make up their names.
	maxRootsOfPartition = 32
)

// A recentState is a partition and the roots of some of its boards, at one committed
// version. It is shared, and never changed.
type recentState struct {
	partition ranking.Partition
	roots     map[ranking.Board]root
	// epoch is kept from one version to the next only by this instance's own commits.
	// See [ranges.Memo.Epoch].
	epoch int64
}

type root struct {
	height int
	ranges.Range
}

func newRecentStates() limit.Cache[string, *recentState] {
	return otter.Must(&otter.Options[string, *recentState]{
		MaximumWeight: maxRecentBytes,
		Weigher: func(_ string, r *recentState) uint32 {
			return uint32(r.partition.Size() + rootBytes*len(r.roots))
		},
	})
}

// recentAt returns what is remembered at the version of p, or else begins a new epoch.
func (db *DB) recentAt(p *ranking.Partition) recentState {
	if recent, ok := db.recent.GetIfPresent(p.ID); ok && recent.partition.Version == p.Version {
		return *recent
	}
	return recentState{epoch: 1 + rand.Int64N(math.MaxInt64)}
}

// state adds the boards that a snapshot has loaded to those that it began with.
func (s *Snapshot) state() *recentState {
	state := &recentState{partition: *s.Partition, roots: map[ranking.Board]root{}, epoch: s.recent.epoch}
	maps.Copy(state.roots, s.recent.roots)
	for b, st := range s.boards {
		if len(state.roots) < maxRootsOfPartition {
			state.roots[b] = root{st.tree.Height, st.tree.Root}
		}
	}
	return state
}

// remember keeps what a reader has learned. It does nothing if the state is no longer
// the one from before the read, since a commit may have left a newer one.
func (s *Snapshot) remember(before *recentState) {
	state := s.state()
	if len(state.roots) == len(s.recent.roots) {
		return
	}
	s.db.recent.Compute(s.Partition.ID, func(current *recentState, _ bool) (*recentState, otter.ComputeOp) {
		if current != before {
			return nil, otter.CancelOp
		}
		return state, otter.WriteOp
	})
}

// ReadOptimistically is [DB.Read] in fewer round trips, for a short read of a [Standing].
// It first calls fn on the partition as this instance last saw it, with no transaction.
// If the partition has changed since, or if fn fails, it calls fn again on a true
// snapshot. So fn must keep nothing from an earlier call, and must not change the partition.
func (db *DB) ReadOptimistically(ctx context.Context, partitionID string, fn func(*Snapshot) error) error {
	recent, _ := db.recent.GetIfPresent(partitionID)
	if recent != nil && db.takesSeveralStatements() {
		g := &guess{DB: db.pools.Reads, partition: &recent.partition}
		s := &Snapshot{Partition: g.partition, db: db, sql: db.reads.WithContext(ctx), recent: *recent}
		s.sql.Statement.ConnPool = g
		s.cachedPending, _ = db.pending.GetIfPresent(partitionID)
		if fn(s) == nil && g.isConfirmed(ctx) {
			s.remember(recent)
			return nil
		}
	}
	return db.Read(ctx, partitionID, func(s *Snapshot) error {
		s.recent = db.recentAt(s.Partition)
		err := fn(s)
		if err == nil {
			s.remember(recent)
		}
		return err
	})
}

var errGuessFailed = errors.New("this read needs a true snapshot")

// A guess is a pool of connections that sends a check of the partition's version after
// each query, in the same packet. That version was committed before the query began.
// If it still stands after the query, nothing changed in between, and so the query
// has read what a snapshot would have.
type guess struct {
	*sql.DB
	partition          *ranking.Partition
	queries, confirmed int
}

const versionQuery = "SELECT version, nonce FROM contests WHERE contest_id = ? AND NOT deleted"

func (g *guess) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	g.queries++
	return g.DB.QueryContext(ctx, query+"; "+versionQuery, append(args, g.partition.ID)...)
}

// confirm reads the check that follows a query's rows.
func (g *guess) confirm(rows *sql.Rows) error {
	var stored ranking.Version
	isRead := rows.NextResultSet() && rows.Next() && rows.Scan(&stored.Counter, &stored.Nonce) == nil
	if !isRead || stored != g.partition.Version {
		return errGuessFailed
	}
	g.confirmed++
	return nil
}

// isConfirmed reports whether every query was confirmed. If memory alone gave the answer, it asks for the version.
func (g *guess) isConfirmed(ctx context.Context) bool {
	if g.queries > 0 {
		return g.confirmed == g.queries
	}
	var stored ranking.Version
	err := g.QueryRowContext(ctx, versionQuery, g.partition.ID).Scan(&stored.Counter, &stored.Nonce)
	return err == nil && stored == g.partition.Version
}
