package write

import (
	"context"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// A user who needs one checkpoint often needs another soon, so an instance keeps the last of each.
const (
	// checkpointLife also bounds the newer events that a transaction must read to use one.
	checkpointLife = 30 * time.Second
	// maxCheckpointSize bounds the kept ones together, in units of about 200 bytes.
	maxCheckpointSize = 100_000
)

// A keptCheckpoint has the place in the log at which it was made.
type keptCheckpoint struct {
	*ranking.Checkpoint
	mark ranking.Mark
}

func newCheckpoints() limit.Cache[ReplayTarget, keptCheckpoint] {
	return otter.Must(&otter.Options[ReplayTarget, keptCheckpoint]{
		MaximumWeight:    maxCheckpointSize,
		Weigher:          func(_ ReplayTarget, k keptCheckpoint) uint32 { return uint32(10 + k.Size()) },
		ExpiryCalculator: otter.ExpiryWriting[ReplayTarget, keptCheckpoint](checkpointLife),
	})
}

// Checkpoints returns the checkpoints with which to try a request again: new ones for the users that the
// ledger named in lacks, and those in tried for the others.
func (l *LongLogs) Checkpoints(
	ctx context.Context, partitionID string, lacks *ranking.LongLogsError, tried map[string]*ranking.Checkpoint,
) (map[string]*ranking.Checkpoint, error) {
	all := map[string]*ranking.Checkpoint{}
	room := ranking.MaxReplayEvents
	for userID, k := range tried {
		if _, failed := lacks.Needs[userID]; !failed {
			all[userID] = k
			room -= k.Events()
		}
	}
	for userID, need := range lacks.Needs {
		target := ReplayTarget{PartitionID: partitionID, UserID: userID}
		k, err := l.keptFor(ctx, target, need)
		if err == nil && (k == nil || k == tried[userID]) {
			k, err = l.checkpoint(ctx, target, need, room)
		}
		if err != nil {
			return nil, err
		}
		all[userID] = k
		room -= k.Events()
	}
	return all, nil
}

// keptFor returns the kept checkpoint if it meets a need, or else nil. After a restore from
// backup it may have events that the log has lost, so the log must still lead on from its mark.
func (l *LongLogs) keptFor(
	ctx context.Context, t ReplayTarget, need ranking.CheckpointNeed,
) (k *ranking.Checkpoint, err error) {
	kept, found := l.checkpoints.GetIfPresent(t)
	if !found || !kept.Meets(need) {
		return nil, nil
	}
	err = l.store.Read(ctx, t.PartitionID, store.ReadTimeout, func(snapshot *repository.Snapshot) error {
		leadsOn, err := snapshot.CanCatchUp(kept.mark)
		if leadsOn {
			k = kept.Checkpoint
		}
		return err
	})
	return k, err
}

// checkpoint makes a checkpoint and keeps it. It fails if that would leave more than room events to
// replay.
func (l *LongLogs) checkpoint(
	ctx context.Context, t ReplayTarget, need ranking.CheckpointNeed, room int,
) (k *ranking.Checkpoint, err error) {
	var mark ranking.Mark
	err = l.read(ctx, t, func(snapshot *repository.Snapshot, stored *ranking.Record) error {
		mark = snapshot.Partition.Mark
		k = stored.NewCheckpoint(snapshot.Partition, need)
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
	l.checkpoints.Set(t, keptCheckpoint{k, mark})
	return k, nil
}
