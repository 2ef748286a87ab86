package contests

import (
	"cmp"
	"context"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// Seal makes the boards of a period final, or with "" all those of the contest.
// keyLabel is that of the issued key which asks for it, if one does.
func (m *Manager) Seal(ctx context.Context, id, period, keyLabel string) error {
	c, err := m.store.PartitionAtOnce(ctx, id)
	if err != nil {
		return err
	}
	// A series has no periods, so changeSeal refuses any other.
	if c.IsSeries() && (period == "" || period == "all") {
		return m.series.Seal(ctx, id, keyLabel)
	}
	_, err = m.changeSeal(ctx, id, ranking.KindSeal, period, keyLabel)
	return err
}

// Unseal undoes [Manager.Seal]. The boards have caught up with the log before it
// returns if the contest is small, and soon after if not.
func (m *Manager) Unseal(ctx context.Context, id, period, keyLabel string) error {
	c, err := m.changeSeal(ctx, id, ranking.KindUnseal, period, keyLabel)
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

// changeSeal spreads the change even if partition 0 has nothing to do. Each partition applies seal_after
// by itself, so the others may not have come as far.
func (m *Manager) changeSeal(
	ctx context.Context, id string, kind ranking.EventKind, period, keyLabel string,
) (*ranking.Partition, error) {
	return m.spreader.Change(ctx, id, func(tx *repository.Tx) (ranking.Change, error) {
		change, events, err := tx.Partition.ChangeSeal(kind, period, m.store.Now())
		if err != nil || len(events) == 0 && !tx.Partition.Partitions.Several() {
			return change, cmp.Or(err, repository.ErrUnchanged)
		}
		if err := tx.Append(ranking.Labelled(events, keyLabel)); err != nil || kind == ranking.KindSeal || len(events) == 0 {
			return change, err
		}
		// A sealed period has missed later events, which a sweep must add. A contest sealed as a whole
		// accepts none, and so has missed none.
		isBehind := change.Period != ""
		return change, m.store.ScheduleJobs(tx, nil, isBehind)
	})
}
