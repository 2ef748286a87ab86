package service

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// A log past [ranking.MaxUserReplayEvents] would hold its contest's lock for
// seconds. Where it must be replayed all the same (for a sweep, an audit or an
// unhide), it is streamed from a snapshot while writes go on. The lock is then
// held only to fold in the user's newer events and to store the result.

const (
	// maxLongReplays run at once, since each makes the database sort a whole log.
	maxLongReplays    = 2
	longReplayTimeout = 30 * time.Minute
	// A replay is begun again up to maxLongReplayTries times if it is outdated before it is stored.
	maxLongReplayTries = 3
)

var errReplayOutdated = ranking.Busy.Errorf("contest_busy", "the contest or the user kept changing while a long log was replayed; try again")

// A longReplay is one user's log, replayed as it was at one moment.
type longReplay struct {
	*ranking.Replayer
	contest *ranking.Contest
	stored  *ranking.Record
	lastSeq int64 // of the user's events
}

// replayLongLog streams a user's log. With unhide it passes over their hides.
// Unlike other reads it ends with ctx, since nobody shares it and it can be long.
func (s *Service) replayLongLog(ctx context.Context, contestID, userID string, unhide bool) (*longReplay, error) {
	ctx, cancel := context.WithTimeout(ctx, longReplayTimeout)
	defer cancel()
	if err := s.longReplays.Acquire(ctx, 1); err != nil {
		return nil, ranking.Unavailable.Errorf("overloaded", "other long logs are being replayed; try again").Because(err)
	}
	defer s.longReplays.Release(1)
	leave, err := s.snapshots.enter(contestID, readTimeout)
	if err != nil {
		return nil, err
	}
	defer leave()

	r := &longReplay{}
	return r, s.db.Read(ctx, contestID, func(snapshot *repository.Snapshot) error {
		records, err := snapshot.WholeRecords([]string{userID})
		if err != nil {
			return err
		}
		r.contest, r.stored = snapshot.Contest, records[userID]
		r.contest.Age(s.now())
		r.Replayer = ranking.NewReplayer(r.contest, userID)
		return snapshot.StreamLog(userID, func(e *ranking.Event) {
			r.lastSeq = max(r.lastSeq, e.Seq)
			if !unhide || e.Kind != ranking.KindHide {
				r.Add(e)
			}
		})
	})
}

// current returns the replayed record as it is under the lock.
func (r *longReplay) current(tx *repository.Tx) (*ranking.Record, error) {
	then, now, userID := r.contest, tx.Contest, r.stored.UserID
	if len(then.Diff(now.Settings)) > 0 || then.Upkeep.Generation != now.Upkeep.Generation || !maps.Equal(then.Upkeep.Oldest, now.Upkeep.Oldest) {
		return nil, errReplayOutdated
	}
	last, err := tx.EventsBySeq([]int64{r.lastSeq})
	if err != nil {
		return nil, err
	}
	if last[r.lastSeq].Kind == ranking.KindErased {
		return nil, errReplayOutdated
	}
	since, err := tx.LogSince(userID, then.Seq)
	if err != nil {
		return nil, err
	}
	record, ok := r.Record(since)
	if !ok {
		return nil, errReplayOutdated
	}
	return record, nil
}

// A replayWriter is given a user's record as their log has it, and the seq of one of their events.
type replayWriter func(tx *repository.Tx, record *ranking.Record, seq int64) error

// writeLongReplay replays a long log, and then calls fn with the contest locked.
func (s *Service) writeLongReplay(ctx context.Context, contestID, userID string, unhide bool, fn replayWriter) error {
	for try := 1; ; try++ {
		replay, err := s.replayLongLog(ctx, contestID, userID, unhide)
		if err != nil {
			return err
		}
		_, err = s.write(ctx, contestID, slowTimeout, func(tx *repository.Tx) error {
			tx.Contest.Age(s.now())
			record, err := replay.current(tx)
			if err != nil {
				return err
			}
			return fn(tx, record, replay.lastSeq)
		})
		if !errors.Is(err, errReplayOutdated) || try == maxLongReplayTries {
			return err
		}
	}
}

// storeRecord makes a user's rows those of a record.
func storeRecord(tx *repository.Tx, record *ranking.Record) error {
	stored, err := tx.WholeRecords([]string{record.UserID})
	if err != nil {
		return err
	}
	return tx.Revise([]ranking.Revision{{Old: stored[record.UserID], New: record}})
}

// unhideLongLog commits a request that is one unhide. It has no limit, or a
// user could be hidden and never be shown again.
func (s *Service) unhideLongLog(ctx context.Context, contestID string, r ranking.Request) (Receipt, error) {
	w := &queuedWrite{request: r}
	err := s.writeLongReplay(ctx, contestID, r.Drafts[0].UserID, true, func(tx *repository.Tx, record *ranking.Record, _ int64) error {
		if record.Hidden { // again, since the snapshot
			return errReplayOutdated
		}
		w.request.Replayed = record
		return s.foldOne(tx, w)
	})
	return w.receipt, err
}
