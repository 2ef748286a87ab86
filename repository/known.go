package repository

import (
	"context"
	"maps"

	"github.com/maypok86/otter/v2"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository/ranges"
)

// Every commit gives its partition a new version. So whatever an instance has read or
// written at one version is still true for as long as the database has that version.

const (
	// maxKnownBytes bounds what is remembered in all. Most partitions take about 1.5 KB.
	maxKnownBytes = 24 << 20
	// rootBytes is a root in its map, with the longest name that a board can have.
	rootBytes = 512
	// maxRootsOfPartition bounds the boards of one partition, since a reader can make up their names.
	maxRootsOfPartition = 32
)

// A knownState is a partition and the roots of some of its boards, at one committed
// version. It is shared, and never changed.
type knownState struct {
	partition ranking.Partition
	roots     map[ranking.Board]root
}

type root struct {
	height int
	ranges.Range
}

func newKnownStates() limit.Cache[string, *knownState] {
	return otter.Must(&otter.Options[string, *knownState]{
		MaximumWeight: maxKnownBytes,
		Weigher: func(_ string, k *knownState) uint32 {
			return uint32(k.partition.Size() + rootBytes*len(k.roots))
		},
	})
}

// rootsAt returns the roots that are known at the version of p.
func (db *DB) rootsAt(p *ranking.Partition) map[ranking.Board]root {
	if known, ok := db.known.GetIfPresent(p.ID); ok && known.partition.Version == p.Version {
		return known.roots
	}
	return nil
}

// state adds the boards that a snapshot has loaded to the roots that it began with.
func (s *Snapshot) state() *knownState {
	state := &knownState{partition: *s.Partition, roots: map[ranking.Board]root{}}
	maps.Copy(state.roots, s.knownRoots)
	for b, st := range s.boards {
		if len(state.roots) < maxRootsOfPartition {
			state.roots[b] = root{st.tree.Height, st.tree.Root}
		}
	}
	return state
}

// remember keeps what a reader has learned. It does nothing if the state is no longer
// the one from before the read, since a commit may have left a newer one.
func (s *Snapshot) remember(before *knownState) {
	state := s.state()
	// A league has no root, so its reader may have learned nothing but the partition.
	if before != nil && before.partition.Version == s.Partition.Version && len(state.roots) == len(s.knownRoots) {
		return
	}
	s.db.known.Compute(s.Partition.ID, func(current *knownState, _ bool) (*knownState, otter.ComputeOp) {
		if current != before {
			return nil, otter.CancelOp
		}
		return state, otter.WriteOp
	})
}

// ReadOptimistically is [DB.Read] in fewer round trips, for a short read of a [Standing].
// It first calls fn on the partition as this instance last saw it, under a [guard] and with no transaction.
// If the partition has changed since, or if fn fails, it calls fn again on a true
// snapshot. So fn must keep nothing from an earlier call, and must not change the partition.
func (db *DB) ReadOptimistically(ctx context.Context, partitionID string, fn func(*Snapshot) error) error {
	known, _ := db.known.GetIfPresent(partitionID)
	if known != nil && db.takesSeveralStatements() {
		g := db.newGuard(ctx, db.pools.Reads, &known.partition)
		s := &Snapshot{Partition: &known.partition, db: db, sql: g.session(), knownRoots: known.roots}
		s.cachedPending, _ = db.pending.GetIfPresent(partitionID)
		if fn(s) == nil && g.confirm() == nil {
			s.remember(known)
			return nil
		}
	}
	return db.Read(ctx, partitionID, func(s *Snapshot) error {
		s.knownRoots = db.rootsAt(s.Partition)
		err := fn(s)
		if err == nil {
			s.remember(known)
		}
		return err
	})
}
