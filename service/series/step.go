package series

import (
	"context"
	"errors"
	"maps"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
	"github.com/leaderboard-dev/leaderboard/service/write"
)

const (
	// stepEvents is how many new events one step reads, and also how many of the backlog.
	stepEvents = 2000
	// maxLag is how many new events can be read within the promised 2 s.
	maxLag = 3 * stepEvents
)

// A step reads a series and its sources without a lock, and then commits once.
type step struct {
	*Updater
	series         *ranking.Partition
	storedProgress string // the progress as it is stored
	progress
	survey
	users      map[string]bool // to be summed again
	unreadable bool            // after this step
	more       bool            // work is left for the next step
	seals      bool            // the commit also seals the series
}

// errOutdated ends a step if what it has read no longer holds. The next starts afresh.
var errOutdated = errors.New("the series or a source changed meanwhile")

// Step brings a series nearer to its sources, and reports whether it has more to do at once.
func (u *Updater) Step(ctx context.Context, contestID string) (more bool, err error) {
	s, err := u.begin(ctx, contestID)
	if err != nil || !s.series.IsSeries() || s.series.IsSealed() {
		return false, err
	}
	if err = s.advance(ctx); err == nil {
		err = s.commit(ctx)
	}
	switch {
	case errors.Is(err, errOutdated), ranking.IsNoContest(err):
		return false, nil
	case err != nil:
		return false, errors.Join(err, s.markUnreadable(ctx))
	}
	return s.more, nil
}

// begin reads a series and how far it has come.
func (u *Updater) begin(ctx context.Context, contestID string) (*step, error) {
	s := &step{Updater: u, users: map[string]bool{}}
	err := s.snapshot(ctx, contestID, func(snapshot *repository.Snapshot) error {
		job, _, err := snapshot.Job(repository.JobSeries)
		s.series = snapshot.Partition
		s.storedProgress = job.Progress
		return err
	})
	if err != nil || !s.series.IsSeries() {
		return s, err
	}
	return s, json.Unmarshal([]byte(s.storedProgress), &s.progress)
}

// markUnreadable makes the series answer 503 after a failed step, until a step succeeds.
func (s *step) markUnreadable(ctx context.Context) error {
	if s.series.Upkeep.Summing {
		return nil
	}
	_, err := s.store.Write(ctx, s.series.ID, store.WriteTimeout, func(tx *repository.Tx) error {
		if tx.Partition.Version != s.series.Version { // Another instance may have succeeded.
			return repository.ErrUnchanged
		}
		tx.Partition.Upkeep.Summing = true
		return nil
	})
	return err
}

// advance moves the cursors and the backlog on, and notes the users of the events that it passes.
func (s *step) advance(ctx context.Context) error {
	if err := s.surveySources(ctx); err != nil {
		return err
	}
	s.OverflowedAt = 0
	s.unreadable = s.waits || s.halted != ""
	if s.unreadable {
		return nil
	}
	startOver := len(s.Cursors) != len(s.logs)
	if startOver {
		s.Cursors = make([]cursor, len(s.logs))
	}
	var ahead []int // the sources that have new events
	for i, source := range s.logs {
		from := s.sources[source.ContestID]
		name := s.boardNames[i]
		at := &s.Cursors[i]
		if name != at.Board {
			*at, startOver = cursor{Board: name}, true
			if name != "" {
				at.Seq = from.Seq
				s.readAgain(from)
			}
		}
		if name != "" && at.Seq < from.Seq {
			ahead = append(ahead, i)
		}
	}
	lag := int64(0)
	for _, i := range ahead { // Each gets a share, or a busy one would starve the others.
		from := s.sources[s.logs[i].ContestID]
		at := &s.Cursors[i]
		share := max(1, stepEvents/len(ahead))
		unread := logRange{from.ID, at.Seq, from.Seq}
		if err := s.readUsers(ctx, &unread, &share); err != nil {
			return err
		}
		at.Seq = unread.After
		lag += unread.Through - unread.After
	}
	if !startOver && !s.Unclamped {
		var err error
		if startOver, err = s.mayHaveClampedSums(ctx); err != nil {
			return err
		}
	}
	s.Unclamped = true
	if startOver {
		s.readAgain(s.series)
	}
	for budget := stepEvents; budget > 0 && len(s.Backlog) > 0; {
		if err := s.readUsers(ctx, &s.Backlog[0], &budget); err != nil {
			return err
		}
		if s.Backlog[0].After >= s.Backlog[0].Through {
			s.Backlog = s.Backlog[1:]
		}
	}
	s.unreadable = len(s.Backlog) > 0 || lag > maxLag
	s.more = s.more || len(s.Backlog) > 0 || lag > 0
	return nil
}

// mayHaveClampedSums reports whether an entry of the series has the highest or the lowest score there is.
func (s *step) mayHaveClampedSums(ctx context.Context) (found bool, err error) {
	err = s.snapshot(ctx, s.series.ID, func(snapshot *repository.Snapshot) error {
		ends, err := firstAndLast(snapshot, ranking.Overall)
		found = slices.ContainsFunc(ends, func(e ranking.Entry) bool {
			return max(e.Score, -e.Score) == ranking.MaxScore
		})
		return err
	})
	return found, err
}

// readUsers notes the users of as many of a range's events as the budget allows. It takes those events off
// both the range and the budget.
func (s *step) readUsers(ctx context.Context, r *logRange, budget *int) error {
	size := min(r.Through-r.After, int64(*budget))
	if size <= 0 {
		return nil
	}
	after := r.After
	r.After = after + size
	*budget -= int(size)
	err := s.snapshot(ctx, r.PartitionID, func(snapshot *repository.Snapshot) error {
		userIDs, err := snapshot.UsersOf(after, r.After)
		for _, id := range userIDs {
			s.users[id] = true
		}
		return err
	})
	if ranking.KindOf(err) == ranking.NotFound {
		r.After = r.Through
		return nil
	}
	return err
}

// sums reads the users' entries on every source.
func (s *step) sums(ctx context.Context, userIDs []string) (map[string]ranking.Sum, error) {
	sums := map[string]ranking.Sum{}
	divided := map[ranking.Partitions][][]string{}
	for i, source := range s.logs {
		if len(userIDs) == 0 || s.boardNames[i] == "" {
			continue
		}
		from := s.sources[source.ContestID]
		if divided[from.Partitions] == nil {
			divided[from.Partitions] = from.Partitions.Split(userIDs)
		}
		own := divided[from.Partitions][from.Number()]
		if len(own) == 0 {
			continue
		}
		err := s.snapshot(ctx, source.ContestID, func(snapshot *repository.Snapshot) error {
			board, name, _ := s.boardOf(source, snapshot.Partition) // The next survey will find any error.
			if name != s.boardNames[i] {
				return errOutdated
			}
			standing, err := snapshot.Standing(board)
			if err != nil {
				return err
			}
			entries, err := standing.Find(own)
			for _, e := range entries {
				sum := sums[e.UserID]
				sum.Add(source, snapshot.Partition, e)
				sums[e.UserID] = sum
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return sums, nil
}

// checkSums refuses sums of which any is too large for the series.
func (s *step) checkSums(sums map[string]ranking.Sum) error {
	for _, sum := range sums {
		if err := s.series.CheckSum(sum); err != nil {
			return err
		}
	}
	return nil
}

// overflow halts the series and takes the step back, so that the same users are summed
// again once anything has changed.
func (s *step) overflow(cause error) error {
	s.halted, s.unreadable = cause.Error(), true
	s.more, s.seals = false, false
	s.progress = progress{}
	err := json.Unmarshal([]byte(s.storedProgress), &s.progress)
	s.OverflowedAt = s.fingerprint()
	return err
}

// changesState reports whether the step changes the series' readability, or its reason for halting.
func (s *step) changesState() bool {
	return s.unreadable != s.series.Upkeep.Summing || s.halted != s.series.Upkeep.Halted
}

// commit stores the new sums with the progress, unless nothing has moved.
func (s *step) commit(ctx context.Context) error {
	userIDs := slices.Sorted(maps.Keys(s.users))
	sums, err := s.sums(ctx, userIDs)
	if err != nil {
		return err
	}
	if cause := s.checkSums(sums); cause != nil {
		userIDs = nil
		if err := s.overflow(cause); err != nil {
			return err
		}
	}
	after, err := json.Marshal(s.progress)
	if err != nil || string(after) == s.storedProgress && !s.changesState() && !s.seals {
		return err
	}
	_, err = s.store.Write(ctx, s.series.ID, store.WriteTimeout, func(tx *repository.Tx) error {
		// Another instance may have written newer sums, or erased one of the users.
		if tx.Partition.Version != s.series.Version {
			return errOutdated
		}
		records, err := tx.Records(userIDs)
		if err != nil {
			return err
		}
		request := ranking.Request{Bulk: true, Derived: true}
		for _, id := range userIDs {
			if draft, differs := tx.Partition.DraftForSum(records[id], sums[id]); differs {
				request.Drafts = append(request.Drafts, draft)
			}
		}
		if _, err := write.InTx(tx, s.store.Now(), request); err != nil {
			return err
		}
		tx.Partition.Upkeep.Summing = s.unreadable
		tx.Partition.Upkeep.Halted = s.halted
		if err := tx.SaveJob(repository.JobSeries, 0, string(after)); err != nil || !s.seals {
			return err
		}
		return s.appendSeal(tx)
	})
	return err
}
