package read

import (
	"context"
	"errors"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/repository/memory"
	"github.com/leaderboard-dev/leaderboard/service/profiles"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

const (
	// maxDatabaseLookups is how many lookups share one snapshot. It is small because full
	// batches run side by side, and so keep several connections busy.
	maxDatabaseLookups = 12
	// maxOrdinaryCells take about half a megabyte. A read of more cells can take fifty
	// times that, so only a few such reads run at once.
	maxOrdinaryCells = 3000
	// maxReplyCells bounds the cells that one read may ask for.
	maxReplyCells = 100_000
)

var errTooManyCells = ranking.InvalidField("tasks",
	"would list more than %d cells; ask for fewer entries", maxReplyCells)

// A boardOpener calls fn with the board that a query means. It may call fn twice.
type boardOpener func(ctx context.Context, q Query, fn func(Standing) error) error

// withOptimistic opens a board as it is now.
func (r *Reader) withOptimistic(ctx context.Context, q Query, fn func(Standing) error) error {
	return r.store.ReadOptimistically(ctx, q.ContestID, r.onBoard(q, func(st *repository.Standing) error { return fn(st) }))
}

// withCurrent is [Reader.withOptimistic], and asks for the board to be held in memory from now on.
func (r *Reader) withCurrent(ctx context.Context, q Query, fn func(Standing) error) error {
	return r.withOptimistic(ctx, q, func(st Standing) error {
		err := fn(st)
		if p, board := st.Subject(); err == nil && !q.wantsDetails() {
			r.memory.Want(memory.ID{PartitionID: p.ID, Board: board}, p.Version, st.Total(), 1)
		}
		return err
	})
}

// A database is the last layer. It reads selections from snapshots, by the index and the counted ranges.
type database struct {
	withBoard  boardOpener
	batches    *batcher
	largeReads limit.PerAudience[*limit.Gate]
}

func newDatabase(p *profiles.Profiles, withBoard boardOpener) database {
	return database{
		withBoard: withBoard, batches: &batcher{profiles: p, maxLookups: maxDatabaseLookups},
		largeReads: limit.PerAudience[*limit.Gate]{Public: limit.NewGate(1, 2), Keyed: limit.NewGate(1, 2)},
	}
}

func (d database) read(ctx context.Context, q Query, selection ranking.Selection) (*Page, error) {
	store.TraceCache(ctx, store.Bypass)
	return d.batches.read(ctx, q, selection, func(ctx context.Context, lookups []ranking.Lookup) (*batch, error) {
		b, err := d.readBatch(ctx, q, lookups, maxOrdinaryCells)
		if errors.Is(err, repository.ErrTooManyCells) {
			return d.readLargeBatch(ctx, q, lookups)
		}
		return b, err
	})
}

func (d database) readBatch(ctx context.Context, q Query, lookups []ranking.Lookup, maxCells int) (*batch, error) {
	b := new(batch)
	return b, d.withBoard(ctx, q, func(st Standing) error {
		b.partition, b.board = st.Subject()
		runs, err := b.partition.Runs(st, lookups)
		b.total, b.runs = st.Total(), nil // An optimistic read may call this function twice.
		for i := range runs {
			b.runs = append(b.runs, &runs[i])
		}
		if err == nil && q.Tasks {
			b.cells, err = st.CellsUpTo(UsersIn(b.runs...), maxCells)
		}
		if err == nil && q.Tasks {
			b.totals, err = st.TaskTotals()
		}
		if err == nil && q.Metadata {
			b.metadata, err = st.Metadata(EntriesIn(runs...))
		}
		return err
	})
}

// readLargeBatch keeps its slot until it has the profiles too. Large batches could
// otherwise pile up in memory while they wait for those.
func (d database) readLargeBatch(ctx context.Context, q Query, lookups []ranking.Lookup) (*batch, error) {
	leave, err := d.largeReads.For(q.Trusted).Enter(ranking.ContestOf(q.ContestID), store.ReadTimeout)
	if err != nil {
		return nil, err
	}
	defer leave()
	b, err := d.readBatch(ctx, q, lookups, maxReplyCells)
	if errors.Is(err, repository.ErrTooManyCells) {
		return nil, errTooManyCells
	}
	if err == nil {
		b.loadProfiles(ctx, d.batches.profiles.ForPage)
	}
	return b, err
}
