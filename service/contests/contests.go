// Package contests creates, lists, configures, seals and deletes contests, and
// schedules the jobs that such a change calls for.
package contests

import (
	"context"
	"maps"
	"strings"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/jobs"
	"github.com/leaderboard-dev/leaderboard/service/partition"
	"github.com/leaderboard-dev/leaderboard/service/series"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// GameContest is the contest behind the game API.
const GameContest = "default"

// A Manager changes contests as a whole. Their scores are up to package write.
type Manager struct {
	db       *repository.DB
	store    *store.Store
	spreader *partition.Spreader
	series   *series.Updater
	jobs     *jobs.Runner
}

// New returns a Manager.
func New(db *repository.DB, s *store.Store, sp *partition.Spreader, u *series.Updater, r *jobs.Runner) *Manager {
	return &Manager{db: db, store: s, spreader: sp, series: u, jobs: r}
}

// Ensure creates a contest, or checks that the existing one agrees with the
// settings named. It never changes one, so it is safe in a start-up script.
func (m *Manager) Ensure(
	ctx context.Context, id string, patch ranking.Patch,
) (c *ranking.Partition, created bool, err error) {
	if err := ranking.CheckContestID(id); err != nil {
		return nil, false, err
	}
	c, err = m.store.PartitionAtOnce(ctx, id)
	if ranking.KindOf(err) == ranking.NotFound {
		c, created, err = m.create(ctx, id, patch)
		if created || err != nil {
			return c, created, err
		}
		// The id is taken, either by a concurrent request or by a deleted contest.
		c, err = m.store.PartitionAtOnce(ctx, id)
		if ranking.KindOf(err) == ranking.NotFound {
			err = ranking.Conflict.Errorf("contest_purging",
				"a deleted contest %q is still being purged; try again later", id)
		}
	}
	if err != nil {
		return nil, false, err
	}
	// A series' default order is the one that it took from its sources.
	if c.IsSeries() && string(patch["order"]) == "null" {
		patch = maps.Clone(patch)
		delete(patch, "order")
	}
	wanted, err := c.With(patch)
	if err != nil {
		return nil, false, err
	}
	if differing := c.Diff(wanted); len(differing) > 0 {
		return nil, false, ranking.Conflict.Errorf("contest_differs",
			"contest %q exists with another %s; change it with PATCH", id, strings.Join(differing, ", "))
	}
	return c, false, m.spreader.Finish(ctx, c) // An earlier request may have created only some of its partitions.
}

func (m *Manager) create(ctx context.Context, id string, patch ranking.Patch) (*ranking.Partition, bool, error) {
	patch, err := m.series.WithOrder(ctx, ranking.DefaultSettings(), patch)
	if err == nil {
		patch, err = m.series.WithFormat(ctx, patch)
	}
	if err != nil {
		return nil, false, err
	}
	c, err := ranking.FirstPartition(id, patch, m.store.Now())
	if err == nil {
		err = m.series.CheckSources(ctx, c, true)
	}
	if err != nil {
		return nil, false, err
	}
	created, err := m.spreader.Create(ctx, c)
	if created && c.IsSeries() {
		m.startJob(ctx, repository.JobSeries, id)
	}
	if created && c.SealAfter != nil {
		m.startJob(ctx, repository.JobSeal, c.PartitionIDs()...)
	}
	return c, created, err
}

// InGame calls fn. If the game's contest does not exist yet, it creates it and calls fn again.
func (m *Manager) InGame(ctx context.Context, fn func() error) error {
	err := fn()
	if !ranking.IsNoContest(err) {
		return err
	}
	if _, _, err := m.Ensure(ctx, GameContest, ranking.Patch{"periods": []byte(`["monthly"]`)}); err != nil {
		return err
	}
	return fn()
}

// Delete makes a contest disappear at once, unless a series names it. A small one is also
// purged before this returns, so that its id is free. A job finishes a large one.
func (m *Manager) Delete(ctx context.Context, id string) error {
	if err := m.series.CheckUnused(ctx, id); err != nil {
		return err
	}
	c, err := m.spreader.Delete(ctx, id)
	if err != nil {
		return err
	}
	m.startJob(ctx, repository.JobPurge, append(c.PartitionIDs()[1:], id)...)
	return nil
}
