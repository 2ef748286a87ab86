package clics

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

const (
	// The scores of a submission have the event ids clics:SUBMISSION:1, clics:SUBMISSION:2 and so on.
	ownPrefix = "clics:"
	// movedPrefix replaces ownPrefix in the id of an organiser's verdict that was appended again with a
	// new time.
	movedPrefix = "clics-moved:"
	// ownReason tells the voids, hides and unrankings that a feed called for from those of an organiser.
	ownReason = "by the judge system"
)

func eventID(prefix, submissionID string, number int) string {
	return fmt.Sprint(prefix, submissionID, ":", number)
}

func parseEventID(id string) (prefix, submissionID string, number int, ok bool) {
	for _, prefix := range []string{ownPrefix, movedPrefix} {
		rest, found := strings.CutPrefix(id, prefix)
		if i := strings.LastIndex(rest, ":"); found && i >= 0 {
			number, err := strconv.Atoi(rest[i+1:])
			return prefix, rest[:i], number, err == nil
		}
	}
	return "", "", 0, false
}

// A contestLog is what a contest's events say about teams and submissions, whoever wrote them.
type contestLog struct {
	contest     *ranking.Partition // nil if there is none
	users       map[string]loggedUser
	submissions map[string]*loggedSubmission
	byEventID   map[string]*loggedSubmission
	bySeq       map[int64]*loggedScore
	hasScores   bool
	hasErasures bool
	// isErased has the answer for each submission that was looked for among the erased events.
	isErased map[string]bool
}

func newContestLog() contestLog {
	return contestLog{
		users:       map[string]loggedUser{},
		submissions: map[string]*loggedSubmission{},
		byEventID:   map[string]*loggedSubmission{},
		bySeq:       map[int64]*loggedScore{},
		isErased:    map[string]bool{},
	}
}

type loggedUser struct {
	isListed, isHidden, isHiddenByHand bool
	hasOtherScores                     bool // it has scores that stand for no submission
	loggedRanking
}

// A loggedSubmission is every score that has stood for a submission.
type loggedSubmission struct {
	scores []*loggedScore
	newest *loggedScore // the latest score whose event id has one of our prefixes
	number int          // the highest number in such an id
}

type loggedScore struct {
	ranking.Event
	isByHand    bool // an organiser gave this verdict
	isVoid      bool
	isTakenBack bool // the feed has taken it back
	isRemoved   bool // its user's entry was removed
}

func (s *loggedScore) counts() bool { return !s.isVoid && !s.isRemoved }

func (s *loggedScore) score() score {
	return score{s.UserID, s.Task, s.At, outcome{s.Verdict, s.Score > 0}}
}

// isCorrected reports whether an organiser has overruled the feed on this submission, and not undone that.
func (s *loggedSubmission) isCorrected() bool {
	return slices.ContainsFunc(s.scores, func(s *loggedScore) bool {
		if s.isByHand || s.isRemoved && !s.isVoid {
			return !s.isVoid
		}
		return s.isVoid != s.isTakenBack
	})
}

// counting returns the score that counts for the submission, or nil. An organiser's comes first.
func (s *loggedSubmission) counting() (found *loggedScore) {
	for _, score := range s.scores {
		if score.counts() && (found == nil || !found.isByHand) {
			found = score
		}
	}
	return found
}

// catchUp reads the events that have come since the last call, or all of them after an erasure.
func (l *contestLog) catchUp(ctx context.Context, s *store.Store, contestID string) error {
	var current *ranking.Partition
	var canCatchUp bool
	err := s.Read(ctx, contestID, store.SlowTimeout, func(snapshot *repository.Snapshot) (err error) {
		current = snapshot.Partition
		if l.contest != nil {
			canCatchUp, err = snapshot.CanCatchUp(l.contest.Mark)
		}
		return err
	})
	var after int64
	if canCatchUp {
		after = l.contest.Seq
	} else {
		*l = newContestLog()
	}
	if ranking.IsNoContest(err) {
		return nil
	}
	for ; err == nil && after < current.Seq; after += chunkEvents {
		filter := repository.EventFilter{After: after, Through: min(after+chunkEvents, current.Seq), Limit: chunkEvents}
		err = s.Read(ctx, contestID, store.SlowTimeout, func(snapshot *repository.Snapshot) error {
			events, err := snapshot.Events(filter)
			for _, e := range events {
				l.add(e)
			}
			return err
		})
	}
	l.contest = current
	return err
}

func (l *contestLog) add(e ranking.Event) {
	user := l.users[e.UserID]
	switch e.Kind {
	case ranking.KindScore:
		l.hasScores = true
		user.hasOtherScores = !l.addScore(e) || user.hasOtherScores
	case ranking.KindVoid, ranking.KindUnvoid:
		if target := l.bySeq[e.TargetSeq]; target != nil {
			target.isVoid = e.Kind == ranking.KindVoid
			target.isTakenBack = target.isTakenBack || e.Reason == ownReason
		}
	case ranking.KindRemove, ranking.KindErase:
		for _, s := range l.bySeq {
			s.isRemoved = s.isRemoved || s.UserID == e.UserID
		}
	case ranking.KindHide, ranking.KindUnhide:
		user.isHidden = e.Kind == ranking.KindHide
		user.isHiddenByHand = user.isHidden && e.Reason != ownReason
	case ranking.KindUnrank, ranking.KindRerank:
		user.add(e)
	case ranking.KindList, ranking.KindUnlist:
		user.isListed = e.Kind == ranking.KindList
	case ranking.KindErased:
		l.hasErasures = true
	default:
	}
	l.users[e.UserID] = user
}

// addScore reports whether the score stands for a submission.
func (l *contestLog) addScore(e ranking.Event) bool {
	prefix, id, number, isOurs := parseEventID(e.EventID)
	added := &loggedScore{Event: e, isByHand: prefix != ownPrefix}
	s := l.byEventID[e.Replaces]
	if isOurs {
		if l.submissions[id] == nil {
			l.submissions[id] = &loggedSubmission{}
		}
		s = l.submissions[id]
		s.newest = added
		s.number = max(s.number, number)
	}
	if s == nil {
		return false
	}
	for _, earlier := range s.scores {
		earlier.isTakenBack = earlier.isTakenBack || !added.isByHand
	}
	s.scores = append(s.scores, added)
	l.bySeq[e.Seq] = added
	if e.EventID != "" {
		l.byEventID[e.EventID] = s
	}
	return true
}

// erasedTeams finds the teams that were erased, and not listed again by hand. An erasure removes the
// user's id and keeps only the hashes of event ids. So a team is found by looking up the event ids of its
// submissions.
func (l *contestLog) erasedTeams(ctx context.Context, s *store.Store, f *feed) (map[string]bool, error) {
	if !l.hasErasures {
		return nil, nil
	}
	var ids []string
	var keys []ranking.EventKey
	for id := range f.submissions {
		if _, isKnown := l.isErased[id]; !isKnown && l.submissions[id] == nil {
			ids = append(ids, id)
			keys = append(keys, ranking.KeyOfEvent(eventID(ownPrefix, id, 1)))
		}
	}
	err := s.Read(ctx, l.contest.ID, store.SlowTimeout, func(snapshot *repository.Snapshot) error {
		found, err := snapshot.EventsByKey(keys)
		for i, id := range ids {
			l.isErased[id] = found[keys[i]].Kind == ranking.KindErased
		}
		return err
	})
	teams := map[string]bool{}
	for id, isErased := range l.isErased {
		if teamID := f.submissions[id].value.TeamID; isErased && !l.users[teamID].isListed {
			teams[teamID] = true
		}
	}
	return teams, err
}
