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
	jobPoll = 500 * time.Millisecond
	// jobsPerPoll leaves room for the other jobs beside those of all series.
	jobsPerPoll = maxSeries + 10_000
	// hurryFor is how long a request works on the job that it has caused.
	hurryFor = 2 * time.Second
	// choresEvery is how soon the keys of an expired deep board are freed, and how
	// soon what an older release has written gets its participants.
	choresEvery = 10 * time.Minute
	// failuresLoggedEvery keeps an outage from flooding the log.
	failuresLoggedEvery = time.Minute

	// Series have workers of their own, since they owe an answer within 2 s.
	seriesWorkers, otherWorkers = 2, 1

	purgeRows = 5000
)

// RunJobs does background work until ctx ends. Any number of instances may do
// so at once, since each step of a job holds its contest's lock.
func (s *Service) RunJobs(ctx context.Context) {
	r := jobRunner{Service: s, series: newWorkers(seriesWorkers), others: newWorkers(otherWorkers)}
	defer r.goroutines.Wait()
	r.goroutines.Go(func() { r.doChores(ctx) })
	for polling := true; polling; polling = nextTick(ctx, jobPoll) {
		jobs, err := s.dueJobs(ctx)
		r.report(err)
		for _, job := range jobs {
			r.start(ctx, jobID{job.ContestID, job.Kind})
		}
	}
}

type jobID struct {
	contestID string
	kind      repository.JobKind
}

// A jobRunner gives each job that is due a goroutine, and those take turns a step at a time.
type jobRunner struct {
	*Service
	series, others *workers
	goroutines     sync.WaitGroup
	running        sync.Map // the set of jobIDs

	mu         sync.Mutex
	lastLogged time.Time
}

// start works on a job until it has no more to do or fails, unless that is under way.
func (r *jobRunner) start(ctx context.Context, id jobID) {
	if _, running := r.running.LoadOrStore(id, true); running {
		return
	}
	workers := r.others
	if id.kind == repository.JobFollow {
		workers = r.series
	}
	r.goroutines.Go(func() {
		defer r.running.Delete(id)
		for more := true; more && ctx.Err() == nil; {
			workers.do(ctx, func() {
				var err error
				if more, err = r.step(ctx, id); ctx.Err() == nil {
					r.report(err)
				}
				r.db.GiveWay()
			})
		}
	})
}

func (r *jobRunner) doChores(ctx context.Context) {
	for more := true; more; more = nextTick(ctx, choresEvery) {
		if r.cache != nil {
			r.cacheFailed(r.cache.DropOrphans(ctx, ""))
		}
		r.report(r.backfillParticipants(ctx))
	}
}

func (r *jobRunner) report(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil && time.Since(r.lastLogged) >= failuresLoggedEvery {
		r.lastLogged = time.Now()
		r.log.Error("background work failed and will be tried again", "error", err)
	}
}

// StepJobs does one chunk of every job that is due, one after another, and
// reports whether any has more to do at once.
func (s *Service) StepJobs(ctx context.Context) (more bool, err error) {
	jobs, err := s.dueJobs(ctx)
	for i := 0; i < len(jobs) && ctx.Err() == nil; i++ {
		again, stepErr := s.step(ctx, jobID{jobs[i].ContestID, jobs[i].Kind})
		more, err = more || again, errors.Join(err, stepErr)
	}
	return more, err
}

// dueJobs may return some jobs beside an error.
func (s *Service) dueJobs(ctx context.Context) ([]repository.Job, error) {
	ctx, cancel := within(ctx, readTimeout)
	defer cancel()
	jobs, err := s.db.DueJobs(ctx, s.now(), jobsPerPoll)
	if err != nil {
		return nil, err
	}
	return s.withoutIdleSeries(ctx, jobs)
}

// step reports whether the job has more to do at once, which after a failure it has not.
func (s *Service) step(ctx context.Context, id jobID) (more bool, err error) {
	switch id.kind {
	case repository.JobPurge:
		ctx, cancel := within(ctx, writeTimeout)
		defer cancel()
		more, err = s.db.Purge(ctx, id.contestID, purgeRows)
	case repository.JobSweep:
		more, err = s.sweep(ctx, id.contestID)
	case repository.JobPrune:
		more, err = s.prune(ctx, id.contestID)
	case repository.JobFollow:
		more, err = s.follow(ctx, id.contestID)
	default: // left by a newer release, whose instances will do it
	}
	if err != nil && !ranking.IsNoContest(err) { // it may just have been deleted
		return false, fmt.Errorf("%s of contest %s: %w", id.kind, id.contestID, err)
	}
	return more && err == nil, nil
}

// hurry works on a job for a moment, so that for a small contest it is done
// before the reply. What fails or is left over falls to RunJobs.
func (s *Service) hurry(ctx context.Context, contestID string, kind repository.JobKind) {
	ctx, cancel := within(ctx, hurryFor)
	defer cancel()
	for more := true; more && ctx.Err() == nil; {
		more, _ = s.step(ctx, jobID{contestID, kind})
	}
}
