package clics

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// chunkEvents is how many events are read from a log, or written to it, at once.
const chunkEvents = 1000

// The scores of a submission have the event ids clics:SUBMISSION:1, clics:SUBMISSION:2 and so on.
const idPrefix = "clics:"

// A loggedScore is the last that a contest has for a submission.
type loggedScore struct {
	score  // zero if it is void
	number int
}

func eventID(submissionID string, number int) string {
	return fmt.Sprint(idPrefix, submissionID, ":", number)
}

// A mirror keeps a contest like a feed. It knows what the contest holds, and writes only the difference.
type mirror struct {
	*Follower
	contestID string
	warn      func(string)
	appended  int // events

	settings ranking.Patch              // as last written
	entrants map[string]ranking.Entrant // the same
	scores   map[string]loggedScore     // by submission
	// reached is the contest time of the last submission that an earlier run has written, or negative.
	reached time.Duration
	// wasOpen means that the contest had no freeze when this run began.
	wasOpen bool
	// overtaken is what isOvertaken said at the last apply.
	overtaken bool
}

// apply writes whatever has changed in the feed.
func (m *mirror) apply(ctx context.Context, f *feed) error {
	if f.startsAt() == nil || m.isAhead(f) {
		return nil
	}
	submissions := slices.Collect(maps.Keys(f.changedSubmissions))
	if f.changedRest || m.overtaken != m.isOvertaken(f) {
		m.overtaken = m.isOvertaken(f)
		if err := m.applySettings(ctx, f); err != nil {
			return err
		}
		if err := m.applyTeams(ctx, f); err != nil {
			return err
		}
		submissions = slices.Collect(maps.Keys(f.submissions))
	}
	err := m.applyScores(ctx, f, submissions)
	f.changedSubmissions, f.changedRest = map[string]bool{}, false
	return err
}

func (m *mirror) applySettings(ctx context.Context, f *feed) error {
	freeze := f.freezeAt()
	if freeze != nil && m.wasThawed(f, *freeze) {
		freeze = nil
	}
	patch, err := f.settings(freeze)
	if err != nil || reflect.DeepEqual(patch, m.settings) {
		return err
	}
	if _, err = m.contests.Configure(ctx, m.contestID, patch); ranking.IsNoContest(err) {
		_, _, err = m.contests.Ensure(ctx, m.contestID, patch)
	}
	if ranking.KindOf(err) == ranking.Conflict {
		return fmt.Errorf("contest %s cannot take the feed's settings: %w\nOr delete the contest, and the next run makes it anew from the feed", m.contestID, err)
	} else if err != nil {
		return fmt.Errorf("contest %s cannot take the feed's settings: %w", m.contestID, err)
	}
	m.settings = patch
	return nil
}

// A change is a draft and the line that called for it.
type change struct {
	ranking.Draft
	line int
}

func (m *mirror) applyTeams(ctx context.Context, f *feed) error {
	var changes []change
	for _, t := range f.teams.inOrder() {
		id, e := t.value.ID, f.entrantOf(t)
		if old, known := m.entrants[id]; known && old.Equal(e) {
			continue
		}
		if m.overtaken || f.wereHidden[id] {
			m.entrants[id] = e
			visibility := ranking.KindUnhide
			if e.Hidden {
				visibility = ranking.KindHide
			}
			changes = append(changes, change{ranking.Draft{Kind: visibility, UserID: id}, t.line})
		}
		if len(e.Divisions) > ranking.MaxDivisions {
			m.warn(fmt.Sprintf("line %d: team %q is in over %d groups, and only the first become its divisions", t.line, id, ranking.MaxDivisions))
			e.Divisions = e.Divisions[:ranking.MaxDivisions]
		}
		for _, d := range []ranking.Draft{
			{Kind: ranking.KindDivision, Divisions: e.Divisions}, {Kind: ranking.KindName, Name: e.Name}, {Kind: ranking.KindList},
		} {
			d.UserID = id
			changes = append(changes, change{d, t.line})
		}
	}
	return m.submit(ctx, changes)
}

func (m *mirror) applyScores(ctx context.Context, f *feed, submissionIDs []string) error {
	submissionIDs = slices.DeleteFunc(submissionIDs, func(id string) bool { return f.submissions[id] == nil })
	slices.SortFunc(submissionIDs, func(a, b string) int { // in order of time, so that no score is late
		x, y := f.submissions[a], f.submissions[b]
		return cmp.Or(cmp.Compare(*x.value.ContestTime, *y.value.ContestTime), x.order-y.order)
	})
	var changes []change
	for _, id := range submissionIDs {
		if next := f.scoreOf(id); m.overtaken && next.verdict != ranking.Pending || f.isComplete || f.hasRepeated(id, m.scores[id].score) {
			changes = append(changes, m.changesFor(id, next, f.submissions[id].line)...)
		}
	}
	if f.isComplete { // A judge system may leave out a submission that it has deleted.
		for _, id := range slices.Sorted(maps.Keys(m.scores)) {
			if f.submissions[id] == nil {
				changes = append(changes, m.changesFor(id, score{}, 0)...)
			}
		}
	}
	return m.submit(ctx, changes)
}

// changesFor returns what turns a submission's logged score into the next, and takes that as done.
func (m *mirror) changesFor(id string, next score, line int) (changes []change) {
	old := m.scores[id]
	if next == old.score {
		return nil
	}
	d := ranking.Draft{Kind: ranking.KindScore, UserID: next.userID, Task: next.task, At: next.at, AtGiven: true, Verdict: next.verdict}
	if next.isAccepted {
		d.Score.Units = 1
	}
	switch {
	case old.score == score{}:
	case next.at == old.at:
		d.TargetID = eventID(id, old.number)
	default: // A replacement would inherit the old time.
		changes = append(changes, change{ranking.Draft{Kind: ranking.KindVoid, TargetID: eventID(id, old.number)}, line})
	}
	if next != (score{}) {
		old.number++
		d.EventID = eventID(id, old.number)
		changes = append(changes, change{d, line})
	}
	m.scores[id] = loggedScore{next, old.number}
	return changes
}

// submit commits changes in order. It passes over the correction of a score that has been
// erased or replaced by hand, since that must not stop the board for everyone else.
func (m *mirror) submit(ctx context.Context, changes []change) error {
	for len(changes) > 0 {
		var request ranking.Request
		for _, c := range changes[:min(len(changes), chunkEvents)] {
			request.Drafts = append(request.Drafts, c.Draft)
		}
		receipt, err := m.writer.Submit(ctx, m.contestID, request)
		refusal, isRefused := errors.AsType[*ranking.ItemError](err)
		switch {
		case isRefused && changes[refusal.Index].TargetID != "" && (ranking.KindOf(err) == ranking.Conflict || ranking.KindOf(err) == ranking.NotFound):
			m.warn(fmt.Sprintf("line %d: this submission is left as it is: %v", changes[refusal.Index].line, err))
			changes = slices.Delete(changes, refusal.Index, refusal.Index+1)
			continue
		case isRefused:
			return fmt.Errorf("line %d: %w", changes[refusal.Index].line, err)
		case err != nil:
			return err
		}
		for _, r := range receipt.Results {
			if r.Seq != 0 && !r.Duplicate {
				m.appended++
			}
		}
		changes = changes[len(request.Drafts):]
	}
	return nil
}
