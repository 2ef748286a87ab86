package partition

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

const (
	// copyEvents is how many events one commit takes, if the users are spread evenly.
	copyEvents = 2000
	// maxCopyRead bounds what is read at once for all the partitions that one is divided into.
	maxCopyRead = 20_000
)

// A partitionCopy divides one old partition among some new ones.
type partitionCopy struct {
	store   *store.Store
	from    string
	targets []string
	n       ranking.Partitions // of the new contest
}

// copyProgress is stored in each new partition.
type copyProgress struct {
	From  string `json:"from"`  // the id of the old partition
	After int64  `json:"after"` // the last seq of it that has been dealt with
	Nonce int64  `json:"nonce"` // of that event; it differs if the log was restored or recreated
}

func (p copyProgress) save(tx *repository.Tx) error {
	text, err := json.Marshal(p)
	return cmp.Or(err, tx.SaveJob(repository.JobCopy, math.MaxInt64, string(text)))
}

func (c partitionCopy) progressOf(snapshot *repository.Snapshot) (progress copyProgress, err error) {
	job, _, err := snapshot.Job(repository.JobCopy)
	if err == nil && (json.Unmarshal([]byte(job.Progress), &progress) != nil || progress.From != c.from) {
		err = errNotACopy(snapshot.Partition.ID)
	}
	return progress, err
}

// run copies up to the end of the log, and returns the old partition as it was there.
func (c partitionCopy) run(ctx context.Context, report func(events int)) (source *ranking.Partition, err error) {
	reached := make([]copyProgress, len(c.targets)) // An interruption may have left them at different places.
	for i, id := range c.targets {
		err := c.store.Read(ctx, id, store.ReadTimeout, func(snapshot *repository.Snapshot) (err error) {
			reached[i], err = c.progressOf(snapshot)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if err := c.holdTrimming(ctx); err != nil {
		return nil, err
	}
	for limit := min(copyEvents*len(c.targets), maxCopyRead); ctx.Err() == nil; {
		var events []repository.CopiedEvent
		var next copyProgress
		err := c.store.Read(ctx, c.from, store.SlowTimeout, func(snapshot *repository.Snapshot) (err error) {
			source = snapshot.Partition
			events, next, err = c.readAfter(snapshot, reached, limit)
			return err
		})
		if err == nil && len(events) > 0 {
			err = store.SideBySide(ctx, len(c.targets), copyWidth, func(ctx context.Context, i int) error {
				_, err := c.store.Write(ctx, c.targets[i], store.SlowTimeout, func(tx *repository.Tx) error {
					return c.append(tx, events, next)
				})
				return err
			})
		}
		if len(events) > 0 { // Some targets may have taken them, even after a failure.
			err = cmp.Or(err, c.repeatErasures(ctx, source, events))
		}
		report(len(events))
		if err != nil || len(events) < limit {
			return source, err
		}
		reached = []copyProgress{next}
	}
	return nil, context.Cause(ctx)
}

// repeatErasures erases from the targets the users who were erased from the original after these events
// were read. A later erasure needs no help: the events are in the targets by then, so it finds them there.
func (c partitionCopy) repeatErasures(
	ctx context.Context, read *ranking.Partition, events []repository.CopiedEvent,
) error {
	var erased []string
	err := c.store.Read(ctx, c.from, store.SlowTimeout, func(snapshot *repository.Snapshot) error {
		if snapshot.Partition.Amended == read.Amended {
			return nil
		}
		stubs, err := snapshot.Events(repository.EventFilter{
			After: events[0].Seq - 1, Through: events[len(events)-1].Seq, Kind: ranking.KindErased, Limit: len(events),
		})
		bySeq := func(e repository.CopiedEvent, seq int64) int { return cmp.Compare(e.Seq, seq) }
		for _, stub := range stubs {
			if i, found := slices.BinarySearchFunc(events, stub.Seq, bySeq); found && events[i].UserID != "" {
				erased = append(erased, events[i].UserID)
			}
		}
		return err
	})
	return cmp.Or(err, c.erase(ctx, erased))
}

func (c partitionCopy) erase(ctx context.Context, userIDs []string) (err error) {
	for _, userID := range slices.Compact(slices.Sorted(slices.Values(userIDs))) {
		target := ranking.PartitionID(ranking.ContestOf(c.targets[0]), c.n.OfUser(userID))
		_, eraseErr := c.store.Write(ctx, target, store.SlowTimeout, func(tx *repository.Tx) error {
			return tx.Erase(userID)
		})
		err = cmp.Or(err, eraseErr)
	}
	return err
}

// readAfter reads the events that the target furthest behind needs next. It also returns the progress to
// store once they are copied.
func (c partitionCopy) readAfter(
	source *repository.Snapshot, reached []copyProgress, limit int,
) (events []repository.CopiedEvent, next copyProgress, err error) {
	for _, p := range slices.Compact(slices.Clone(reached)) {
		if nonce, err := source.NonceOf(p.After); err != nil || nonce != p.Nonce {
			return nil, next, cmp.Or(err, error(ranking.Conflict.Errorf("contest_differs",
				"contest %q has been restored or made again since the copy began; delete the copy, and start over",
				ranking.ContestOf(p.From))))
		}
	}
	next = slices.MinFunc(reached, func(a, b copyProgress) int { return cmp.Compare(a.After, b.After) })
	if events, err = source.EventsToCopy(next.After, limit, c.n); err == nil && len(events) > 0 {
		next.After = events[len(events)-1].Seq
		next.Nonce, err = source.NonceOf(next.After)
	}
	return events, next, err
}

// append takes the events of the target's own users, and those that have no user: seals, and
// what is left of erased events, by which their retries are still recognised.
func (c partitionCopy) append(tx *repository.Tx, events []repository.CopiedEvent, next copyProgress) error {
	before, err := c.progressOf(&tx.Snapshot)
	switch {
	case err != nil:
		return err
	case before.After >= next.After:
		return repository.ErrUnchanged
	case !tx.Partition.Upkeep.Copying:
		return ranking.Conflict.Errorf("contest_differs",
			"contest %q has had events since this copy of it was finished; make another", ranking.ContestOf(c.from))
	}
	own := slices.DeleteFunc(slices.Clone(events), func(e repository.CopiedEvent) bool {
		return e.Seq <= before.After || e.UserID != "" && c.n.OfUser(e.UserID) != tx.Partition.Number()
	})
	return errors.Join(tx.AppendCopies(own), next.save(tx))
}
