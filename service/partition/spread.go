package partition

import (
	"context"
	"errors"

	json "github.com/go-json-experiment/json/v1"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// A change of a contest as a whole is committed to partition 0, together with a job. That job
// then repeats it in each of the others, so a crash or an absent shard only delays it. Meanwhile the
// partitions have different change counts, and are not read together. One change is under way at a time.

const (
	// spreadWidth is how many partitions are changed at once. It leaves most connections to other writers.
	spreadWidth = 4
	// maxEarlierChanges is how many unfinished changes of other callers [Spreader.Change] completes before
	// it gives up on its own.
	maxEarlierChanges = 8
)

// A Spreader creates, changes and deletes all the partitions of a contest together.
type Spreader struct {
	db       *repository.DB
	store    *store.Store
	openings store.SharedCalls[opening, *ranking.Partition]
}

// NewSpreader returns a Spreader.
func NewSpreader(db *repository.DB, s *store.Store) *Spreader { return &Spreader{db: db, store: s} }

var errUnfinished = errors.New("an earlier change has yet to reach all partitions")

// Change is [store.Store.Write] for settings and seals. fn is given partition 0, and returns
// the seal or unseal that it has appended, if any. After a 503 the change may still come about.
func (s *Spreader) Change(
	ctx context.Context, id string, fn func(*repository.Tx) (ranking.Change, error),
) (*ranking.Partition, error) {
	for range maxEarlierChanges {
		p, err := s.store.Write(ctx, id, store.WriteTimeout, func(tx *repository.Tx) error {
			if err := checkFinished(tx); err != nil {
				return err
			}
			change, err := fn(tx)
			if err != nil {
				return err
			}
			return s.begin(tx, change)
		})
		if err == nil {
			return p, s.Finish(ctx, p)
		}
		if !errors.Is(err, errUnfinished) {
			return nil, err
		}
		if err := s.Step(ctx, id); err != nil {
			return nil, err
		}
	}
	return nil, ranking.ErrChanging
}

func checkFinished(tx *repository.Tx) error {
	if !tx.Partition.Partitions.Several() {
		return nil
	}
	_, found, err := tx.Job(repository.JobSpread)
	if found {
		return errUnfinished
	}
	return err
}

func (s *Spreader) begin(tx *repository.Tx, change ranking.Change) error {
	if !tx.Partition.Partitions.Several() {
		return nil
	}
	tx.Partition.Upkeep.Partitioning.ChangeCount++
	change.At = s.store.Now()
	progress, err := json.Marshal(change)
	if err != nil {
		return err
	}
	return tx.SaveJob(repository.JobSpread, change.At, string(progress))
}

type opening struct {
	contestID string
	refusal   ranking.UnopenedError
}

// Open opens every partition of a contest to the kind of write that one of them refused as unopened. If
// that partition had yet to follow a change of settings, Open only brings it up to date, since the new
// settings may refuse the write. Either way the caller must try the write again.
func (s *Spreader) Open(ctx context.Context, id string, refusal ranking.UnopenedError) error {
	_, err := s.openings.Do(ctx, opening{id, refusal}, func(ctx context.Context) (*ranking.Partition, error) {
		return s.Change(ctx, id, func(tx *repository.Tx) (ranking.Change, error) {
			if !tx.Partition.Open(refusal) {
				return ranking.Change{}, repository.ErrUnchanged
			}
			return ranking.Change{}, nil
		})
	})
	return err
}

// AnnounceTrimming tells every partition of a contest that events are about to be trimmed.
func (s *Spreader) AnnounceTrimming(ctx context.Context, id string) error {
	_, err := s.Change(ctx, id, func(tx *repository.Tx) (ranking.Change, error) {
		if tx.Partition.Upkeep.Partitioning.Trims {
			return ranking.Change{}, repository.ErrUnchanged
		}
		tx.Partition.Upkeep.Partitioning.Trims = true
		return ranking.Change{}, nil
	})
	return err
}

// Finish takes any change that is under way to the rest of a contest's partitions.
func (s *Spreader) Finish(ctx context.Context, p *ranking.Partition) error {
	if !p.Partitions.Several() {
		return nil
	}
	return s.Step(ctx, p.ID)
}

// Step runs a contest's spread job to its end, if it has one. A partition that fails holds up no other.
func (s *Spreader) Step(ctx context.Context, id string) error {
	var first *ranking.Partition
	var job repository.Job
	var found bool
	// This waits in no queue, so that a crowd of readers cannot keep a contest from being frozen.
	reading, cancel := store.WithOwnTimeout(ctx, store.ReadTimeout)
	defer cancel()
	err := s.db.Read(reading, id, func(snapshot *repository.Snapshot) (err error) {
		first = snapshot.Partition
		job, found, err = snapshot.Job(repository.JobSpread)
		return err
	})
	if err != nil || !found {
		return err
	}
	var change ranking.Change
	if err := json.Unmarshal([]byte(job.Progress), &change); err != nil {
		return err
	}
	err = store.SideBySide(ctx, first.Partitions.Count()-1, spreadWidth, func(ctx context.Context, i int) error {
		if first.Upkeep.Partitioning.ChangeCount == creation {
			return s.createPartition(ctx, first, i+1)
		}
		return s.follow(ctx, first, i+1, change)
	})
	if err != nil {
		return err
	}
	_, err = s.store.Write(ctx, id, store.WriteTimeout, func(tx *repository.Tx) error {
		if tx.Partition.Upkeep.Partitioning != first.Upkeep.Partitioning { // The job is now that of a later change.
			return repository.ErrUnchanged
		}
		return tx.EndJob(repository.JobSpread)
	})
	return err
}

func (s *Spreader) follow(ctx context.Context, first *ranking.Partition, partition int, change ranking.Change) error {
	partitionID := ranking.PartitionID(first.ID, partition)
	_, err := s.store.Write(ctx, partitionID, store.WriteTimeout, func(tx *repository.Tx) error {
		isCurrent := tx.Partition.Upkeep.Partitioning.ChangeCount >= first.Upkeep.Partitioning.ChangeCount
		if !belongTogether(tx.Partition, first) || isCurrent {
			return repository.ErrUnchanged // Another instance has done the job meanwhile.
		}
		changed := tx.Partition.Diff(first.Settings)
		events, build := tx.Partition.Follow(first, change)
		if err := tx.Append(events); err != nil {
			return err
		}
		return s.store.ScheduleJobs(tx, changed, build)
	})
	return err
}

// belongTogether reports whether two partitions are of one contest, and not of two that have had the same
// id.
func belongTogether(a, b *ranking.Partition) bool {
	return a.Upkeep.Partitioning.Origin == b.Upkeep.Partitioning.Origin
}
