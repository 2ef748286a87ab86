package replay

import (
	"context"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/leaderboard-dev/leaderboard/internal/memo"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// A user who needs one checkpoint often needs another soon, so an instance keeps the last of each.
const (
	// checkpointLife also bounds the newer events that a transaction must read to use one.
	checkpointLife = 30 * time.Second
	// maxCheckpointSize bounds the kept ones together, in units of about 200 bytes.
	maxCheckpointSize = 100_000
)

func newCheckpoints() memo.Cache[Target, *ranking.Checkpoint] {
	return otter.Must(&otter.Options[Target, *ranking.Checkpoint]{
		MaximumWeight:    maxCheckpointSize,
		Weigher:          func(_ Target, k *ranking.Checkpoint) uint32 { return uint32(10 + k.Size()) },
		ExpiryCalculator: otter.ExpiryWriting[Target, *ranking.Checkpoint](checkpointLife),
	})
}

// Checkpoints returns what a request lacks, together with those that it has tried already.
func (l *LongLogs) Checkpoints(
	ctx context.Context, contestID string, lacks *ranking.LongLogsError, tried map[string]*ranking.Checkpoint,
) (map[string]*ranking.Checkpoint, error) {
	all, room := map[string]*ranking.Checkpoint{}, ranking.MaxReplayEvents
	for userID, k := range tried {
		if _, failed := lacks.Needs[userID]; !failed {
			all[userID] = k
			room -= k.Events()
		}
	}
	for userID, need := range lacks.Needs {
		target := Target{ContestID: contestID, UserID: userID}
		k, isKept := l.checkpoints.GetIfPresent(target)
		if !isKept || k == tried[userID] || !k.Meets(need) {
			var err error
			if k, err = l.checkpoint(ctx, target, need, room); err != nil {
				return nil, err
			}
			l.checkpoints.Set(target, k)
		}
		all[userID] = k
		room -= k.Events()
	}
	return all, nil
}

// checkpoint makes one that leaves no more than so many events to replay.
func (l *LongLogs) checkpoint(ctx context.Context, t Target, need ranking.CheckpointNeed, room int) (k *ranking.Checkpoint, err error) {
	err = l.read(ctx, t, func(snapshot *repository.Snapshot, stored *ranking.Record) error {
		k = stored.NewCheckpoint(snapshot.Contest, need)
		return snapshot.StreamLog(t.UserID, func(e *ranking.Event) {
			if k.Events() <= room {
				k.Add(e)
			}
		})
	})
	if err != nil {
		return nil, err
	}
	if k.Events() > room {
		return nil, ranking.ErrReplayTooLarge
	}
	k.Finish()
	return k, nil
}
