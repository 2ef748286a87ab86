package contests

import (
	"cmp"
	"context"

	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/internal/store"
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
		m.jobs.RunNow(ctx, id, repository.JobSeries)
	}
	_, err = m.store.Write(ctx, id, store.WriteTimeout, func(tx *repository.Tx) error {
		events, err := tx.Contest.Seal(period, m.store.Now())
		if err != nil || len(events) == 0 {
			return cmp.Or(err, repository.ErrUnchanged)
		}
		return tx.Append(events)
	})
	return err
}

// Unseal undoes [Manager.Seal]. The boards have caught up with the log before it
// returns if the contest is small, and soon after if not.
func (m *Manager) Unseal(ctx context.Context, id, period string) error {
	c, err := m.store.Write(ctx, id, store.WriteTimeout, func(tx *repository.Tx) error {
		events, err := tx.Contest.Unseal(period, m.store.Now())
		if err != nil || len(events) == 0 {
			return cmp.Or(err, repository.ErrUnchanged)
		}
		if err := tx.Append(events); err != nil {
			return err
		}
		if events[0].Period == "" { // A sealed contest has taken no events to catch up with.
			return m.scheduleSeals(tx)
		}
		return tx.SaveJob(repository.JobSweep, m.store.Now(), "")
	})
	if err != nil {
		return err
	}
	if c.NeedsSweep() {
		m.jobs.RunNow(ctx, id, repository.JobSweep)
	}
	if c.IsSeries() {
		m.jobs.RunNow(ctx, id, repository.JobSeries)
	}
	return nil
}

// scheduleSeals has the job of seal_after work out anew when it is due.
func (m *Manager) scheduleSeals(tx *repository.Tx) error {
	if tx.Contest.SealAfter == nil {
		return nil // A job that is left ends itself.
	}
	return tx.SaveJob(repository.JobSeal, m.store.Now(), "")
}
