package contests

import (
	"cmp"
	"context"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// Seal makes the boards of a period final, or with "" all those of the contest.
func (m *Manager) Seal(ctx context.Context, id, period string) error {
	c, err := m.store.PartitionAtOnce(ctx, id)
	if err != nil {
		return err
	}
	if c.IsSeries() && (period == "" || period == "all") { // It has no periods, so any other is refused below.
		return m.series.Seal(ctx, id)
	}
	_, err = m.changeSeal(ctx, id, ranking.KindSeal, period)
	return err
}

// Unseal undoes [Manager.Seal]. The boards have caught up with the log before it
// returns if the contest is small, and soon after if not.
func (m *Manager) Unseal(ctx context.Context, id, period string) error {
	c, err := m.changeSeal(ctx, id, ranking.KindUnseal, period)
	if err != nil {
		return err
	}
	if c.NeedsSweep() || c.Partitions.Several() {
		m.startJob(ctx, repository.JobSweep, c.PartitionIDs()...)
	}
	if c.IsSeries() {
		m.startJob(ctx, repository.JobSeries, id)
	}
	return nil
}

// changeSeal goes to the other partitions even if the first has nothing to do, since seal_after may not have come as far in all.
func (m *Manager) changeSeal(ctx context.Context, id string, kind ranking.EventKind, period string) (*ranking.Partition, error) {
	return m.spreader.Change(ctx, id, func(tx *repository.Tx) (ranking.Change, error) {
		change, events, err := tx.Partition.ChangeSeal(kind, period, m.store.Now())
		if err != nil || len(events) == 0 && !tx.Partition.Partitions.Several() {
			return change, cmp.Or(err, repository.ErrUnchanged)
		}
		if err := tx.Append(events); err != nil || kind == ranking.KindSeal || len(events) == 0 {
			return change, err
		}
		isBehind := change.Period != "" // A sealed contest has taken no events to catch up with.
		return change, m.store.ScheduleJobs(tx, nil, isBehind)
	})
}
