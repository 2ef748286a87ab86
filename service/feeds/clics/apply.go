package clics

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// chunkEvents is how many events are read from a log, or written to it, at once.
const chunkEvents = 1000

// A mirror keeps a contest in step with a feed. It knows what the contest holds, and writes only the
// difference.
type mirror struct {
	*Follower
	contestID string
	warn      func(string)
	warned    map[string]bool
	appended  int // events

	log    contestLog
	erased map[string]bool // teams

	// These are as this run last wrote them.
	settings   ranking.Patch
	milestones ranking.Milestones
	entrants   map[string]ranking.Entrant
	isFrozen   bool

	// overtaken means that the feed has certainly got past everything that earlier runs wrote. Until then
	// the contest may be newer than the feed. So a stored verdict, hide or ranking is changed only if this
	// feed has itself given it, and then revised it.
	overtaken bool
	// isAtEnd means that the feed has ended after a whole line, or has long been silent.
	isAtEnd bool
	// wasAhead means that the last apply wrote nothing, because the contest was ahead of the feed.
	wasAhead bool
	// withheld is how many verdicts the last apply left as they were, because the feed may be older.
	withheld int
}

// apply writes whatever differs between the feed and the contest.
func (m *mirror) apply(ctx context.Context, f *feed) (err error) {
	if !f.hasStart() {
		return nil
	}
	if err := m.log.catchUp(ctx, m.store, m.contestID); err != nil {
		return err
	}
	if m.log.contest == nil {
		m.settings = nil
		clear(m.entrants)
	}
	if m.erased, err = m.log.erasedTeams(ctx, m.store, f); err != nil {
		return err
	}
	m.overtaken = m.overtaken || m.overtakes(f)
	m.wasAhead = m.isAhead(f)
	if m.wasAhead {
		return nil
	}
	if m.isOfAnotherContest(f) {
		return fmt.Errorf("this seems to be the feed of another contest than %s, whose scores it does not have "+
			"and whose start is %s; give it a contest of its own", m.contestID, *m.log.contest.StartsAt)
	}

	now := m.store.Now()
	freeze := f.freezeAt(now)
	milestones := f.milestones(now)
	if freeze.isSet && m.wasThawed(f, freeze.at) {
		freeze = optionalTime{}
	}
	m.isFrozen = freeze.isSet
	isComplete := m.isComplete(f)
	changes := slices.Concat(m.teamChanges(f, isComplete), m.scoreChanges(f, isComplete))
	settings, err := f.settings(freeze)
	if err != nil {
		return err
	}
	if reflect.DeepEqual(settings, m.settings) && milestones == m.milestones {
		return m.submit(ctx, changes)
	}

	// If the freeze moves earlier, that is stored before the scores. If it moves later, that is stored
	// after them. Otherwise, when the start moves, scores that still have their old dates could show
	// through the freeze.
	cautious := freeze
	if c := m.log.contest; c != nil && c.FreezeAt != nil {
		cautious = earlier(freeze, timeAt(*c.FreezeAt))
	}
	if err := m.configure(ctx, f, cautious, ranking.Milestones{}); err != nil {
		return err
	}
	if err := m.submit(ctx, changes); err != nil {
		return err
	}
	m.settings = settings
	m.milestones = milestones
	return m.configure(ctx, f, freeze, milestones)
}

func (m *mirror) configure(ctx context.Context, f *feed, freeze optionalTime, milestones ranking.Milestones) error {
	settings, err := f.settings(freeze)
	if err != nil {
		return err
	}
	if err = m.contests.Mirror(ctx, m.contestID, settings, milestones); ranking.IsNoContest(err) {
		_, _, err = m.contests.Ensure(ctx, m.contestID, settings)
	}
	c := m.log.contest
	if ranking.KindOf(err) == ranking.Conflict && c != nil && (c.IsSealed() || c.HasSealedPeriods()) {
		err = fmt.Errorf("%w\nIt is sealed, so unseal it if it should follow the feed", err)
	}
	if err != nil {
		return fmt.Errorf("contest %s cannot take the feed's settings: %w", m.contestID, err)
	}
	return nil
}

func (m *mirror) warnOnce(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !m.warned[text] {
		m.warned[text] = true
		m.warn(text)
	}
}

// A change is a draft and the line that called for it.
type change struct {
	ranking.Draft
	line int
}

func (m *mirror) teamChanges(f *feed, isComplete bool) (changes []change) {
	for _, t := range f.teams.inOrder() {
		if m.erased[t.value.ID] {
			continue
		}
		for _, d := range m.draftsOfTeam(f, t) {
			d.UserID = t.value.ID
			changes = append(changes, change{d, t.line})
		}
	}
	if !isComplete {
		return changes
	}
	// A judge system may leave a hidden team out of its feed, so a team that is gone is hidden.
	for _, id := range slices.Sorted(maps.Keys(m.log.users)) {
		if user := m.log.users[id]; f.teams[id] == nil && user.isListed && !user.isHidden && !user.hasOtherScores {
			hide := ranking.Draft{Kind: ranking.KindHide, UserID: id, Reason: ownReason}
			changes = append(changes, change{Draft: hide})
		}
	}
	return changes
}

// draftsOfTeam returns the drafts that bring an entrant in line with a team. It records the entrant as
// written, so the caller must submit them.
func (m *mirror) draftsOfTeam(f *feed, t *member[team]) (drafts []ranking.Draft) {
	id, e := t.value.ID, f.entrantOf(t)
	switch user, wasHidden := m.log.users[id], f.everSaid.hiddenTeams[id]; {
	case e.Hidden || !user.isHidden:
	case user.isHiddenByHand && wasHidden:
		m.warnOnce("the feed no longer hides team %q, but it seems to be hidden by hand, and stays so", id)
	case !user.isHiddenByHand && (m.overtaken || wasHidden):
		drafts = append(drafts, ranking.Draft{Kind: ranking.KindUnhide})
	}
	drafts = append(drafts, m.draftsOfRanking(f, t.value)...)
	if old, known := m.entrants[id]; known && old.Equal(e) {
		return drafts
	}
	m.entrants[id] = e
	if e.Hidden {
		drafts = append(drafts, ranking.Draft{Kind: ranking.KindHide, Reason: ownReason})
	}
	if len(e.Divisions) > ranking.MaxDivisions {
		m.warnOnce("line %d: team %q is in over %d groups, and only the first become its divisions",
			t.line, id, ranking.MaxDivisions)
		e.Divisions = e.Divisions[:ranking.MaxDivisions]
	}
	return append(drafts,
		ranking.Draft{Kind: ranking.KindDivision, Divisions: e.Divisions},
		ranking.Draft{Kind: ranking.KindName, Name: e.Name},
		ranking.Draft{Kind: ranking.KindList})
}

// submit commits changes in order. It passes over the correction of a score that has just been
// erased or replaced by hand, since that must not stop the board for everyone else.
func (m *mirror) submit(ctx context.Context, changes []change) error {
	for len(changes) > 0 {
		var request ranking.Request
		for _, c := range changes[:min(len(changes), chunkEvents)] {
			request.Drafts = append(request.Drafts, c.Draft)
		}
		receipt, err := m.writer.Submit(ctx, m.contestID, request)
		if refusal, isRefused := errors.AsType[*ranking.ItemError](err); isRefused {
			refused := changes[refusal.Index]
			kind := ranking.KindOf(err)
			isCorrection := refused.TargetID != "" || refused.TargetSeq != 0
			if !isCorrection || kind != ranking.Conflict && kind != ranking.NotFound {
				return fmt.Errorf("line %d: %w", refused.line, err)
			}
			m.warnOnce("line %d: this submission is left as it is: %v", refused.line, err)
			changes = slices.Delete(changes, refusal.Index, refusal.Index+1)
			continue
		}
		if err != nil {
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
