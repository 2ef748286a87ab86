package contests

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/internal/store"
)

// A contest outgrows its partitions by a copy of its log. The new count is a multiple of the
// old, so each new partition takes its users from just one old one. Its log is that one's
// with the other users left out, and every seal keeps its place among the scores.

const (
	// copyEvents is how many events one commit takes, if the users are spread evenly.
	copyEvents = 2000
	// maxCopyRead bounds what is read at once for all the partitions that one is divided into.
	maxCopyRead = 20_000
	// copyWidth is how many partitions commit or build their boards at once.
	copyWidth = 4
)

// A Copy says which contest to copy into which.
type Copy struct {
	From, To   string
	Partitions int
	Progress   func(events int)
}

// copyProgress is stored in each new partition.
type copyProgress struct {
	From  string `json:"from"`  // the id of the old partition
	After int64  `json:"after"` // the last seq of it that has been dealt with
	Done  bool   `json:"done"`  // the old partition was sealed there
}

// Copy creates a contest with the log of another, or goes on with that. It can finish only
// once the original is sealed, and reports whether it has. Until then the copy is not served.
func (m *Manager) Copy(ctx context.Context, request Copy) (finished bool, err error) {
	from, err := m.store.ContestAtOnce(ctx, request.From)
	if err == nil {
		err = m.spreader.Finish(ctx, from)
	}
	if err != nil {
		return false, err
	}
	to, err := m.prepareCopy(ctx, from, request)
	if err != nil {
		return false, err
	}
	sources, targets := from.PartitionIDs(), to.PartitionIDs()
	finished = true
	for p, id := range sources {
		c := partitionCopy{Manager: m, from: id, n: to.Partitions}
		for ; p < len(targets); p += len(sources) {
			c.targets = append(c.targets, targets[p])
		}
		complete, err := c.run(ctx, request.Progress)
		if err != nil {
			return false, err
		}
		finished = finished && complete
	}
	if !finished {
		return false, nil
	}
	return true, store.SideBySide(ctx, len(targets), copyWidth, func(ctx context.Context, p int) error {
		return m.jobs.RunToEnd(ctx, repository.JobSweep, targets[p])
	})
}

// prepareCopy creates the new contest, or finds the one that an earlier run has.
func (m *Manager) prepareCopy(ctx context.Context, from *ranking.Contest, request Copy) (*ranking.Contest, error) {
	if had := from.Partitions.Count(); request.Partitions <= had || request.Partitions%had != 0 {
		return nil, ranking.InvalidField("partitions", "must be a larger multiple of the %d that contest %s has", had, from.ID)
	}
	count := ranking.Patch{"partitions": json.RawMessage(strconv.Itoa(request.Partitions))}
	if _, err := from.With(count); err != nil {
		return nil, err
	}
	count["private"] = json.RawMessage(strconv.FormatBool(from.Private))
	to, _, err := m.Ensure(ctx, request.To, count)
	if err != nil || to.Upkeep.Partitioning.Opened {
		return to, err
	}
	// Each partition is claimed before the contest is opened, so none can have taken a score.
	for p, id := range to.PartitionIDs() {
		source := from.PartitionIDs()[p%from.Partitions.Count()]
		_, err := m.store.Write(ctx, id, store.WriteTimeout, func(tx *repository.Tx) error {
			if !tx.Contest.IsUnused() {
				return errNotACopy(to.ID)
			}
			tx.Contest.BeginCopy()
			return saveCopyProgress(tx, copyProgress{From: source})
		})
		if err != nil {
			return nil, err
		}
	}
	return to, m.spreader.Open(ctx, to.ID)
}

func errNotACopy(id string) error {
	return ranking.Conflict.Errorf("contest_differs", "contest %q exists, and is not an unfinished copy of this one; choose another id", ranking.ContestOf(id))
}

func saveCopyProgress(tx *repository.Tx, progress copyProgress) error {
	text, err := json.Marshal(progress)
	return cmp.Or(err, tx.SaveJob(repository.JobCopy, math.MaxInt64, string(text)))
}

// A partitionCopy divides one old partition among some new ones.
type partitionCopy struct {
	*Manager
	from    string
	targets []string
	n       ranking.Partitions // of the new contest
}

func (c partitionCopy) progressOf(snapshot *repository.Snapshot) (progress copyProgress, err error) {
	job, _, err := snapshot.Job(repository.JobCopy)
	if err == nil && (json.Unmarshal([]byte(job.Progress), &progress) != nil || progress.From != c.from) {
		err = errNotACopy(snapshot.Contest.ID)
	}
	return progress, err
}

func (c partitionCopy) run(ctx context.Context, report func(events int)) (done bool, err error) {
	reached := copyProgress{From: c.from, After: math.MaxInt64}
	for _, id := range c.targets {
		err := c.store.Read(ctx, id, store.ReadTimeout, func(snapshot *repository.Snapshot) error {
			own, err := c.progressOf(snapshot)
			reached.After = min(reached.After, own.After)
			return err
		})
		if err != nil {
			return false, err
		}
	}
	for limit := min(copyEvents*len(c.targets), maxCopyRead); ctx.Err() == nil; {
		var source *ranking.Contest
		var events []repository.CopiedEvent
		err := c.store.Read(ctx, c.from, store.SlowTimeout, func(snapshot *repository.Snapshot) (err error) {
			source = snapshot.Contest
			events, err = snapshot.EventsToCopy(reached.After, limit)
			return err
		})
		if err != nil {
			return false, err
		}
		if len(events) > 0 {
			reached.After = events[len(events)-1].Seq
		}
		isLast := len(events) < limit
		reached.Done = isLast && source.IsSealed()
		err = store.SideBySide(ctx, len(c.targets), copyWidth, func(ctx context.Context, i int) error {
			_, err := c.store.Write(ctx, c.targets[i], store.SlowTimeout, func(tx *repository.Tx) error { return c.append(tx, source, events, reached) })
			return err
		})
		if report(len(events)); err != nil || isLast {
			return reached.Done, err
		}
	}
	return false, context.Cause(ctx)
}

// append takes the events of the target's own users, and those that have no user: seals, and
// what is left of erased events, by which their retries are still recognised.
func (c partitionCopy) append(tx *repository.Tx, source *ranking.Contest, events []repository.CopiedEvent, reached copyProgress) error {
	before, err := c.progressOf(&tx.Snapshot)
	switch {
	case err != nil:
		return err
	case before.Done && reached.After > before.After:
		return ranking.Conflict.Errorf("contest_differs", "contest %q has had events since this copy of it was finished; make another", ranking.ContestOf(c.from))
	case before.Done, before.After > reached.After, before == reached:
		return repository.ErrUnchanged
	}
	own := slices.DeleteFunc(slices.Clone(events), func(e repository.CopiedEvent) bool {
		return e.Seq <= before.After || e.UserID != "" && c.n.OfUser(e.UserID) != tx.Contest.Partition()
	})
	if err := errors.Join(tx.AppendCopies(own), saveCopyProgress(tx, reached)); err != nil || !reached.Done {
		return err
	}
	tx.Contest.EndCopy(source)
	return c.store.ScheduleJobs(tx, ranking.DefaultSettings().Diff(tx.Contest.Settings), true)
}
