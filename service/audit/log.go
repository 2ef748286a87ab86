package audit

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/leaderboard-dev/leaderboard/repository"
)

// countedEvents is how many events one snapshot counts.
const countedEvents = 100_000

// reportLoss reports a fault of the truth itself. It ends a rebuild, whose repair would
// delete entries that may be the only trace of the lost scores.
func (a run) reportLoss(fault string) error {
	a.Report(fault)
	if a.Mend {
		return errors.New("the log itself is damaged, and no board was built from that part; restore it from a backup")
	}
	return nil
}

// checkLog checks that the log has every seq up to the partition's latest that was not trimmed, and none beyond.
func (a run) checkLog(ctx context.Context) error {
	after, fault, err := a.countTrimmedPart(ctx)
	for isLast := false; err == nil; {
		if fault != "" {
			err = a.reportLoss(fault)
		}
		if isLast || err != nil {
			break
		}
		err = a.snapshot(ctx, func(snapshot *repository.Snapshot) (err error) {
			after = max(after, snapshot.Partition.Upkeep.Trimming.LastSeq) // Trimming may have gone on.
			through := min(after+countedEvents, snapshot.Partition.Seq)
			fault, err = countWholePart(snapshot, after, through)
			after, isLast = through, through == snapshot.Partition.Seq
			return err
		})
	}
	return err
}

// countTrimmedPart checks the part of the log that has gaps, and returns where that ends. Only the number of
// all its events is known, so it takes one snapshot, for however long.
func (a run) countTrimmedPart(ctx context.Context) (through int64, fault string, err error) {
	err = a.store.ReadCancelable(ctx, a.partitionID, func(snapshot *repository.Snapshot) error {
		p := snapshot.Partition
		through = max(p.BaseSeq(), p.Upkeep.Trimming.LastSeq)
		count, err := snapshot.CountEvents(p.BaseSeq(), through)
		if want := through - p.BaseSeq() - p.Upkeep.Trimming.Deleted; count != want {
			fault = fmt.Sprintf("the log has %d events up to seq %d, where trimming has left %d", count, through, want)
		}
		return err
	})
	return through, fault, err
}

func countWholePart(snapshot *repository.Snapshot, after, through int64) (fault string, err error) {
	count, err := snapshot.CountEvents(after, through)
	if err != nil || count != through-after {
		return fmt.Sprintf("the log has %d events where seq %d to %d should be", count, after+1, through), err
	}
	if through < snapshot.Partition.Seq {
		return "", nil
	}
	beyond, err := snapshot.CountEvents(through, math.MaxInt64)
	if beyond > 0 {
		fault = fmt.Sprintf("the log has %d events beyond seq %d, where contests.seq says that it ends", beyond, through)
	}
	return fault, err
}
