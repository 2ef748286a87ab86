package importer

import (
	"cmp"
	"context"
	"iter"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/partition"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// This file is how an import reads what the contest has already.

func (im *Import) findLogs(ctx context.Context) error {
	first, err := im.importer.store.PartitionAtOnce(ctx, im.contest.ID)
	if err != nil || first.IsUnused() {
		return err
	}
	logs := []*ranking.Partition{first}
	for _, id := range first.PartitionIDs()[1:] {
		c, err := im.importer.store.PartitionAtOnce(ctx, id)
		if err != nil {
			return err
		}
		logs = append(logs, c)
	}
	im.logs = logs
	return nil
}

// nextRange returns the next range of seqs to read, as (from, through]. It lies above after, within one
// partition's log as that was at the check. from equals through when nothing is left.
func (im *Import) nextRange(after int64) (from, through int64) {
	for _, c := range im.logs {
		from = max(after, c.BaseSeq())
		if from < c.Seq {
			return from, c.Seq
		}
	}
	return after, after
}

// events yields the events above a seq that the logs had at the check. Each page has its own snapshot.
func (im *Import) events(ctx context.Context, after int64) iter.Seq2[ranking.Event, error] {
	return func(yield func(ranking.Event, error) bool) {
		for from, through := im.nextRange(after); from < through; from, through = im.nextRange(through) {
			var page []ranking.Event
			err := im.snapshot(ctx, im.partitionOfSeq(through), func(snapshot *repository.Snapshot) (err error) {
				page, err = snapshot.Events(repository.EventFilter{After: from, Through: through, Limit: bulkEvents})
				return err
			})
			if err = cmp.Or(context.Cause(ctx), err); err != nil {
				yield(ranking.Event{}, err)
				return
			}
			for _, e := range page {
				if !yield(e, nil) {
					return
				}
			}
			if len(page) == bulkEvents {
				through = page[len(page)-1].Seq
			}
		}
	}
}

// inLogs groups items by partition, and calls fn with each group and a snapshot of its partition.
func inLogs[T any](
	ctx context.Context, im *Import, items []T, partitionOf func(T) int, fn func(*repository.Snapshot, []T) error,
) error {
	if len(im.logs) == 0 {
		return nil
	}
	for _, own := range partition.Group(items, partitionOf) {
		err := im.snapshot(ctx, partitionOf(own[0]), func(snapshot *repository.Snapshot) error {
			return fn(snapshot, own)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (im *Import) partitionOf(d ranking.Draft) int {
	if d.TargetSeq != 0 {
		return im.partitionOfSeq(d.TargetSeq)
	}
	return im.contest.Partitions.OfUser(d.UserID)
}

func (im *Import) partitionOfSeq(seq int64) int { return im.contest.Partitions.OfSeq(seq) }

// A scoreID names a score in the log of one partition.
type scoreID struct {
	partition int
	eventID   string
}

// logged returns the events that the logs have under some ids. That of an erased
// user is found too, as a stub.
func (im *Import) logged(ctx context.Context, ids []scoreID) (map[scoreID]ranking.Event, error) {
	events := map[scoreID]ranking.Event{}
	partitionOf := func(id scoreID) int { return id.partition }
	return events, inLogs(ctx, im, ids, partitionOf, func(snapshot *repository.Snapshot, own []scoreID) error {
		keys := make([]ranking.EventKey, len(own))
		for i, id := range own {
			keys[i] = ranking.KeyOfEvent(id.eventID)
		}
		found, err := snapshot.EventsByKey(keys)
		for i, id := range own {
			if e, ok := found[keys[i]]; ok {
				events[id] = e
			}
		}
		return err
	})
}

// withoutErased returns the scores but for those that were erased with their user, whether
// under their own event id or in another import of the same file.
func (im *Import) withoutErased(ctx context.Context, scores []pendingEvent) ([]pendingEvent, error) {
	var sameFile []fileID
	if im.history.hasErasures {
		sameFile = append(sameFile, unnamedFile(im.digest)) // The history lacks it if all of it was erased.
		for _, f := range im.history.where(func(f *loggedFile) bool { return f.digest == im.digest && f.version > 0 }) {
			sameFile = append(sameFile, f.fileID)
		}
	}
	ids := make([]scoreID, len(scores))
	isErased := make([]bool, len(scores))
	for round := range len(sameFile) + 1 {
		for i, score := range scores {
			ids[i] = scoreID{im.partitionOf(score.Draft), score.Draft.EventID}
			if round > 0 {
				ids[i].eventID = sameFile[round-1].eventID(score.ordinal)
			}
		}
		logged, err := im.logged(ctx, ids)
		if err != nil {
			return nil, err
		}
		for i, id := range ids {
			isErased[i] = isErased[i] || logged[id].Kind == ranking.KindErased
		}
	}
	kept := make([]pendingEvent, 0, len(scores))
	for i, score := range scores {
		if !isErased[i] {
			kept = append(kept, score)
		}
	}
	return kept, nil
}

func (im *Import) snapshot(ctx context.Context, partition int, fn func(*repository.Snapshot) error) error {
	return im.importer.store.Read(ctx, ranking.PartitionID(im.contest.ID, partition), store.SlowTimeout, fn)
}
