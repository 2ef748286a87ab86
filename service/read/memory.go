package read

import (
	"context"
	"errors"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/repository/memory"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// withHeld calls fn with a board that this instance holds whole, or returns [store.ErrBypass]. That
// costs one question for the partition's version, which all who wait together share.
func (r *Reader) withHeld(
	ctx context.Context, q Query, fn func(*ranking.Partition, *memory.Entries) error,
) (p *ranking.Partition, board ranking.Board, err error) {
	if !r.memory.HoldsAny(q.ContestID) {
		return nil, board, store.ErrBypass
	}
	current, err := r.currentPartition(ctx, q)
	if err != nil {
		return nil, board, err
	}
	board, err = r.chooseBoard(q, current)
	held := r.memory.Get(memory.ID{PartitionID: q.ContestID, Board: board})
	if err != nil || held == nil {
		return nil, board, store.ErrBypass
	}
	isServed := held.AtOrAfter(current.Version, snapshotsOf(ctx, r.store), func(at *ranking.Partition, e *memory.Entries) {
		p, err = at, fn(at, e)
	})
	if !isServed || err != nil || p.Version != current.Version && !r.stillChooses(q, p, board) {
		return nil, board, store.ErrBypass
	}
	return p, board, nil
}

// fromMemory is the layer of the boards that are held.
func (r *Reader) fromMemory(ctx context.Context, q Query, selection ranking.Selection) (*Page, error) {
	if q.wantsDetails() {
		return nil, store.ErrBypass
	}
	var runs []ranking.Run
	var total int64
	p, board, err := r.withHeld(ctx, q, func(at *ranking.Partition, e *memory.Entries) (err error) {
		total = e.Total()
		runs, err = at.Runs(e, selection.Lookups())
		return err
	})
	if err != nil {
		return nil, err
	}

	store.TraceCache(ctx, store.Bypass)
	r.memoryReads.Add(1)
	if _, isPart := selection.(partialSelection); isPart {
		return &Page{Contest: p, Board: board, Total: total, answer: answer{runs: runs}}, nil
	}
	run, err := selection.Pick(runs)
	if err != nil {
		return nil, err
	}
	byUser, err := r.profiles.ForBoard(ctx, p, board, UsersIn(&run))
	return newPage(p, board, q.periodName(board), total, run, byUser, details{}), err
}

// MemoryReads returns how many reads of a partition memory has answered.
func (r *Reader) MemoryReads() int64 { return r.memoryReads.Load() }

// currentPartition returns a partition's version and settings: from Redis, or else from the database.
func (r *Reader) currentPartition(ctx context.Context, q Query) (*ranking.Partition, error) {
	if r.cache != nil && !q.Fresh {
		head, err := r.cachedVersion(ctx, q)
		if !errors.Is(err, store.ErrBypass) && (err != nil || head.Partition != nil) {
			return head.Partition, err
		}
	}
	return r.store.Partition(ctx, q.ContestID)
}

// memoryQueue is the store's queue for filling boards and catching up, so that neither waits behind a contest's readers.
const memoryQueue = "/memory/"

func snapshotsOf(ctx context.Context, s *store.Store) memory.Snapshots {
	return func(id memory.ID, fn func(memory.Source) error) error {
		queue := memoryQueue + ranking.ContestOf(id.PartitionID)
		return s.ReadInQueue(ctx, queue, id.PartitionID, store.ReadTimeout, func(snapshot *repository.Snapshot) error {
			return fn(snapshot.MemorySource(id.Board))
		})
	}
}
