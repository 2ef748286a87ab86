package series

import (
	"context"
	"errors"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// catchUpFor is how long a seal goes on taking steps before it gives up.
const catchUpFor = 5 * time.Second

func errBehind(cause error) error {
	const detail = "the series could not catch up with its sources, and is sealed only once it has; try again shortly"
	return ranking.Unavailable.Errorf("board_building", detail).Because(cause)
}

// Seal brings a series up to date with every event that its sources had when the call began, and seals it.
// The seal shares a commit with the last of those sums, so nothing can come between them.
func (u *Updater) Seal(ctx context.Context, contestID, keyLabel string) error {
	var goal map[string]*ranking.Partition // the sources as first read, since writes to them go on
	for began := time.Now(); ctx.Err() == nil && time.Since(began) < catchUpFor; {
		s, err := u.begin(ctx, contestID)
		if err != nil || s.series.IsSealed() {
			return err
		}
		if !s.series.IsSeries() { // Its sources have just been taken away.
			break
		}
		if err := s.advance(ctx); err != nil {
			return errBehind(err)
		}
		if err := s.checkThawed(); err != nil {
			return err
		}
		if s.halted != "" {
			return ranking.SeriesHalted(s.halted)
		}
		if s.waits {
			break
		}
		// With points the ranks are those of now, so the events must be read up to now as well.
		// Otherwise one who has just lost a place could keep its points for good.
		if goal == nil || s.series.HasPlacePoints() {
			goal = s.sources
		}
		s.seals = s.hasReached(goal)
		s.keyLabel = keyLabel
		switch err := s.commit(ctx); {
		case errors.Is(err, errOutdated):
		case err != nil:
			return errBehind(err)
		case s.halted != "":
			return ranking.SeriesHalted(s.halted)
		case s.seals:
			return nil
		}
	}
	return errBehind(nil)
}

// hasReached reports whether, after this step, the series has read each source at least as far as in goal.
func (s *step) hasReached(goal map[string]*ranking.Partition) bool {
	for i, source := range s.logs {
		at := s.Cursors[i]
		earlier := goal[source.ContestID]
		// A contest that has been made again may have fewer events than it had.
		if at.Board != "" && earlier != nil && at.Seq < min(earlier.Seq, s.sources[source.ContestID].Seq) {
			return false
		}
	}
	return s.isSettled()
}

// checkThawed refuses to seal a series while a freeze may hide scores of a source from it.
func (s *step) checkThawed() error {
	now := s.store.Now()
	for _, source := range s.series.Sources {
		from := s.sources[source.ContestID]
		if from == nil || !from.IsFrozen(now.Add(ranking.MaxClockLead)) { // A score may be dated that far ahead.
			continue
		}
		if board, err := s.series.SourceBoard(source, from, now); err == nil && board.View == ranking.Frozen {
			return ranking.Conflict.Errorf("frozen",
				"the source %s is frozen, so the series is not the result; thaw that first", from.ID)
		}
	}
	return nil
}

func (s *step) appendSeal(tx *repository.Tx) error {
	// The series is complete as of the seal, even if its sources have since moved far ahead.
	tx.Partition.Upkeep.Summing = false
	_, events, err := tx.Partition.ChangeSeal(ranking.KindSeal, "", s.store.Now())
	if err != nil {
		return err
	}
	return tx.Append(ranking.Labelled(events, s.keyLabel))
}
