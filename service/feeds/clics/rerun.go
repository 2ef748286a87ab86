package clics

import (
	"math"
	"slices"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A feed begins again at its first line, and may pause or break off anywhere. This file
// keeps such a second reading from taking the board back to an earlier state.

// past is what a feed has said at any time. A feed that has itself said what a contest
// holds, and now says otherwise, is the newer of the two.
type past struct {
	starts      map[ranking.Instant]bool
	penalties   map[penaltyMinutes]bool
	shortest    relativeTime         // of the durations
	outcomesOf  map[string][]outcome // by judgement type
	typesOf     map[string][]string  // by submission
	hiddenTeams map[string]bool
	deletedRuns map[string]bool
	isFinalized bool
}

func newPast() past {
	return past{
		starts:      map[ranking.Instant]bool{},
		penalties:   map[penaltyMinutes]bool{},
		shortest:    math.MaxInt64,
		outcomesOf:  map[string][]outcome{},
		typesOf:     map[string][]string{},
		hiddenTeams: map[string]bool{},
		deletedRuns: map[string]bool{},
	}
}

func (p *past) noteSchedule(f *feed) {
	p.isFinalized = p.isFinalized || f.isFinalized()
	if f.start.isSet {
		p.starts[f.start.at] = true
	}
	if f.contest != nil {
		p.penalties[f.contest.Penalty] = true
		p.shortest = min(p.shortest, f.contest.Duration)
	}
}

func (p *past) noteType(t judgementType) {
	p.outcomesOf[t.ID] = including(p.outcomesOf[t.ID], t.outcome())
}

// hasRepeated reports whether the feed has at any time given a submission the verdict of
// a logged score. A nil one stands for leaving the submission out.
func (f *feed) hasRepeated(m *member[submission], logged *loggedScore) bool {
	s := m.value
	if logged == nil {
		problem := f.problems[s.ProblemID]
		return m.wasDeleted || f.past.deletedRuns[s.ID] || problem != nil && problem.wasDeleted ||
			*s.ContestTime >= f.past.shortest
	}
	return logged.Verdict == ranking.Pending || slices.ContainsFunc(f.past.typesOf[s.ID], func(typeID string) bool {
		return slices.Contains(f.past.outcomesOf[typeID], logged.score().outcome)
	})
}

// lastSubmission returns the latest that the contest has, and its contest time. It
// passes over those that a feed has taken back, unless retiredToo is set.
func (l *contestLog) lastSubmission(retiredToo bool) (id string, contestTime time.Duration) {
	var last ranking.Stamp
	for candidate, s := range l.submissions {
		stamp := ranking.Stamp{At: s.newest.At, Seq: s.newest.Seq}
		if (retiredToo || !s.newest.isRetired) && (id == "" || stamp.Compare(last) > 0) {
			id, last = candidate, stamp
		}
	}
	if id == "" || l.contest.StartsAt == nil {
		return "", -1
	}
	return id, last.At.Time().Sub(l.contest.StartsAt.Time())
}

// overtakes reports whether the feed has surely said all that earlier runs have written.
func (m *mirror) overtakes(f *feed) bool {
	if len(m.log.submissions) == 0 || f.isFinalized() && len(f.submissions) > 0 {
		return true
	}
	_, reached := m.log.lastSubmission(true)
	for id, s := range f.submissions {
		isLater := time.Duration(*s.value.ContestTime) > reached
		if isLater && m.log.submissions[id] == nil && m.scoreOf(f, id) != (score{}) {
			return true
		}
	}
	return false
}

// isAhead reports whether the contest has what the feed has yet to reach.
func (m *mirror) isAhead(f *feed) bool {
	if m.overtaken {
		return false
	}
	c := m.log.contest
	last, _ := m.log.lastSubmission(false)
	// A feed that has no history never repeats the old rules, so only its end can settle that.
	knowsRules := c.StartsAt != nil && f.past.starts[*c.StartsAt] && f.past.penalties[penaltyMinutes(c.PenaltyMinutes)]
	return len(f.submissions) == 0 || last != "" && f.submissions[last] == nil ||
		c.Upkeep.Milestones.Finalized != 0 && !f.past.isFinalized || !knowsRules && !m.isAtEnd
}

// isOfAnotherContest reports whether the feed would move the start of a contest with whose scores it has nothing to do.
func (m *mirror) isOfAnotherContest(f *feed) bool {
	c := m.log.contest
	if !m.log.hasScores || c.StartsAt == nil || f.past.starts[*c.StartsAt] {
		return false
	}
	moved := f.start.at - *c.StartsAt
	overlaps := max(moved, -moved) < f.endsAt()-f.start.at
	for id, logged := range m.log.submissions {
		s, ok := f.submissions.find(id)
		ok = ok && s.TeamID == logged.newest.UserID && s.ProblemID == logged.newest.Task
		if ok && (overlaps || f.dateOf(s) == logged.newest.At+moved) {
			return false
		}
	}
	return true
}

// isComplete reports whether the feed has given all the submissions that there will ever be. A final
// file may give its state first. It is then taken for whole at its end, unless it lacks verdicts
// that the contest has, as it does if it was cut short.
func (m *mirror) isComplete(f *feed) bool {
	if f.isFinalizedLast {
		return true
	}
	if !f.isFinalized() || !m.isAtEnd || len(f.submissions) == 0 || len(f.judgements) == 0 {
		return false
	}
	for id, logged := range m.log.submissions {
		hasVerdict := !logged.newest.isRetired && logged.newest.Verdict != ranking.Pending
		if hasVerdict && f.scoreOf(id).verdict == ranking.Pending {
			return false
		}
	}
	return true
}

// seemsCut reports whether a feed that gave its state first still owes a verdict.
// A feed for the public withholds those of a freeze.
func (m *mirror) seemsCut(f *feed) bool {
	if f.isFinalizedLast {
		return false
	}
	freeze := f.freezeAt(m.store.Now())
	for id := range f.submissions {
		if s := f.scoreOf(id); s.verdict == ranking.Pending && (!freeze.isSet || s.at < freeze.at) {
			return true
		}
	}
	return len(f.submissions) > 0 && !m.isComplete(f)
}

// wasThawed reports whether the contest has had this freeze, and been thawed by the feed or by hand.
func (m *mirror) wasThawed(f *feed, freeze ranking.Instant) bool {
	c := m.log.contest
	if c == nil || c.FreezeAt != nil {
		return false
	}
	last, reached := m.log.lastSubmission(false)
	if s := f.submissions[last]; last == "" || s != nil && s.line < f.frozenSince {
		return false // The judges have called for this freeze since.
	}
	// A contest from before the milestones were kept shows its thaw only by what the public sees.
	return c.Upkeep.Milestones.Thawed != 0 || c.ShowPending && f.start.at.Add(reached) >= freeze
}
