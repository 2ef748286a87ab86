package partition

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// Partition 0 is created first and purged last, so it holds the contest's id for all of them.

// creation is the ChangeCount of a new contest.
const creation = 1

// Create stores a new contest, and reports false if its id is taken.
func (s *Spreader) Create(ctx context.Context, p *ranking.Partition) (created bool, err error) {
	if created, err = s.insert(ctx, p); !created {
		return false, err
	}
	return true, s.Finish(ctx, p)
}

func (s *Spreader) insert(ctx context.Context, p *ranking.Partition) (created bool, err error) {
	creating, cancel := store.WithOwnTimeout(ctx, store.WriteTimeout)
	defer cancel()
	if p.Partitions.Several() {
		p.Upkeep.Partitioning.ChangeCount = creation
	}
	created, err = s.db.CreatePartition(creating, p, func(tx *repository.Tx) error {
		err := s.store.ScheduleJobs(tx, ranking.DefaultSettings().Diff(p.Settings), false)
		if err == nil && p.Partitions.Several() && p.Number() == 0 {
			err = tx.SaveJob(repository.JobSpread, s.store.Now(), "{}")
		}
		return err
	})
	if created {
		s.store.DropCache(ctx, p.ID) // Redis may still hold an earlier contest of this id.
	}
	return created, err
}

// createPartition creates a partition other than the first. Its id may be taken by a leftover of an
// earlier contest that was deleted while it was being created. It then deletes the leftover and fails, so
// that the job tries again.
func (s *Spreader) createPartition(ctx context.Context, first *ranking.Partition, partition int) error {
	p := first.NewPartition(partition)
	if created, err := s.insert(ctx, p); created || err != nil {
		return err
	}
	other, err := s.store.PartitionAtOnce(ctx, p.ID)
	if ranking.IsNoContest(err) { // It is being purged.
		return ranking.ErrChanging
	}
	if err != nil || belongTogether(other, first) {
		return err
	}
	// The other partition may instead belong to a later contest. It cannot if our partition 0 still exists
	// after the other was read.
	current, err := s.store.PartitionAtOnce(ctx, first.ID)
	if err == nil && belongTogether(current, first) {
		err = s.deletePartition(ctx, other.ID, other)
	}
	return cmp.Or(err, error(ranking.ErrChanging))
}

// Delete makes a contest disappear, and returns it. A partition that it cannot reach is left to
// [Spreader.AwaitsPartitions].
func (s *Spreader) Delete(ctx context.Context, id string) (*ranking.Partition, error) {
	commit, err := s.store.Commit(ctx, id, store.WriteTimeout, (*repository.Tx).Delete)
	if err != nil {
		return nil, err
	}
	s.store.DropCache(ctx, id)
	others := commit.Partition.PartitionIDs()[1:]
	_ = store.SideBySide(ctx, len(others), spreadWidth, func(ctx context.Context, i int) error {
		return s.deletePartition(ctx, others[i], &commit.Partition)
	})
	return &commit.Partition, nil
}

func (s *Spreader) deletePartition(ctx context.Context, id string, of *ranking.Partition) error {
	_, err := s.store.Commit(ctx, id, store.WriteTimeout, func(tx *repository.Tx) error {
		if !belongTogether(tx.Partition, of) {
			return repository.ErrUnchanged
		}
		return tx.Delete()
	})
	s.store.DropCache(ctx, id)
	if ranking.IsNoContest(err) {
		return nil
	}
	return err
}

// AwaitsPartitions reports whether the purge of a deleted partition must wait for those of
// the others. It deletes any of them that [Spreader.Delete] has missed.
func (s *Spreader) AwaitsPartitions(ctx context.Context, id string) (bool, error) {
	ctx, cancel := store.WithOwnTimeout(ctx, store.SlowTimeout)
	defer cancel()
	first, err := s.db.DeletedPartition(ctx, id)
	if err != nil || !first.Partitions.Several() || first.Number() != 0 {
		return false, err
	}
	others := first.PartitionIDs()[1:]
	missed, err := s.db.Partitions(ctx, others)
	if err != nil {
		return true, err
	}
	// If the deleted partition 0 still holds the id after the others were read, they cannot belong to a
	// later contest.
	if current, err := s.db.DeletedPartition(ctx, id); err != nil || !belongTogether(current, first) {
		return true, err
	}
	for _, id := range slices.Sorted(maps.Keys(missed)) {
		if err := s.deletePartition(ctx, id, missed[id]); err != nil {
			return true, err
		}
	}
	return s.db.HasAnyPartition(ctx, others)
}
