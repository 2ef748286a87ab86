package clics

import (
	"maps"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// scoreOf is [feed.scoreOf], but returns no score for an erased submission, or for any submission of an
// erased team.
func (m *mirror) scoreOf(f *feed, submissionID string) score {
	if s := f.scoreOf(submissionID); !m.erased[s.userID] && !m.log.isErased[submissionID] {
		return s
	}
	return score{}
}

func (m *mirror) scoreChanges(f *feed, isComplete bool) (changes []change) {
	m.withheld = 0
	// They go in order of time, so that no score is late.
	for _, s := range slices.SortedFunc(maps.Values(f.submissions), bySubmissionTime) {
		for _, d := range m.draftsOfSubmission(f, s) {
			changes = append(changes, change{d, s.line})
		}
	}
	if !isComplete {
		return changes
	}
	// A judge system may leave a deleted submission out of its feed, so a submission that is gone is
	// voided.
	for _, id := range slices.Sorted(maps.Keys(m.log.submissions)) {
		logged := m.log.submissions[id]
		if f.submissions[id] == nil && !logged.isCorrected() && logged.counting() != nil {
			changes = append(changes, change{Draft: voidOf(logged.counting())})
		}
	}
	return changes
}

// draftsOfSubmission returns what turns a submission's logged score into the feed's.
func (m *mirror) draftsOfSubmission(f *feed, s *member[submission]) []ranking.Draft {
	id := s.value.ID
	next := m.scoreOf(f, id)
	logged := m.log.submissions[id]
	if logged == nil {
		return revise(nil, next, id, 1)
	}
	if logged.isCorrected() {
		return keepCorrection(logged, next, id)
	}
	old := logged.counting()
	// A feed may give all its submissions before any judgement. So a pending submission does not mean that
	// its stored verdict was taken back.
	isNews := m.overtaken && (next.verdict != ranking.Pending || old == nil)
	if !isNews && !f.isFinalizedLast && !f.hasRepeated(s, old) {
		var kept score
		if old != nil {
			kept = old.score()
		}
		if old != nil && next != (score{}) { // It keeps its verdict, but must move with the start.
			kept.at = next.at
		}
		if kept != next {
			m.withheld++
		}
		next = kept
	}
	return revise(old, next, id, logged.number+1)
}

// revise returns the drafts that put the next score in place of the old one. Either may be none.
func revise(old *loggedScore, next score, submissionID string, number int) (drafts []ranking.Draft) {
	if old != nil && old.score() == next {
		return nil
	}
	d := next.draft()
	switch {
	case old == nil:
	case next != (score{}) && next.at == old.At:
		d.TargetID = old.EventID
	default: // A replacement would inherit the old time.
		drafts = append(drafts, voidOf(old))
	}
	if next == (score{}) {
		return drafts
	}
	d.EventID = eventID(ownPrefix, submissionID, number)
	return append(drafts, d)
}

// keepCorrection handles a submission that an organiser has corrected, and keeps their verdict. Its drafts
// only void any other score of the submission, and move that verdict to the submission's time.
func keepCorrection(logged *loggedSubmission, fed score, submissionID string) (drafts []ranking.Draft) {
	kept := logged.counting()
	if kept == nil {
		return nil
	}
	for _, s := range logged.scores {
		if s != kept && s.counts() && !s.isByHand && !s.isTakenBack {
			drafts = append(drafts, voidOf(s))
		}
	}
	if fed == (score{}) || fed.at == kept.At {
		return drafts
	}
	moved := kept.score().draft()
	moved.At = fed.at
	moved.Metadata = kept.Metadata
	moved.EventID = eventID(movedPrefix, submissionID, logged.number+1)
	return append(drafts, voidOf(kept), moved)
}

func voidOf(s *loggedScore) ranking.Draft {
	return ranking.Draft{Kind: ranking.KindVoid, TargetSeq: s.Seq, Reason: ownReason}
}
