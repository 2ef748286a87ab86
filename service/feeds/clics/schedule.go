package clics

import (
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A score is dated at the start plus its contest time, since the operator icpc works out the penalty from
// that. Once the judges have paused the contest, such a date is behind the wall clock. But the times in
// the feed's state are by the wall clock, and DOMjudge's duration includes the pause. This file converts
// between the two clocks.

// maxClockSkew is how far a submission's two times may disagree without any pause, as they do in PC².
const maxClockSkew = time.Minute

// hasStart reports whether the feed has described the contest and given it a start. The rest of this file needs that.
func (f *feed) hasStart() bool { return f.contest != nil && f.start.isSet }

func (f *feed) isFinalized() bool { return f.state.Finalized.isSet || f.state.EndOfUpdates.isSet }

func (f *feed) isThawed(now ranking.Instant) bool {
	return f.state.Thawed.isSet && f.state.Thawed.at <= now
}

func (f *feed) endsAt() ranking.Instant { return f.start.at.Add(time.Duration(f.contest.Duration)) }

func (f *feed) dateOf(s submission) ranking.Instant {
	return f.start.at.Add(time.Duration(*s.ContestTime))
}

// isInTime reports whether a submission was made while the contest ran.
func (f *feed) isInTime(s submission) bool {
	if *s.ContestTime < 0 || *s.ContestTime >= f.contest.Duration {
		return false
	}
	followsPause := s.Time.isSet && s.Time.at > f.dateOf(s).Add(maxClockSkew)
	return !followsPause || !f.state.Ended.isSet || s.Time.at < max(f.state.Ended.at, f.endsAt())
}

func (f *feed) plannedFreeze() optionalTime {
	if f.contest.FreezeDuration <= 0 {
		return optionalTime{}
	}
	return timeAt(f.endsAt().Add(-time.Duration(f.contest.FreezeDuration)))
}

// freezeAt is the date from which scores are hidden, or none after the thaw. It is no later than
// the planned freeze, the actual one, or the date of any submission that was made after that.
func (f *feed) freezeAt(now ranking.Instant) optionalTime {
	if f.isThawed(now) {
		return optionalTime{}
	}
	freeze := earlier(f.plannedFreeze(), f.state.Frozen)
	actual := f.state.Frozen
	if !f.state.Started.isSet { // The feed has yet to give the state.
		actual = freeze
	}
	if !actual.isSet {
		return freeze
	}
	var firstFrozen *member[submission]
	afterPublic := f.start.at
	for _, m := range f.submissions {
		switch s := m.value; {
		case !s.Time.isSet || *s.ContestTime < 0:
		case s.Time.at < actual.at:
			afterPublic = max(afterPublic, f.dateOf(s)+1)
		case firstFrozen == nil || bySubmissionTime(m, firstFrozen) < 0:
			firstFrozen = m
		}
	}
	if firstFrozen == nil || f.dateOf(firstFrozen.value) >= freeze.at {
		return freeze
	}
	// Some of the pause may have come after the freeze, and that must not hide what is public.
	date := f.dateOf(firstFrozen.value)
	paused := firstFrozen.value.Time.at - date
	return timeAt(min(date, max(actual.at-paused, afterPublic)))
}

// milestones returns the times in the feed's state. A thaw counts only once its time has come.
func (f *feed) milestones(now ranking.Instant) ranking.Milestones {
	m := ranking.Milestones{
		Frozen: f.state.Frozen.at, Finalized: f.state.Finalized.at, EndOfUpdates: f.state.EndOfUpdates.at,
	}
	if f.isThawed(now) {
		m.Thawed = f.state.Thawed.at
		m = m.Or(ranking.Milestones{Frozen: f.plannedFreeze().at})
	}
	return m
}
