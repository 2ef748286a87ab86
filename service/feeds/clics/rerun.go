package clics

import (
	"math"
	"slices"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// When the command is run again, the feed starts from its first line, and may stall or break off anywhere.
// This file keeps such a second reading from taking the board back to an earlier state.

// everSaid is all that a feed has said, including what it later revised. If a feed once said what the
// contest holds, and now says otherwise, then the feed is the newer of the two.
type everSaid struct {
	starts      map[ranking.Instant]bool
	penalties   map[penaltyMinutes]bool
	shortest    relativeTime         // of the durations
	outcomesOf  map[string][]outcome // by judgement type
	typesOf     map[string][]string  // by submission
	hiddenTeams map[string]bool
	rankings    map[teamRanking]bool
	deletedRuns map[string]bool
	isFinalized bool
}

func newEverSaid() everSaid {
	return everSaid{
		starts:      map[ranking.Instant]bool{},
		penalties:   map[penaltyMinutes]bool{},
		shortest:    math.MaxInt64,
		outcomesOf:  map[string][]outcome{},
		typesOf:     map[string][]string{},
		hiddenTeams: map[string]bool{},
		rankings:    map[teamRanking]bool{},
		deletedRuns: map[string]bool{},
	}
}

func (p *everSaid) noteSchedule(f *feed) {
	p.isFinalized = p.isFinalized || f.isFinalized()
	if f.start.isSet {
		p.starts[f.start.at] = true
	}
	if f.contest != nil {
		p.penalties[f.contest.Penalty] = true
		p.shortest = min(p.shortest, f.contest.Duration)
	}
}

func (p *everSaid) noteType(t judgementType) {
	p.outcomesOf[t.ID] = including(p.outcomesOf[t.ID], t.outcome())
}

// hasRepeated reports whether the feed has at any time given a submission the verdict of
// a logged score. If logged is nil, it reports whether the feed may ever have left the submission out.
func (f *feed) hasRepeated(m *member[submission], logged *loggedScore) bool {
	s := m.value
	if logged == nil {
		problem := f.problems[s.ProblemID]
		return m.wasDeleted || f.everSaid.deletedRuns[s.ID] || problem != nil && problem.wasDeleted ||
			*s.ContestTime >= f.everSaid.shortest
	}
	return logged.Verdict == ranking.Pending || slices.ContainsFunc(f.everSaid.typesOf[s.ID], func(typeID string) bool {
		return slices.Contains(f.everSaid.outcomesOf[typeID], logged.score().outcome)
	})
}

// lastSubmission returns the contest's latest submission, and its contest time. It
// passes over those that a feed has taken back, unless takenBackToo is set.
func (l *contestLog) lastSubmission(takenBackToo bool) (id string, contestTime time.Duration) {
	var last ranking.Stamp
	for candidate, s := range l.submissions {
		stamp := ranking.Stamp{At: s.newest.At, Seq: s.newest.Seq}
		if (takenBackToo || !s.newest.isTakenBack) && (id == "" || stamp.Compare(last) > 0) {
			id, last = candidate, stamp
		}
	}
	if id == "" || l.contest.StartsAt == nil {
		return "", -1
	}
	return id, last.At.Time().Sub(l.contest.StartsAt.Time())
}

// overtakes reports whether the feed has certainly got past everything that earlier runs wrote.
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

// isAhead reports whether the contest holds something that the feed has not reached yet.
func (m *mirror) isAhead(f *feed) bool {
	if m.overtaken {
		return false
	}
	c := m.log.contest
	last, _ := m.log.lastSubmission(false)
	// A feed that gives only the current state never repeats an old start or penalty. So if the contest's
	// differ, the feed counts as newer only once it has ended.
	knowsRules := c.StartsAt != nil && f.everSaid.starts[*c.StartsAt] &&
		f.everSaid.penalties[penaltyMinutes(c.PenaltyMinutes)]
	return len(f.submissions) == 0 || last != "" && f.submissions[last] == nil ||
		c.Upkeep.Milestones.Finalized != 0 && !f.everSaid.isFinalized || !knowsRules && !m.isAtEnd
}

// isOfAnotherContest reports whether the feed seems to be that of another contest: it would move the
// start, and none of its submissions matches a stored score.
func (m *mirror) isOfAnotherContest(f *feed) bool {
	c := m.log.contest
	if !m.log.hasScores || c.StartsAt == nil || f.everSaid.starts[*c.StartsAt] {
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
		hasVerdict := !logged.newest.isTakenBack && logged.newest.Verdict != ranking.Pending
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
