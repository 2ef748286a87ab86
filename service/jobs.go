package service

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

const (
	jobPoll      = 250 * time.Millisecond
	jobsPerRound = 10_000
	// hurryFor is how long a request works on the job that it has caused.
	hurryFor = 2 * time.Second

	purgeRows = 5000
)

// RunJobs does background work until ctx ends. Any number of instances may do
// so at once, since each step of a job holds its contest's lock.
func (s *Service) RunJobs(ctx context.Context) {
	var janitor sync.WaitGroup
	defer janitor.Wait()
	janitor.Go(func() { s.dropOrphans(ctx) })
	failing := false
	for ctx.Err() == nil {
		more, err := s.StepJobs(ctx)
		if err != nil && !failing {
			s.log.Error("background work failed and will be tried again", "error", err)
		}
		s.db.GiveWay()
		if failing = err != nil; !more {
			select {
			case <-ctx.Done():
			case <-time.After(jobPoll):
			}
		}
	}
}

// StepJobs does one chunk of every job that is due, and reports whether any
// has more to do at once.
func (s *Service) StepJobs(ctx context.Context) (more bool, err error) {
	listing, cancel := within(ctx, readTimeout)
	defer cancel()
	jobs, err := s.db.DueJobs(listing, s.now(), jobsPerRound)
	for _, job := range jobs {
		if ctx.Err() != nil {
			break
		}
		again, stepErr := s.step(ctx, job.ContestID, job.Kind)
		if stepErr != nil && !ranking.IsNoContest(stepErr) { // it may just have been deleted
			err = errors.Join(err, fmt.Errorf("%s of contest %s: %w", job.Kind, job.ContestID, stepErr))
		}
		more = more || again && stepErr == nil
	}
	return more, err
}

func (s *Service) step(ctx context.Context, contestID string, kind repository.JobKind) (more bool, err error) {
	switch kind {
	case repository.JobPurge:
		ctx, cancel := within(ctx, writeTimeout)
		defer cancel()
		return s.db.Purge(ctx, contestID, purgeRows)
	case repository.JobSweep:
		return s.sweep(ctx, contestID)
	case repository.JobPrune:
		return s.prune(ctx, contestID)
	case repository.JobFollow:
		return s.follow(ctx, contestID)
	default:
		return false, nil // left by a newer release, whose instances will do it
	}
}

// hurry works on a job for a moment, so that for a small contest it is done
// before the reply. What fails or is left over falls to RunJobs.
func (s *Service) hurry(ctx context.Context, contestID string, kind repository.JobKind) {
	for start := time.Now(); time.Since(start) < hurryFor; {
		if more, err := s.step(ctx, contestID, kind); !more || err != nil {
			return
		}
	}
}
