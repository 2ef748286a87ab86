package service

import (
	"context"
	"strings"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// Contest returns a contest as last committed.
func (s *Service) Contest(ctx context.Context, id string) (*ranking.Contest, error) {
	defer traceOf(ctx).database(time.Now())
	ctx, cancel := within(ctx, readTimeout)
	defer cancel()
	return s.db.Contest(ctx, id)
}

// Contests returns up to limit contests with ids above after, and whether more follow.
func (s *Service) Contests(ctx context.Context, after string, limit int) ([]*ranking.Contest, bool, error) {
	defer traceOf(ctx).database(time.Now())
	ctx, cancel := within(ctx, readTimeout)
	defer cancel()
	contests, err := s.db.Contests(ctx, after, limit+1)
	return contests[:min(limit, len(contests))], len(contests) > limit, err
}

// EnsureContest creates a contest, or checks that the existing one agrees with
// the settings named. It never changes one, so it is safe in a start-up script.
func (s *Service) EnsureContest(ctx context.Context, id string, p ranking.Patch) (c *ranking.Contest, created bool, err error) {
	if err := ranking.CheckContestID(id); err != nil {
		return nil, false, err
	}
	c, err = s.Contest(ctx, id)
	if ranking.KindOf(err) == ranking.NotFound {
		if c, created, err = s.createContest(ctx, id, p); created || err != nil {
			return c, created, err
		}
		if c, err = s.Contest(ctx, id); ranking.KindOf(err) == ranking.NotFound {
			err = ranking.Conflict.Errorf("contest_purging", "a deleted contest %q is still being purged; try again later", id)
		}
	}
	if err != nil {
		return nil, false, err
	}
	wanted, err := c.With(p)
	if err != nil {
		return nil, false, err
	}
	if names := c.Diff(wanted); len(names) > 0 {
		return nil, false, ranking.Conflict.Errorf("contest_differs",
			"contest %q exists with another %s; change it with PATCH", id, strings.Join(names, ", "))
	}
	return c, false, nil
}

func (s *Service) createContest(ctx context.Context, id string, p ranking.Patch) (*ranking.Contest, bool, error) {
	c := &ranking.Contest{ID: id, Settings: ranking.DefaultSettings(), Version: ranking.Version{}.Next()}
	if err := c.Configure(p); err != nil {
		return nil, false, err
	}
	ctx, cancel := within(ctx, writeTimeout)
	defer cancel()
	created, err := s.db.CreateContest(ctx, c)
	if created {
		s.dropCache(ctx, id) // in case an earlier contest of this id is still there
	}
	return c, created, err
}

// Configure changes a contest's settings.
func (s *Service) Configure(ctx context.Context, id string, p ranking.Patch) (*ranking.Contest, error) {
	return s.write(ctx, id, writeTimeout, func(tx *repository.Tx) error {
		before := tx.Contest.Settings
		if err := tx.Contest.Configure(p); err != nil {
			return err
		}
		if len(before.Diff(tx.Contest.Settings)) == 0 {
			return repository.ErrUnchanged
		}
		return nil
	})
}

// DeleteContest makes a contest disappear at once. A small one is also purged
// before this returns, so that its id is free; a job finishes a large one.
func (s *Service) DeleteContest(ctx context.Context, id string) error {
	deleting, cancel := within(ctx, writeTimeout)
	defer cancel()
	if _, err := s.db.Write(deleting, id, (*repository.Tx).Delete); err != nil {
		return err
	}
	s.dropCache(ctx, id)
	s.hurry(ctx, id, repository.JobPurge)
	return nil
}

func (s *Service) dropCache(ctx context.Context, contestID string) {
	if s.cache != nil {
		defer traceOf(ctx).redis(time.Now())
		s.cacheFailed(s.cache.Drop(ctx, contestID))
	}
}
