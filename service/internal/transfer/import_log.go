package transfer

import (
	"context"
	"maps"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/internal/store"
)

// This file is how an import reads what the contest has already.

func (im *Import) findLogs(ctx context.Context) error {
	first, err := im.importer.store.ContestAtOnce(ctx, im.contest.ID)
	if err != nil || first.IsUnused() {
		return err
	}
	logs := []*ranking.Contest{first}
	for _, id := range first.PartitionIDs()[1:] {
		c, err := im.importer.store.ContestAtOnce(ctx, id)
		if err != nil {
			return err
		}
		logs = append(logs, c)
	}
	im.logs = logs
	return nil
}

// nextPage returns the next seqs above one that the logs had at the check, as (from, through].
// They are equal at the end.
func (im *Import) nextPage(after int64) (from, through int64) {
	for _, c := range im.logs {
		if from = max(after, c.BaseSeq()); from < c.Seq {
			return from, min(from+bulkEvents, c.Seq)
		}
	}
	return after, after
}

// inLogs calls fn with a snapshot of each partition that has some of the items, and with those.
func inLogs[T any](ctx context.Context, im *Import, items []T, partitionOf func(T) int, fn func(*repository.Snapshot, []T) error) error {
	if len(im.logs) == 0 {
		return nil
	}
	for _, own := range byPartition(items, partitionOf) {
		err := im.snapshot(ctx, partitionOf(own[0]), func(snapshot *repository.Snapshot) error { return fn(snapshot, own) })
		if err != nil {
			return err
		}
	}
	return nil
}

// byPartition keeps the order of the items within each list, and that of the lists' first items.
func byPartition[T any](items []T, partitionOf func(T) int) (lists [][]T) {
	places := map[int]int{}
	for _, item := range items {
		p := partitionOf(item)
		if _, seen := places[p]; !seen {
			places[p], lists = len(lists), append(lists, nil)
		}
		lists[places[p]] = append(lists[places[p]], item)
	}
	return lists
}

func (im *Import) partitionOf(d ranking.Draft) int {
	if d.Kind == ranking.KindVoid {
		return im.contest.Partitions.OfSeq(d.TargetSeq)
	}
	return im.contest.Partitions.OfUser(d.UserID)
}

// A scoreID names a score in the log of one partition.
type scoreID struct {
	partition int
	eventID   string
}

// logged returns the events that the logs have under some ids. That of an erased
// user is found too, as a stub.
func (im *Import) logged(ctx context.Context, ids []scoreID) (map[scoreID]ranking.Event, error) {
	events := map[scoreID]ranking.Event{}
	return events, inLogs(ctx, im, ids, func(id scoreID) int { return id.partition }, func(snapshot *repository.Snapshot, own []scoreID) error {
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

// voids says by seq which of some scores are void.
func (im *Import) voids(ctx context.Context, scores []ranking.Event) (map[int64]bool, error) {
	void := map[int64]bool{}
	partitionOf := func(e ranking.Event) int { return im.contest.Partitions.OfSeq(e.Seq) }
	return void, inLogs(ctx, im, scores, partitionOf, func(snapshot *repository.Snapshot, own []ranking.Event) error {
		found, err := snapshot.Voids(own)
		maps.Copy(void, found)
		return err
	})
}

func (im *Import) snapshot(ctx context.Context, partition int, fn func(*repository.Snapshot) error) error {
	return im.importer.store.Read(ctx, ranking.PartitionID(im.contest.ID, partition), store.SlowTimeout, fn)
}
