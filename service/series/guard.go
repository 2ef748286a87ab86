package series

import (
	"context"
	"maps"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// This file keeps a source from changing in a way that would break its series. No transaction touches two
// contests, so these checks run before the source's transaction. A series that is created between the two
// finds its source unusable, and halts.

// A use is one mention of a contest among the sources of a series.
type use struct {
	series *ranking.Partition
	source ranking.SeriesSource
}

// usesOf lists the uses of a partition's contest, in the order of the series' ids. A sealed series counts,
// since it may be unsealed.
func (u *Updater) usesOf(ctx context.Context, partitionID string) (uses []use, err error) {
	all, err := u.All(ctx)
	contestID := ranking.ContestOf(partitionID)
	for _, id := range slices.Sorted(maps.Keys(all)) {
		for _, source := range all[id].Sources {
			if source.ContestID == contestID {
				uses = append(uses, use{all[id], source})
			}
		}
	}
	return uses, err
}

// CheckUnused refuses to delete a contest that a series names.
func (u *Updater) CheckUnused(ctx context.Context, contestID string) error {
	uses, err := u.usesOf(ctx, contestID)
	if err != nil || len(uses) == 0 {
		return err
	}
	// If the contest is gone already, the error says that, even though a series names it.
	if _, err := u.store.PartitionAtOnce(ctx, contestID); err != nil {
		return err
	}
	return uses[0].series.InUse("adds up this contest")
}

// PrepareChange refuses settings that would take a board from a series. Otherwise it holds
// the periods that series name, before a new keep_periods can drop them.
func (u *Updater) PrepareChange(ctx context.Context, p *ranking.Partition, next ranking.Settings) error {
	if !p.Diff(next).MatterToSeries() {
		return nil
	}
	uses, err := u.usesOf(ctx, p.ID)
	if err != nil {
		return err
	}
	changed := *p
	changed.Settings = next
	unheld := map[string]bool{}
	for _, use := range uses {
		if err := use.series.CheckSourceChange(use.source, p, next, u.store.Now()); err != nil {
			return err
		}
		if changed.MustHold(use.source.Period) {
			unheld[use.source.Period] = true
		}
	}
	if err := p.CheckRoomToHold(slices.Collect(maps.Keys(unheld))...); err != nil {
		return err
	}
	for period := range unheld {
		for _, id := range p.PartitionIDs() {
			if err := u.hold(ctx, id, period); err != nil {
				return err
			}
		}
	}
	return nil
}
