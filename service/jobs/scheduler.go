package jobs

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/leaderboard-dev/leaderboard/repository"
)

// The urgent kinds of job share so many workers, and so do the other kinds.
const urgentWorkers, otherWorkers = 2, 1

type jobID struct {
	partitionID string
	kind        repository.JobKind
}

// A scheduler gives each job that is due a goroutine, and shares the workers fairly: the
// kinds of job take turns a step at a time, and so do the jobs of each kind. However many
// seals are due, a step of a sweep therefore waits for only one of them.
type scheduler struct {
	runner    *Runner
	report    func(error) // is given the failures of steps
	triesOnce bool        // a job that has failed is not started again

	lanes      map[repository.JobKind]*lane
	started    sync.Map      // the set of jobIDs
	ended      chan struct{} // has a value if a job has ended since it was last emptied
	goroutines sync.WaitGroup
}

// A lane is the jobs of one kind.
type lane struct {
	cursor  *repository.JobCursor
	workers *workerPool
	// front is held by the one job of the lane that may wait for a worker.
	front *semaphore.Weighted
	jobs  atomic.Int64 // that are under way
}

// isFull reports whether the lane has more than a page of jobs. It then takes no more, and
// its jobs leave after one step, until the cursor comes round to them again.
func (l *lane) isFull() bool { return l.jobs.Load() > int64(l.cursor.PageSize) }

func newScheduler(r *Runner, report func(error)) *scheduler {
	s := &scheduler{runner: r, report: report, lanes: map[repository.JobKind]*lane{}, ended: make(chan struct{}, 1)}
	urgent, other := newWorkerPool(urgentWorkers), newWorkerPool(otherWorkers)
	for i, cursor := range r.NewCursors() {
		l := &lane{cursor: cursor, workers: other, front: semaphore.NewWeighted(1)}
		if r.kinds[i].urgent {
			l.workers = urgent
		}
		s.lanes[cursor.Kind] = l
	}
	return s
}

// poll starts the next page of jobs in each lane that has room.
func (s *scheduler) poll(ctx context.Context) error {
	var cursors []*repository.JobCursor
	for _, l := range s.lanes {
		if !l.isFull() {
			cursors = append(cursors, l.cursor)
		}
	}
	due, err := s.runner.Due(ctx, cursors)
	for _, job := range due {
		s.start(ctx, jobID{job.ContestID, job.Kind})
	}
	return err
}

// start works on a job in the background, unless that is under way.
func (s *scheduler) start(ctx context.Context, id jobID) {
	if _, started := s.started.LoadOrStore(id, true); started {
		return
	}
	l := s.lanes[id.kind]
	l.jobs.Add(1)
	s.goroutines.Go(func() {
		more, err := s.stepInTurn(ctx, l, id)
		for more && !l.isFull() {
			more, err = s.stepInTurn(ctx, l, id)
		}
		if err != nil && ctx.Err() == nil {
			s.report(err)
		}
		if err == nil || !s.triesOnce {
			s.started.Delete(id)
		}
		l.jobs.Add(-1)
		select {
		case s.ended <- struct{}{}:
		default:
		}
	})
}

// stepInTurn does nothing if ctx ends before the job's turn has come.
func (s *scheduler) stepInTurn(ctx context.Context, l *lane, id jobID) (more bool, err error) {
	if err := l.front.Acquire(ctx, 1); err != nil {
		return false, err
	}
	leaveFront := sync.OnceFunc(func() { l.front.Release(1) })
	defer leaveFront()
	l.workers.do(ctx, func() {
		leaveFront()
		more, err = s.runner.Step(ctx, id.kind, id.partitionID)
	})
	return more, err
}

// awaitIdle reports whether all the jobs that are under way end within a time.
func (s *scheduler) awaitIdle(ctx context.Context, patience time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, l := range s.lanes {
		for l.jobs.Load() > 0 {
			select {
			case <-s.ended:
			case <-ctx.Done():
				return false
			}
		}
	}
	return true
}

// inRound reports whether any lane has due jobs that it has yet to list.
func (s *scheduler) inRound() bool {
	for _, l := range s.lanes {
		if l.cursor.InRound() {
			return true
		}
	}
	return false
}
