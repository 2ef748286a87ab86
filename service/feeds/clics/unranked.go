package clics

import (
	"math"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A judge system also lists teams that do not compete, such as those of sponsors. This file leaves them unranked.

// isUnranked reports whether a team is outside the main scoreboard. That is the contest's main group if it
// names one, and else the visible groups of the lowest sort order. A team with no sort order is ranked.
func (f *feed) isUnranked(t team) (isUnranked bool) {
	if main := f.mainGroupID(); main != "" {
		return !slices.Contains(t.GroupIDs, main)
	}
	for _, id := range t.GroupIDs {
		order, has := f.sortOrderOf(id)
		if has && order == f.lowestSortOrder {
			return false
		}
		isUnranked = isUnranked || has
	}
	return isUnranked
}

func (f *feed) mainGroupID() string {
	if f.contest == nil {
		return ""
	}
	return f.contest.MainGroupID
}

// sortOrderOf reports false for a group that is unknown, deleted or hidden, or has no sort order.
func (f *feed) sortOrderOf(groupID string) (order int, has bool) {
	if g, ok := f.groups.find(groupID); ok && !g.Hidden && g.SortOrder != nil {
		return *g.SortOrder, true
	}
	return 0, false
}

// A teamRanking says that a team is ranked, or that it is not.
type teamRanking struct {
	teamID     string
	isUnranked bool
}

func (f *feed) noteRanking(t team) { f.everSaid.rankings[teamRanking{t.ID, f.isUnranked(t)}] = true }

// noteRankings follows a line that may have changed which teams are ranked.
func (f *feed) noteRankings() {
	f.lowestSortOrder = math.MaxInt
	for id := range f.groups {
		if order, has := f.sortOrderOf(id); has {
			f.lowestSortOrder = min(f.lowestSortOrder, order)
		}
	}
	for _, t := range f.teams {
		f.noteRanking(t.value)
	}
}

// A loggedRanking is what a contest's log says about whether a user is ranked.
type loggedRanking struct {
	isUnranked bool
	// isUnrankedByFeed is as a feed last left it. While the two differ, an organiser has overruled the feed.
	isUnrankedByFeed  bool
	wasUnrankedByFeed bool // now or at any time before
}

func (r *loggedRanking) add(e ranking.Event) {
	r.isUnranked = e.Kind == ranking.KindUnrank
	if e.Reason == ownReason {
		r.isUnrankedByFeed = r.isUnranked
		r.wasUnrankedByFeed = true
	}
}

// draftsOfRanking returns the draft that ranks or unranks a team as the feed says, if there should be one.
func (m *mirror) draftsOfRanking(f *feed, t team) []ranking.Draft {
	logged := m.log.users[t.ID].loggedRanking
	isUnranked := f.isUnranked(t)
	mayBeOlder := logged.wasUnrankedByFeed && !m.overtaken && !f.everSaid.rankings[teamRanking{t.ID, logged.isUnranked}]
	switch {
	case isUnranked == logged.isUnranked, logged.isUnranked != logged.isUnrankedByFeed, mayBeOlder:
		return nil
	case isUnranked:
		return []ranking.Draft{{Kind: ranking.KindUnrank, Reason: ownReason}}
	default:
		return []ranking.Draft{{Kind: ranking.KindRerank, Reason: ownReason}}
	}
}
