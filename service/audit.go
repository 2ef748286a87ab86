package service

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/repository/ranges"
)

const (
	// One snapshot counts so many events, or replays so many.
	auditCounted  = 100_000
	auditReplayed = 1000
	// maxMends of one place, after which something else must be altering it.
	maxMends = 5
)

// An Audit compares everything that is derived from a contest's log with that log.
//
// It goes in chunks, each of one moment, so writes go on beside it. A chunk is
// mended under the contest's lock, from what is read again there. Ranges come
// before entries, because changing an entry keeps its counts as right as they
// were. So no commit makes anything worse, and after a crash it is just run again.
type Audit struct {
	ContestID string
	Mend      bool
	Report    func(fault string)
	Progress  func(rows int)
}

// Audit runs an audit to its end. Faults are reported, and are not errors.
func (s *Service) Audit(ctx context.Context, a Audit) error {
	au := auditor{s, a}
	var boards []ranking.Board
	err := au.snapshot(ctx, func(snapshot *repository.Snapshot) (err error) {
		boards, err = snapshot.EveryBoard()
		return err
	})
	if err != nil {
		return err
	}
	if err := au.checkLog(ctx); err != nil {
		return err
	}
	for _, b := range boards {
		if err := au.checkRanges(ctx, b); err != nil {
			return err
		}
	}
	if err := au.checkRecords(ctx); err != nil || s.cache == nil {
		return err
	}
	return au.checkCache(ctx, boards)
}

type auditor struct {
	service *Service
	Audit
}

func (a auditor) snapshot(ctx context.Context, fn func(*repository.Snapshot) error) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return a.service.read(ctx, a.ContestID, slowTimeout, fn)
}

func (a auditor) mend(ctx context.Context, fn func(*repository.Tx) error) error {
	_, err := a.service.write(ctx, a.ContestID, slowTimeout, fn)
	return err
}

// checkLog wants every seq from 1 to the contest's, and none beyond.
func (a auditor) checkLog(ctx context.Context) error {
	for after, last := int64(0), false; !last; after += auditCounted {
		var count, want, beyond int64
		err := a.snapshot(ctx, func(snapshot *repository.Snapshot) (err error) {
			want = min(auditCounted, snapshot.Contest.Seq-after)
			if count, err = snapshot.CountEvents(after, after+want); err != nil {
				return err
			}
			if last = after+want == snapshot.Contest.Seq; last {
				beyond, err = snapshot.CountEvents(after+want, math.MaxInt64)
			}
			return err
		})
		if err != nil {
			return err
		}
		switch {
		case count != want:
			a.Report(fmt.Sprintf("the log has %d events where seq %d to %d should be", count, after+1, after+want))
		case beyond > 0:
			a.Report(fmt.Sprintf("the log has %d events beyond seq %d, where contests.seq says that it ends", beyond, after+want))
		default:
			continue
		}
		if a.Mend { // the entries may be all that is left of the lost scores
			return errors.New("the log itself is damaged, so nothing was changed; restore it from a backup")
		}
	}
	return nil
}

func (a auditor) checkRanges(ctx context.Context, b ranking.Board) error {
	for from, mends := ranges.Everything.From, 0; from != ranges.Everything.To; {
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
			from, mends = step.Next, 0
			a.Progress(step.Entries)
			continue
		}
		if mends++; mends > maxMends {
			return fmt.Errorf("the ranges of board %s do not stay mended", b)
		}
		if err := a.mend(ctx, func(tx *repository.Tx) error { return tx.MendRanges(b, from) }); err != nil {
			return err
		}
	}
	return nil
}

func (a auditor) checkRecords(ctx context.Context) error {
	for after, more := "", true; more; more = after != "" {
		var contest *ranking.Contest
		var records []*ranking.Record
		err := a.snapshot(ctx, func(snapshot *repository.Snapshot) (err error) {
			contest = snapshot.Contest
			records, after, err = snapshot.NextRecords(after, auditReplayed)
			return err
		})
		if err != nil {
			return err
		}
		var wrong []string
		for _, r := range records {
			if r.LongLog {
				if err := a.checkLongLog(ctx, r.UserID); err != nil {
					return err
				}
			} else if a.reportAll(r.Faults(contest)) {
				wrong = append(wrong, r.UserID)
			}
		}
		if a.Mend && len(wrong) > 0 {
			if err := a.mend(ctx, func(tx *repository.Tx) error { return replayUsers(tx, wrong) }); err != nil {
				return err
			}
		}
		a.Progress(len(records))
	}
	return nil
}

func (a auditor) checkLongLog(ctx context.Context, userID string) error {
	replay, err := a.service.replayLongLog(ctx, a.ContestID, userID, false)
	if err != nil {
		return err
	}
	right, _ := replay.Record(nil)
	if !a.reportAll(replay.stored.FaultsAgainst(replay.contest, right)) || !a.Mend {
		return nil
	}
	return a.service.writeLongReplay(ctx, a.ContestID, userID, false, func(tx *repository.Tx, record *ranking.Record, _ int64) error {
		tx.Contest.Upkeep.Renew() // a series may have summed what was wrong
		return storeRecord(tx, record)
	})
}

// reportAll returns whether there are any faults.
func (a auditor) reportAll(faults []string) bool {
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
	tx.Contest.Upkeep.Renew() // a series may have summed what was wrong
	return tx.Revise(replayed(tx.Contest, records))
}
