package service

import (
	"context"
	"errors"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// Erase removes every trace of a user: their profile, their entries and their
// id in each log. If it fails it is safe to repeat, and must be.
func (s *Service) Erase(ctx context.Context, userID string) error {
	if err := s.DeleteUser(ctx, userID); err != nil {
		return err
	}
	var series []string
	cacheDone := true
	erase := func(contestID string, always bool) error {
		err := s.eraseFrom(ctx, contestID, userID, always)
		if errors.Is(err, errBypass) {
			cacheDone = false
		} else if ranking.KindOf(err) != ranking.NotFound {
			return err
		}
		return nil
	}
	for c, err := range s.AllContests(ctx, "") {
		if err == nil && c.IsSeries() {
			series = append(series, c.ID)
		} else if err == nil {
			err = erase(c.ID, false)
		}
		if err != nil {
			return err
		}
	}
	// Series come last and get a new version even if the user is not in them:
	// a follower that summed the user a moment ago is then overtaken.
	for _, id := range series {
		if err := erase(id, true); err != nil {
			return err
		}
	}
	ctx, cancel := within(ctx, slowTimeout)
	defer cancel()
	if err := s.eraseFromDeleted(ctx, userID); err != nil {
		return err
	}
	if s.cache != nil && (!cacheDone || s.cacheFailed(s.cache.DropOrphans(ctx, userID))) {
		return ranking.Unavailable.Errorf("cache_unavailable", "the user is erased from the database, but Redis did not answer; repeat the request")
	}
	return nil
}

func (s *Service) eraseFrom(ctx context.Context, contestID, userID string, always bool) error {
	asking, cancel := within(ctx, readTimeout)
	defer cancel()
	known, err := s.db.Knows(asking, contestID, userID)
	if err == nil && (known || always) {
		_, err = s.write(ctx, contestID, slowTimeout, func(tx *repository.Tx) error { return tx.Erase(userID) })
	}
	if err != nil || s.cache == nil {
		return err
	}
	// A cache at the database's version cannot hold the user, and any other is
	// dropped here or by DropOrphans. So a repeat finishes what Redis missed.
	_, err = s.checkedHead(ctx, contestID, true)
	return err
}

func (s *Service) eraseFromDeleted(ctx context.Context, userID string) error {
	ids, err := s.db.ContestsWithJob(ctx, repository.JobPurge)
	for i := 0; i < len(ids) && err == nil; i++ {
		s.dropCache(ctx, ids[i])
		err = s.db.EraseFromDeleted(ctx, ids[i], userID)
	}
	return err
}
