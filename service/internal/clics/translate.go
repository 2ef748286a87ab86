package clics

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// This file says what a feed's objects become: settings, entrants and scores.

// startsAt is nil until the feed has described the contest and given it a start.
func (f *feed) startsAt() *ranking.Instant {
	if f.contest == nil {
		return nil
	}
	return (*ranking.Instant)(cmp.Or(f.state.Started, f.start))
}

func (f *feed) isFinalized() bool { return f.state.Finalized != nil || f.state.EndOfUpdates != nil }

// freezeAt is the earlier of the planned freeze and the actual one, or nil after the thaw.
func (f *feed) freezeAt() *ranking.Instant {
	c, actual := f.contest, (*ranking.Instant)(f.state.Frozen)
	planned := f.startsAt().Add(time.Duration(c.Duration - c.FreezeDuration))
	switch {
	case f.state.Thawed != nil:
		return nil
	case c.FreezeDuration > 0 && (actual == nil || planned < *actual):
		return &planned
	}
	return actual
}

// settings names only those that a feed decides, so that private, for one, stays as it is set.
func (f *feed) settings(freeze *ranking.Instant) (p ranking.Patch, err error) {
	c, start := f.contest, *f.startsAt()
	end := start.Add(time.Duration(c.Duration))
	text, err := json.Marshal(struct {
		Operator    ranking.Operator `json:"operator"`
		Ties        ranking.Ties     `json:"ties"`
		ShowPending bool             `json:"show_pending,omitzero"`
		Title       string           `json:"title"`
		StartsAt    ranking.Instant  `json:"starts_at"`
		EndsAt      ranking.Instant  `json:"ends_at"`
		FreezeAt    *ranking.Instant `json:"freeze_at"`
		Penalty     *penaltyMinutes  `json:"penalty_minutes"`
		Tasks       []ranking.Task   `json:"tasks"`
	}{ranking.ICPC, ranking.EarliestShared, freeze != nil, asName(cmp.Or(c.FormalName, c.Name)), start, end, freeze, c.Penalty, f.tasks()})
	return p, cmp.Or(err, json.Unmarshal(text, &p))
}

var rgbForm = regexp.MustCompile(`^#([[:xdigit:]]{3}){1,2}$`)

func (f *feed) tasks() (tasks []ranking.Task) {
	members := f.problems.inOrder()
	slices.SortStableFunc(members, func(a, b *member[problem]) int { return cmp.Compare(a.value.Ordinal, b.value.Ordinal) })
	for _, m := range members {
		if p := m.value; !m.deleted {
			tasks = append(tasks, ranking.Task{ID: p.ID, Label: asName(p.Label), Title: asName(p.Name), Color: rgbForm.FindString(p.RGB)})
		}
	}
	return tasks
}

// entrantOf returns what a team is. It has every division, however many that is.
func (f *feed) entrantOf(m *member[team]) ranking.Entrant {
	e := ranking.Entrant{Hidden: m.value.Hidden || m.deleted, Name: asName(cmp.Or(m.value.DisplayName, m.value.Name))}
	for _, id := range m.value.GroupIDs {
		g, ok := f.groups.find(id)
		division := cmp.Or(asName(g.Name), g.ID)
		division = strings.ToValidUTF8(division[:min(len(division), ranking.MaxIDBytes)], "")
		if ok && !slices.Contains(e.Divisions, division) {
			e.Hidden, e.Divisions = e.Hidden || g.Hidden, append(e.Divisions, division)
		}
	}
	return e
}

// asName makes any text fit to be shown, since no team's name should stop a contest's board.
func asName(text string) string {
	runes := []rune(strings.Join(strings.FieldsFunc(text, unicode.IsControl), " "))
	return string(runes[:min(len(runes), ranking.MaxNameRunes)])
}

// A score is what a submission counts as. The zero score stands for one that is left out.
type score struct {
	userID, task string
	at           ranking.Instant
	verdict      ranking.Verdict
	isAccepted   bool
}

func (f *feed) scoreOf(submissionID string) score {
	sub, ok := f.submissions.find(submissionID)
	if !ok || f.teams[sub.TeamID] == nil || *sub.ContestTime < 0 || *sub.ContestTime >= f.contest.Duration {
		return score{}
	}
	s := score{userID: sub.TeamID, task: sub.ProblemID, at: f.startsAt().Add(time.Duration(*sub.ContestTime)), verdict: ranking.Pending}
	for _, id := range f.judgementsOf[submissionID] {
		if j, ok := f.judgements.find(id); ok && !j.isWithdrawn() {
			s = f.judged(s, j.TypeID)
		}
	}
	return s
}

// judged returns s with the verdict of a judgement type, or as it is if there is no such type.
func (f *feed) judged(s score, typeID string) score {
	switch kind, isKnown := f.types.find(typeID); {
	case kind.Solved || kind.Penalty:
		s.verdict, s.isAccepted = ranking.Judged, kind.Solved
	case isKnown:
		s.verdict, s.isAccepted = ranking.Ignored, false
	}
	return s
}
