// Package audit implements the commands verify and rebuild. It compares everything that is
// derived from a contest's log with that log, and can repair what differs.
//
// An audit goes in chunks, each from one snapshot, so writes go on beside it. A chunk
// is repaired under the partition's lock, from what is read again there. Counted ranges
// and the totals of tasks are repaired before entries, because repairing an entry updates them
// and keeps them right. So no commit makes anything worse, and after a crash an audit can
// simply be run again.
package audit

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/repository/ranges"
	"github.com/leaderboard-dev/leaderboard/service/read"
	"github.com/leaderboard-dev/leaderboard/service/store"
	"github.com/leaderboard-dev/leaderboard/service/write"
)

const (
	// replayedEvents is how many events one snapshot replays.
	replayedEvents = 1000
	// maxRepairs is how often one place is repaired. If it is still wrong, something else is altering it.
	maxRepairs = 5
)

// A Request says which contest to check, and where to send what is found.
type Request struct {
	ContestID string
	Mend      bool // repair each fault after reporting it
	Report    func(fault string)
	Progress  func(rows int)
}

// An Auditor runs audits.
type Auditor struct {
	store     *store.Store
	cache     *cache.Cache // nil if there is none
	backfills *read.Backfiller
	longLogs  *write.LongLogs
	log       *slog.Logger
}

// New returns an Auditor. The cache may be nil.
func New(s *store.Store, c *cache.Cache, b *read.Backfiller, l *write.LongLogs, log *slog.Logger) *Auditor {
	return &Auditor{store: s, cache: c, backfills: b, longLogs: l, log: log}
}

// Run runs an audit to its end. Faults are reported, and are not errors.
func (auditor *Auditor) Run(ctx context.Context, audit Request) error {
	first, err := auditor.store.PartitionAtOnce(ctx, audit.ContestID)
	if err != nil {
		return err
	}
	for p, id := range first.PartitionIDs() {
		a := run{Auditor: auditor, Request: audit}
		a.partitionID = id
		if first.Partitions.Several() {
			a.Report = func(fault string) { audit.Report(fmt.Sprintf("partition %d: %s", p, fault)) }
		}
		err := a.checkPartition(ctx, first)
		if p > 0 && ranking.IsNoContest(err) {
			if _, err = auditor.store.PartitionAtOnce(ctx, first.ID); err == nil {
				err = fmt.Errorf(
					"partition %d is missing; unless the contest is just being created, "+
						"restore its shard from a backup",
					p)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a run) checkPartition(ctx context.Context, first *ranking.Partition) error {
	var boards []ranking.Board
	var copying bool
	err := a.snapshot(ctx, func(snapshot *repository.Snapshot) (err error) {
		names := snapshot.Partition.Diff(first.Settings)
		sameRevision := snapshot.Partition.Upkeep.Partitioning == first.Upkeep.Partitioning
		if len(names) > 0 && first.Partitions.Several() && sameRevision {
			return ranking.Conflict.Errorf("contest_differs",
				"partition %d has another %s than partition 0; restore it from a backup",
				snapshot.Partition.Number(), strings.Join(names, ", "))
		}
		copying = snapshot.Partition.Upkeep.Copying
		boards, err = snapshot.EveryBoard()
		return err
	})
	if err != nil {
		return err
	}
	// An unfinished copy has only its log. The rest is derived from that when the copy ends.
	if err := a.checkLog(ctx); err != nil || copying {
		return err
	}
	for _, b := range boards {
		if err := a.checkRanges(ctx, b); err != nil {
			return err
		}
	}
	if err := a.checkTasks(ctx); err != nil {
		return err
	}
	if err := a.checkRecords(ctx); err != nil {
		return err
	}
	if a.cache != nil {
		err = a.checkCache(ctx, boards)
	}
	if err != nil || !a.Mend {
		return err
	}
	// An instance may have copied a row while it was damaged, even if somebody has since put it right by hand.
	return a.repair(ctx, func(tx *repository.Tx) error {
		tx.DisownCopies()
		return nil
	})
}

// A run is the audit of one partition.
type run struct {
	*Auditor
	Request
	partitionID string
}

func (a run) snapshot(ctx context.Context, fn func(*repository.Snapshot) error) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return a.store.Read(ctx, a.partitionID, store.SlowTimeout, fn)
}

func (a run) repair(ctx context.Context, fn func(*repository.Tx) error) error {
	_, err := a.store.Write(ctx, a.partitionID, store.SlowTimeout, fn)
	return err
}

func (a run) checkRanges(ctx context.Context, b ranking.Board) error {
	for from, repairs := ranges.Everything.From, 0; from != ranges.Everything.To; {
		var step ranges.Recount
		err := a.snapshot(ctx, func(snapshot *repository.Snapshot) (err error) {
			step, err = snapshot.Recount(b, from)
			return err
		})
		if err != nil {
			return err
		}
		for _, fault := range step.Faults {
			a.Report(fmt.Sprintf("board %s: %s", b, fault))
		}
		if !a.Mend || len(step.Faults) == 0 {
			from, repairs = step.Next, 0
			a.Progress(step.Entries)
			continue
		}
		repairs++
		if repairs > maxRepairs {
			return fmt.Errorf("the ranges of board %s do not stay mended", b)
		}
		if err := a.repair(ctx, func(tx *repository.Tx) error { return tx.RepairRanges(b, from) }); err != nil {
			return err
		}
	}
	return nil
}

func (a run) checkTasks(ctx context.Context) error {
	var faults []string
	err := a.snapshot(ctx, func(snapshot *repository.Snapshot) (err error) {
		faults, err = snapshot.TaskFaults()
		return err
	})
	if err != nil || !a.reportAll(faults) || !a.Mend {
		return err
	}
	return a.repair(ctx, (*repository.Tx).RepairTasks)
}

func (a run) checkRecords(ctx context.Context) error {
	for after, more := "", true; more; more = after != "" {
		var part *ranking.Partition
		var records []*ranking.Record
		err := a.snapshot(ctx, func(snapshot *repository.Snapshot) (err error) {
			part = snapshot.Partition
			records, after, err = snapshot.NextRecords(after, replayedEvents)
			return err
		})
		if err != nil {
			return err
		}
		var wrong []string
		for _, r := range records {
			switch {
			case r.HasLostBase():
				err = a.reportLoss(fmt.Sprintf("user %q has trimmed scores, and no base", r.UserID))
			case r.LongLog:
				err = a.checkLongLog(ctx, r.UserID)
			case a.reportAll(r.Faults(part)):
				wrong = append(wrong, r.UserID)
			}
			if err != nil {
				return err
			}
		}
		if a.Mend && len(wrong) > 0 {
			if err := a.repair(ctx, func(tx *repository.Tx) error { return replayUsers(tx, wrong) }); err != nil {
				return err
			}
		}
		a.Progress(len(records))
	}
	return nil
}

func (a run) checkLongLog(ctx context.Context, userID string) error {
	target := write.ReplayTarget{PartitionID: a.partitionID, UserID: userID}
	replayed, err := a.longLogs.Replay(ctx, target)
	if err != nil {
		return err
	}
	right, _ := replayed.Record(nil)
	if !a.reportAll(replayed.Stored.FaultsAgainst(replayed.Partition, right)) || !a.Mend {
		return nil
	}
	return a.longLogs.ReplayAndWrite(ctx, target, func(tx *repository.Tx, record *ranking.Record, _ int64) error {
		tx.Partition.Upkeep.NewGeneration() // A series may have summed the faulty rows.
		return write.SaveRecord(tx, record)
	})
}

// reportAll reports each fault, and returns whether there were any.
func (a run) reportAll(faults []string) bool {
	for _, fault := range faults {
		a.Report(fault)
	}
	return len(faults) > 0
}

func replayUsers(tx *repository.Tx, userIDs []string) error {
	whole, err := tx.WholeRecords(userIDs)
	if err != nil {
		return err
	}
	records := make([]*ranking.Record, len(userIDs))
	for i, id := range userIDs {
		records[i] = whole[id]
	}
	tx.Partition.Upkeep.NewGeneration() // A series may have summed the faulty rows.
	return tx.Revise(write.UpdatesFromLogs(tx.Partition, records))
}
