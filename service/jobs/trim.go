package jobs

import (
	"context"
	"slices"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/partition"
	"github.com/leaderboard-dev/leaderboard/service/series"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

const (
	// One step indexes and trims at most so many events, which bounds its hold on the lock.
	datedEvents, trimmedEvents = 4000, 1500
	// The job rests for minTrimRest once it has caught up. While it finds nothing to do, each rest is twice
	// as long as the last, so that an idle contest costs few commits.
	minTrimRest, maxTrimRest = 10 * time.Second, 20 * time.Minute
)

// A trimJob deletes the events that keep_event_days lets go; see ranking/trim.go. Each step is one
// transaction, which stores what some scores add up to and deletes them. Its progress is its last rest.
type trimJob struct {
	store    *store.Store
	series   *series.Updater
	spreader *partition.Spreader
}

func (j trimJob) step(ctx context.Context, partitionID string) (more bool, err error) {
	lastRead, err := j.series.LastRead(ctx, partitionID)
	if err != nil {
		return false, err
	}
	ended, err := j.endedCopies(ctx, partitionID)
	if err != nil {
		return false, err
	}
	var s trimStep
	_, err = j.store.Write(ctx, partitionID, store.WriteTimeout, func(tx *repository.Tx) error {
		s = trimStep{Tx: tx, now: j.store.Now(), lastRead: lastRead}
		hasEnded := func(id string) bool { return slices.Contains(ended, id) }
		tx.Partition.Upkeep.Trimming.Copies = slices.DeleteFunc(slices.Clone(tx.Partition.Upkeep.Trimming.Copies), hasEnded)
		return s.run()
	})
	if err == nil && s.mustAnnounce {
		err = j.spreader.AnnounceTrimming(ctx, ranking.ContestOf(partitionID))
	}
	return s.more, err
}

// endedCopies returns those of the copies of a partition that have been finished or deleted.
func (j trimJob) endedCopies(ctx context.Context, partitionID string) (ended []string, err error) {
	p, err := j.store.PartitionAtOnce(ctx, partitionID)
	if err != nil {
		return nil, err
	}
	for _, id := range p.Upkeep.Trimming.Copies {
		target, err := j.store.PartitionAtOnce(ctx, id)
		if err != nil && !ranking.IsNoContest(err) {
			return nil, err
		}
		if err != nil || !target.Upkeep.Copying {
			ended = append(ended, id)
		}
	}
	return ended, nil
}

// A trimStep is the transaction of one step.
type trimStep struct {
	*repository.Tx
	now      ranking.Instant
	lastRead int64 // the seq up to which every series has read the log

	more         bool
	mustAnnounce bool // events are due, and the contest's other partitions must first learn that it trims
}

func (s *trimStep) run() error {
	p := s.Partition
	if p.KeepEventDays == 0 {
		return s.EndJob(repository.JobTrim)
	}
	dated := p.Upkeep.Trimming.Dated
	isWhole, err := s.IndexDates(s.now, datedEvents)
	if s.more = !isWhole; err != nil || s.more {
		return err
	}
	due, err := s.due()
	switch {
	case err != nil:
		return err
	case len(due) == 0:
		return s.rest(p.Upkeep.Trimming.Dated == dated)
	case p.Partitions.Several() && !p.Upkeep.Partitioning.Trims:
		s.more, s.mustAnnounce = true, true
		return nil
	}
	p.ExpirePeriods(s.now)
	if err := s.Trim(due); err != nil {
		return err
	}
	if s.more = len(due) == trimmedEvents; s.more {
		return nil
	}
	return s.rest(false)
}

// due returns the next events to trim. They go strictly by date, so one that is held holds all the later ones.
func (s *trimStep) due() ([]ranking.Stamp, error) {
	if len(s.Partition.Upkeep.Trimming.Copies) > 0 {
		return nil, nil
	}
	due, err := s.OldestDates(s.Partition.TrimsBefore(s.now), trimmedEvents)
	if held := slices.IndexFunc(due, func(e ranking.Stamp) bool { return e.Seq > s.lastRead }); held >= 0 {
		due = due[:held]
	}
	return due, err
}

func (s *trimStep) rest(wasIdle bool) error {
	rest := minTrimRest
	if wasIdle {
		job, _, err := s.Job(repository.JobTrim)
		if err != nil {
			return err
		}
		last, _ := time.ParseDuration(job.Progress) // A new job has none.
		rest = min(max(2*last, minTrimRest), maxTrimRest)
	}
	return s.SaveJob(repository.JobTrim, s.now.Add(rest), rest.String())
}
