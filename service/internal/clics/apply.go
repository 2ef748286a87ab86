package clics

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/internal/store"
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
}

// readLog learns what earlier runs have written.
func (m *mirror) readLog(ctx context.Context) error {
	m.entrants, m.scores, m.reached = map[string]ranking.Entrant{}, map[string]loggedScore{}, -1
	c, err := m.store.ContestAtOnce(ctx, m.contestID)
	if ranking.IsNoContest(err) {
		return nil
	}
	last, void := map[string]ranking.Event{}, map[int64]bool{}
	for after := int64(0); err == nil && after < c.Seq; after += chunkEvents {
		err = m.store.Read(ctx, m.contestID, store.SlowTimeout, func(snapshot *repository.Snapshot) error {
			events, err := snapshot.Events(repository.EventFilter{After: after, Through: after + chunkEvents, Limit: chunkEvents})
			for _, e := range events {
				if rest, isOurs := strings.CutPrefix(e.EventID, idPrefix); isOurs && strings.Contains(rest, ":") {
					last[rest[:strings.LastIndex(rest, ":")]] = e
				} else if e.Kind == ranking.KindVoid || e.Kind == ranking.KindUnvoid {
					void[e.TargetSeq] = e.Kind == ranking.KindVoid
				}
			}
			return err
		})
	}
	for id, e := range last {
		var logged loggedScore
		logged.number, _ = strconv.Atoi(e.EventID[strings.LastIndex(e.EventID, ":")+1:])
		if !void[e.Seq] && c.StartsAt != nil {
			logged.score = score{e.UserID, e.Task, e.At, e.Verdict, e.Score > 0}
			m.reached = max(m.reached, e.At.Time().Sub(c.StartsAt.Time()))
		}
		m.scores[id] = logged
	}
	return err
}

// isAhead reports whether the contest has submissions that the feed has yet to reach. A feed
// begins again at its first line, and its old start or old names must not come back.
func (m *mirror) isAhead(f *feed) bool {
	return m.reached >= 0 && (len(f.submissions) == 0 || f.latest < m.reached)
}

// apply writes whatever has changed in the feed.
func (m *mirror) apply(ctx context.Context, f *feed) error {
	if f.startsAt() == nil || m.isAhead(f) {
		return nil
	}
	submissions := maps.Keys(f.changedSubmissions)
	if f.changedRest {
		if err := m.applySettings(ctx, f); err != nil {
			return err
		}
		if err := m.applyTeams(ctx, f); err != nil {
			return err
		}
		submissions = maps.Keys(f.submissions)
	}
	err := m.applyScores(ctx, f, slices.Collect(submissions))
	f.changedSubmissions, f.changedRest = nil, false
	return err
}

func (m *mirror) applySettings(ctx context.Context, f *feed) error {
	patch, err := f.settings()
	if err != nil || reflect.DeepEqual(patch, m.settings) {
		return err
	}
	if _, err = m.contests.Configure(ctx, m.contestID, patch); ranking.IsNoContest(err) {
		_, _, err = m.contests.Ensure(ctx, m.contestID, patch)
	}
	if err != nil {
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
		m.entrants[id] = e
		if len(e.Divisions) > ranking.MaxDivisions {
			m.warn(fmt.Sprintf("line %d: team %q is in over %d groups, and only the first become its divisions", t.line, id, ranking.MaxDivisions))
			e.Divisions = e.Divisions[:ranking.MaxDivisions]
		}
		visibility := ranking.KindUnhide
		if e.Hidden {
			visibility = ranking.KindHide
		}
		for _, d := range []ranking.Draft{
			{Kind: visibility}, {Kind: ranking.KindDivision, Divisions: e.Divisions}, {Kind: ranking.KindName, Name: e.Name}, {Kind: ranking.KindList},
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
		next, wasWithdrawn := f.scoreOf(id)
		for _, d := range m.draftsFor(id, next, wasWithdrawn) {
			changes = append(changes, change{d, f.submissions[id].line})
		}
	}
	return m.submit(ctx, changes)
}

// draftsFor returns what turns a submission's logged score into the next, and takes that as done.
func (m *mirror) draftsFor(id string, next score, wasWithdrawn bool) (drafts []ranking.Draft) {
	old := m.scores[id]
	if next.verdict == ranking.Pending && old.score != (score{}) && !wasWithdrawn { // The feed has yet to repeat the verdict.
		next.verdict, next.isAccepted = old.verdict, old.isAccepted
	}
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
		drafts = append(drafts, ranking.Draft{Kind: ranking.KindVoid, TargetID: eventID(id, old.number)})
	}
	if next != (score{}) {
		old.number++
		d.EventID = eventID(id, old.number)
		drafts = append(drafts, d)
	}
	m.scores[id] = loggedScore{next, old.number}
	return drafts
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
		case isRefused && changes[refusal.Index].TargetID != "" && ranking.KindOf(err) == ranking.Conflict:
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
