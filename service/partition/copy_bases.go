package partition

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// Nothing is trimmed while a copy is unfinished, so the bases and the copied log count each score once.
// A removal still changes a base. So the bases are copied last, from a sealed original, and anew in each run.

// holdTrimming stops the trimming of the old partition, until the new contest is finished or deleted.
func (c partitionCopy) holdTrimming(ctx context.Context) error {
	_, err := c.store.Write(ctx, c.from, store.WriteTimeout, func(tx *repository.Tx) error {
		tx.Partition.HoldForCopy(ranking.ContestOf(c.targets[0]))
		return nil
	})
	return err
}

func (c partitionCopy) copyBases(ctx context.Context) error {
	for _, id := range c.targets {
		for more := true; more; {
			more = false
			err := c.writeUnfinished(ctx, id, func(tx *repository.Tx) (err error) {
				more, err = tx.DeleteBases(copyEvents)
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	for after, more := "", true; more; more = after != "" {
		var source *ranking.Partition
		var bases map[string]ranking.Base
		err := c.store.Read(ctx, c.from, store.SlowTimeout, func(snapshot *repository.Snapshot) (err error) {
			source = snapshot.Partition
			bases, after, err = snapshot.NextBases(after, copyEvents)
			return err
		})
		if err == nil {
			// Some targets may have taken them, even after a failure.
			err = cmp.Or(c.saveBases(ctx, bases), c.repeatErasuresOfBases(ctx, source, bases), context.Cause(ctx))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writeUnfinished changes a target, unless its copy has ended in an earlier run.
func (c partitionCopy) writeUnfinished(ctx context.Context, target string, fn func(*repository.Tx) error) error {
	_, err := c.store.Write(ctx, target, store.SlowTimeout, func(tx *repository.Tx) error {
		if !tx.Partition.Upkeep.Copying {
			return repository.ErrUnchanged
		}
		return fn(tx)
	})
	return err
}

func (c partitionCopy) saveBases(ctx context.Context, bases map[string]ranking.Base) error {
	return store.SideBySide(ctx, len(c.targets), copyWidth, func(ctx context.Context, i int) error {
		return c.writeUnfinished(ctx, c.targets[i], func(tx *repository.Tx) error {
			own := map[string]ranking.Base{}
			for userID, base := range bases {
				if c.n.OfUser(userID) == tx.Partition.Number() {
					own[userID] = base.Copied()
				}
			}
			return tx.SaveBases(own)
		})
	})
}

// repeatErasuresOfBases is [partitionCopy.repeatErasures] for the users whose bases were read.
func (c partitionCopy) repeatErasuresOfBases(
	ctx context.Context, read *ranking.Partition, bases map[string]ranking.Base,
) error {
	var erased []string
	err := c.store.Read(ctx, c.from, store.SlowTimeout, func(snapshot *repository.Snapshot) (err error) {
		if snapshot.Partition.Amended != read.Amended && len(bases) > 0 {
			erased, err = snapshot.WithoutBases(slices.Collect(maps.Keys(bases)))
		}
		return err
	})
	return cmp.Or(err, c.erase(ctx, erased))
}
