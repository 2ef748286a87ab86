package partition

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// A contest gets more partitions by being copied into a new contest. The new count is a multiple of the
// old, so each new partition takes its users from just one old partition. Its log is the old one's with
// the other users left out, so every seal keeps its place among the scores.

// copyWidth is how many partitions commit or build their boards at once.
const copyWidth = 4

// A Copier copies contests. Ensure and RunJob are passed in, because the packages that create contests and
// run jobs import this one.
type Copier struct {
	Store    *store.Store
	Spreader *Spreader
	Ensure   func(ctx context.Context, id string, patch ranking.Patch) (p *ranking.Partition, created bool, err error)
	RunJob   func(ctx context.Context, kind repository.JobKind, partitionID string) error
}

// A CopyRequest says which contest to copy into which.
type CopyRequest struct {
	From, To   string
	Partitions int
	Progress   func(events int)
}

// Copy creates a contest with the log of another, or resumes an earlier copy. It can finish only once the
// original is sealed, and reports whether it has finished. Until then the copy is not served.
func (cp Copier) Copy(ctx context.Context, request CopyRequest) (finished bool, err error) {
	from, err := cp.Store.PartitionAtOnce(ctx, request.From)
	if err == nil {
		err = cp.Spreader.Finish(ctx, from)
	}
	if err != nil {
		return false, err
	}
	to, err := cp.prepareCopy(ctx, from, request)
	if err != nil {
		return false, err
	}
	sources := make([]*ranking.Partition, from.Partitions.Count())
	targets := to.PartitionIDs()
	var copies []partitionCopy
	for p, id := range from.PartitionIDs() {
		c := partitionCopy{store: cp.Store, from: id, n: to.Partitions}
		for target := p; target < len(targets); target += len(sources) {
			c.targets = append(c.targets, targets[target])
		}
		if sources[p], err = c.run(ctx, request.Progress); err != nil {
			return false, err
		}
		copies = append(copies, c)
	}
	if slices.ContainsFunc(sources, func(part *ranking.Partition) bool { return !part.IsSealed() }) {
		return false, nil
	}
	for p, c := range copies {
		if !sources[p].IsTrimmed() {
			continue
		}
		if err := c.copyBases(ctx); err != nil {
			return false, err
		}
	}
	// Partition 0 comes last, because once its copy has ended it accepts changes of settings and seals,
	// which spread to all the others.
	for p, id := range slices.Backward(targets) {
		_, err := cp.Store.Write(ctx, id, store.WriteTimeout, func(tx *repository.Tx) error {
			if !tx.Partition.Upkeep.Copying {
				return repository.ErrUnchanged
			}
			tx.Partition.EndCopy(sources[p%len(sources)])
			return cp.Store.ScheduleJobs(tx, ranking.DefaultSettings().Diff(tx.Partition.Settings), true)
		})
		if err != nil {
			return false, err
		}
	}
	return true, store.SideBySide(ctx, len(targets), copyWidth, func(ctx context.Context, p int) error {
		return cp.RunJob(ctx, repository.JobSweep, targets[p])
	})
}

// prepareCopy creates the new contest, or finds the one that an earlier run created.
func (cp Copier) prepareCopy(
	ctx context.Context, from *ranking.Partition, request CopyRequest,
) (*ranking.Partition, error) {
	if had := from.Partitions.Count(); request.Partitions <= had || request.Partitions%had != 0 {
		return nil, ranking.InvalidField("partitions",
			"must be a larger multiple of the %d that contest %s has", had, from.ID)
	}
	settings := ranking.Patch{"partitions": []byte(strconv.Itoa(request.Partitions))}
	if _, err := from.With(settings); err != nil {
		return nil, err
	}
	to, err := cp.Store.PartitionAtOnce(ctx, request.To)
	if err == nil && to.Upkeep.Partitioning.Opened && to.Partitions.Count() == request.Partitions {
		return to, cp.Spreader.Finish(ctx, to) // Each partition's progress says what it is a copy of.
	}
	// The title marks the contest as this copy, so that Ensure refuses any other contest of this id.
	settings["private"] = []byte("true")
	settings["title"] = []byte(`"An unfinished copy of ` + from.ID + `"`)
	to, _, err = cp.Ensure(ctx, request.To, settings)
	if refusal, ok := errors.AsType[*ranking.Error](err); ok && refusal.Code == "contest_differs" {
		err = errNotACopy(request.To)
	}
	if err != nil {
		return nil, err
	}
	// Each partition is marked as a copy before the contest is opened to writes, so none can have taken a
	// score.
	sources := from.PartitionIDs()
	for p, id := range to.PartitionIDs() {
		_, err := cp.Store.Write(ctx, id, store.WriteTimeout, func(tx *repository.Tx) error {
			if !tx.Partition.IsUnused() {
				return errNotACopy(to.ID)
			}
			tx.Partition.BeginCopy()
			return copyProgress{From: sources[p%len(sources)]}.save(tx)
		})
		if err != nil {
			return nil, err
		}
	}
	_, err = cp.Spreader.Change(ctx, to.ID, func(tx *repository.Tx) (ranking.Change, error) {
		tx.Partition.Upkeep.Partitioning.Opened = true
		return ranking.Change{}, nil
	})
	return to, err
}

func errNotACopy(id string) error {
	return ranking.Conflict.Errorf("contest_differs",
		"contest %q exists, and is not an unfinished copy of this one; choose another id", ranking.ContestOf(id))
}
