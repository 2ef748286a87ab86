package write

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// A replay derives a user's rows again from their events. Corrections need that, and so do the
// jobs and audits that rebuild boards.
//
// A log of more than [ranking.MaxUserReplayEvents] could hold its partition's lock for
// seconds. It is therefore streamed from a snapshot while writes go on. The lock is
// then held only to fold in the user's newer events, and to store the result.

const (
	// maxReplays is how many long logs are replayed at once, since the database sorts each.
	maxReplays    = 2
	replayTimeout = 30 * time.Minute
	// maxReplayTries is how many times a replay is tried, if writes keep outdating it before it is stored.
	maxReplayTries = 3
)

// UpdatesFromLogs returns the changes that would make records agree with their logs.
// It passes over those whose logs were too long to be read.
func UpdatesFromLogs(p *ranking.Partition, records []*ranking.Record) (updates []ranking.RecordUpdate) {
	for _, old := range records {
		if old.LongLog {
			continue
		}
		if fresh := old.Replay(p); !fresh.Equal(old) {
			updates = append(updates, ranking.RecordUpdate{Old: old, New: fresh})
		}
	}
	return updates
}

// SaveRecord replaces a user's rows with those of a record.
func SaveRecord(tx *repository.Tx, record *ranking.Record) error {
	stored, err := tx.WholeRecords([]string{record.UserID})
	if err != nil {
		return err
	}
	return tx.Revise([]ranking.RecordUpdate{{Old: stored[record.UserID], New: record}})
}

// LongLogs replays the logs that are too long for a transaction.
type LongLogs struct {
	store       *store.Store
	running     *semaphore.Weighted
	checkpoints limit.Cache[ReplayTarget, keptCheckpoint]
}

// NewLongLogs returns an instance's LongLogs.
func NewLongLogs(s *store.Store) *LongLogs {
	return &LongLogs{store: s, running: semaphore.NewWeighted(maxReplays), checkpoints: newCheckpoints()}
}

// A ReplayTarget says whose log to replay.
type ReplayTarget struct {
	PartitionID, UserID string
}

// A Replayed is one user's log, replayed as it was in one snapshot.
type Replayed struct {
	*ranking.Replayer
	Partition *ranking.Partition
	Stored    *ranking.Record // the user's rows in that snapshot
	lastSeq   int64           // of the user's events
}

// read calls fn with a snapshot and the user's rows in it, once it is their turn. It ends early if ctx does.
func (l *LongLogs) read(
	ctx context.Context, t ReplayTarget, fn func(*repository.Snapshot, *ranking.Record) error,
) error {
	ctx, cancel := context.WithTimeout(ctx, replayTimeout)
	defer cancel()
	if err := l.running.Acquire(ctx, 1); err != nil {
		return ranking.Unavailable.Errorf("overloaded", "other long logs are being replayed; try again").Because(err)
	}
	defer l.running.Release(1)
	return l.store.ReadCancelable(ctx, t.PartitionID, func(snapshot *repository.Snapshot) error {
		records, err := snapshot.WholeRecords([]string{t.UserID})
		if err != nil {
			return err
		}
		snapshot.Partition.ExpirePeriods(l.store.Now())
		return fn(snapshot, records[t.UserID])
	})
}

// Replay streams a user's log from a snapshot.
func (l *LongLogs) Replay(ctx context.Context, t ReplayTarget) (*Replayed, error) {
	r := &Replayed{}
	return r, l.read(ctx, t, func(snapshot *repository.Snapshot, stored *ranking.Record) error {
		r.Partition = snapshot.Partition
		r.Stored = stored
		r.Replayer = stored.Replayer(r.Partition)
		return snapshot.StreamLog(t.UserID, func(e *ranking.Event) {
			r.lastSeq = max(r.lastSeq, e.Seq)
			r.Add(e)
		})
	})
}

// ReplayAndWrite replays a log, and then calls fn in a transaction. fn is given the
// user's record as their log has it then, and the seq of one of their events.
func (l *LongLogs) ReplayAndWrite(
	ctx context.Context, t ReplayTarget, fn func(tx *repository.Tx, record *ranking.Record, seq int64) error,
) error {
	for try := 1; ; try++ {
		r, err := l.Replay(ctx, t)
		if err != nil {
			return err
		}
		_, err = l.store.Write(ctx, t.PartitionID, store.SlowTimeout, func(tx *repository.Tx) error {
			tx.Partition.ExpirePeriods(l.store.Now())
			record, err := r.catchUp(tx)
			if err != nil {
				return err
			}
			return fn(tx, record, r.lastSeq)
		})
		if !errors.Is(err, ranking.ErrReplayOutdated) || try == maxReplayTries {
			return err
		}
	}
}

// catchUp folds in the events that the user has had since the snapshot.
func (r *Replayed) catchUp(tx *repository.Tx) (*ranking.Record, error) {
	if !r.Partition.ReplaysAlike(tx.Partition) {
		return nil, ranking.ErrReplayOutdated
	}
	last, err := tx.EventsBySeq([]int64{r.lastSeq})
	if err != nil {
		return nil, err
	}
	if last[r.lastSeq].Kind == ranking.KindErased {
		return nil, ranking.ErrReplayOutdated
	}
	since, err := tx.LogSince(r.Stored.UserID, r.Partition.Seq)
	if err != nil {
		return nil, err
	}
	record, ok := r.Record(since)
	if !ok {
		return nil, ranking.ErrReplayOutdated
	}
	return record, nil
}
