package contests

import (
	"cmp"
	"context"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// Seal makes the boards of a period final, or with "" all those of the contest.
func (m *Manager) Seal(ctx context.Context, id, period string) error {
	c, err := m.store.ContestAtOnce(ctx, id)
	if err != nil {
		return err
	}
	if c.IsSeries() && !c.IsSealed() {
		if err := m.series.CheckThawed(ctx, c); err != nil {
			return err
		}
		// It may not yet have the scores that its sources took in the last moment.
		m.jobs.RunNow(ctx, repository.JobSeries, id)
	}
	_, err = m.spreader.Change(ctx, id, func(tx *repository.Tx) (ranking.Change, error) {
		events, err := tx.Contest.Seal(period, m.store.Now())
		if err != nil || len(events) == 0 {
			return ranking.Change{}, cmp.Or(err, repository.ErrUnchanged)
		}
		return changeOf(events[0]), tx.Append(events)
	})
	return err
}

// Unseal undoes [Manager.Seal]. The boards have caught up with the log before it
// returns if the contest is small, and soon after if not.
func (m *Manager) Unseal(ctx context.Context, id, period string) error {
	c, err := m.spreader.Change(ctx, id, func(tx *repository.Tx) (ranking.Change, error) {
		events, err := tx.Contest.Unseal(period, m.store.Now())
		if err != nil || len(events) == 0 {
			return ranking.Change{}, cmp.Or(err, repository.ErrUnchanged)
		}
		if err := tx.Append(events); err != nil {
			return ranking.Change{}, err
		}
		isBehind := events[0].Period != "" // A sealed contest has taken no events to catch up with.
		return changeOf(events[0]), m.store.ScheduleJobs(tx, nil, isBehind)
	})
	if err != nil {
		return err
	}
	if c.NeedsSweep() || c.Partitions.Several() {
		m.jobs.RunNow(ctx, repository.JobSweep, c.PartitionIDs()...)
	}
	if c.IsSeries() {
		m.jobs.RunNow(ctx, repository.JobSeries, id)
	}
	return nil
}

func changeOf(e ranking.Event) ranking.Change {
	return ranking.Change{Sealing: e.Kind, Period: e.Period}
}
