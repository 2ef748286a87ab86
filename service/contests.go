package service

import (
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// Contest returns a contest as last committed. Concurrent callers share one
// query and its result, which they must not change.
func (s *Service) Contest(ctx context.Context, id string) (*ranking.Contest, error) {
	return s.contests.do(ctx, id, func(ctx context.Context) (c *ranking.Contest, err error) {
		err = admit(ctx, s.lookups, id, readTimeout, func(ctx context.Context) (err error) {
			c, err = s.db.Contest(ctx, id)
			return err
		})
		return c, err
	})
}

func (s *Service) readContest(ctx context.Context, id string) (*ranking.Contest, error) {
	defer traceOf(ctx).database(time.Now())
	ctx, cancel := within(ctx, readTimeout)
	defer cancel()
	return s.db.Contest(ctx, id)
}

// AllContests yields the contests with ids above after, in order, or an error.
func (s *Service) AllContests(ctx context.Context, after string) iter.Seq2[*ranking.Contest, error] {
	const perQuery = 200
	return func(yield func(*ranking.Contest, error) bool) {
		for {
			reading, cancel := within(ctx, readTimeout)
			start := time.Now()
			contests, err := s.db.Contests(reading, after, perQuery)
			traceOf(ctx).database(start)
			if cancel(); err != nil {
				yield(nil, err)
				return
			}
			for _, c := range contests {
				if after = c.ID; !yield(c, nil) {
					return
				}
			}
			if len(contests) < perQuery {
				return
			}
		}
	}
}

// PublicContests returns up to limit contests with ids above after, and whether more follow.
func (s *Service) PublicContests(ctx context.Context, after string, limit int) (list []*ranking.Contest, more bool, err error) {
	err = admit(ctx, s.lookups, listOfContests, readTimeout, func(ctx context.Context) (err error) {
		list, err = s.db.PublicContests(ctx, after, limit+1)
		return err
	})
	return list[:min(limit, len(list))], len(list) > limit, err
}

// EnsureContest creates a contest, or checks that the existing one agrees with
// the settings named. It never changes one, so it is safe in a start-up script.
func (s *Service) EnsureContest(ctx context.Context, id string, p ranking.Patch) (c *ranking.Contest, created bool, err error) {
	if err := ranking.CheckContestID(id); err != nil {
		return nil, false, err
	}
	c, err = s.readContest(ctx, id)
	if ranking.KindOf(err) == ranking.NotFound {
		if c, created, err = s.createContest(ctx, id, p); created || err != nil {
			return c, created, err
		}
		if c, err = s.readContest(ctx, id); ranking.KindOf(err) == ranking.NotFound {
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
	c, err := ranking.NewContest(id, p, s.now())
	if err == nil {
		err = s.checkSources(ctx, c)
	}
	if err != nil {
		return nil, false, err
	}
	creating, cancel := within(ctx, writeTimeout)
	defer cancel()
	changed := ranking.DefaultSettings().Diff(c.Settings)
	created, err := s.db.CreateContest(creating, c, func(tx *repository.Tx) error { return s.schedule(tx, changed) })
	if created {
		s.dropCache(ctx, id) // in case an earlier contest of this id is still there
		if c.IsSeries() {
			s.hurry(ctx, id, repository.JobFollow)
		}
	}
	return c, created, err
}

// Configure changes a contest's settings. The boards that this calls for are
// whole before it returns if the contest is small, and soon after if not.
func (s *Service) Configure(ctx context.Context, id string, p ranking.Patch) (*ranking.Contest, error) {
	seen, hadScores, err := s.previewPatch(ctx, id, p)
	if err != nil {
		return nil, err
	}
	var build bool
	c, err := s.write(ctx, id, writeTimeout, func(tx *repository.Tx) (err error) {
		before, hasScores := tx.Contest.Settings, hadScores
		if !hasScores {
			after := seen.Seq
			if tx.Contest.Upkeep.Generation != seen.Upkeep.Generation { // it may be another contest of this id
				after = 0
			}
			if hasScores, err = tx.HasScoreAfter(after); err != nil {
				return err
			}
		}
		if build, err = tx.Contest.Reconfigure(p, s.now(), hasScores); err != nil {
			return err
		}
		changed := before.Diff(tx.Contest.Settings)
		if len(changed) == 0 {
			return repository.ErrUnchanged
		}
		if build {
			if err := tx.SaveJob(repository.JobSweep, s.now(), ""); err != nil {
				return err
			}
		}
		return s.schedule(tx, changed)
	})
	if err == nil && (build || c.Upkeep.Building.Any() && !c.NeedsSweep()) {
		s.hurry(ctx, id, repository.JobSweep)
	}
	if err == nil && c.Upkeep.Summing {
		s.hurry(ctx, id, repository.JobFollow)
	}
	return c, err
}

// previewPatch does what would take too long under the lock. It checks the sources
// that a patch leads to, and returns the contest with whether its log has a score.
func (s *Service) previewPatch(ctx context.Context, id string, p ranking.Patch) (c *ranking.Contest, hasScores bool, err error) {
	// This passes no gate, so that a crowd of readers cannot keep a contest from being frozen.
	reading, cancel := within(ctx, slowTimeout)
	defer cancel()
	err = s.db.Read(reading, id, func(snapshot *repository.Snapshot) (err error) {
		c = snapshot.Contest
		hasScores, err = snapshot.HasScoreAfter(0)
		return err
	})
	if err != nil || p["sources"] == nil && p["private"] == nil {
		return c, hasScores, err
	}
	patched := *c
	if _, err := patched.Reconfigure(p, s.now(), hasScores); err != nil {
		return nil, false, err
	}
	return c, hasScores, s.checkSources(ctx, &patched)
}

// schedule stores the jobs that follow from the settings that were changed.
func (s *Service) schedule(tx *repository.Tx, changed []string) error {
	if slices.ContainsFunc(changed, func(name string) bool { return name == "freeze_at" || name == "periods" || name == "keep_periods" }) {
		if err := tx.SaveJob(repository.JobPrune, s.now(), ""); err != nil {
			return err
		}
	}
	if !slices.Contains(changed, "sources") {
		return nil
	}
	if tx.Contest.IsSeries() {
		return tx.SaveJob(repository.JobFollow, 0, "{}")
	}
	return tx.EndJob(repository.JobFollow)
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
