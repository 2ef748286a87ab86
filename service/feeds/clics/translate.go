package clics

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	json "github.com/go-json-experiment/json/v1"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// This file says what a feed's objects become: settings, entrants and scores.

// settings returns the settings that a feed decides. Any other, such as private, stays as it is.
func (f *feed) settings(freeze optionalTime) (patch ranking.Patch, err error) {
	text, err := json.Marshal(struct {
		Operator    ranking.Operator `json:"operator"`
		Ties        ranking.Ties     `json:"ties"`
		ShowPending bool             `json:"show_pending,omitzero"`
		Title       string           `json:"title"`
		StartsAt    ranking.Instant  `json:"starts_at"`
		EndsAt      ranking.Instant  `json:"ends_at"`
		FreezeAt    optionalTime     `json:"freeze_at"`
		Penalty     penaltyMinutes   `json:"penalty_minutes"`
		Tasks       []ranking.Task   `json:"tasks"`
	}{
		Operator:    ranking.ICPC,
		Ties:        ranking.EarliestShared,
		ShowPending: freeze.isSet,
		Title:       asName(cmp.Or(f.contest.FormalName, f.contest.Name)),
		StartsAt:    f.start.at,
		EndsAt:      f.endsAt(),
		FreezeAt:    freeze,
		Penalty:     f.contest.Penalty,
		Tasks:       f.tasks(),
	})
	return patch, cmp.Or(err, json.Unmarshal(text, &patch))
}

var rgbForm = regexp.MustCompile(`^#([[:xdigit:]]{3}){1,2}$`)

func (f *feed) tasks() (tasks []ranking.Task) {
	members := f.problems.inOrder()
	slices.SortStableFunc(members, func(a, b *member[problem]) int {
		return cmp.Compare(a.value.Ordinal, b.value.Ordinal)
	})
	for _, m := range members {
		if p := m.value; !m.deleted {
			tasks = append(tasks, ranking.Task{
				ID:    p.ID,
				Label: asName(p.Label),
				Title: asName(p.Name),
				Color: rgbForm.FindString(p.RGB),
			})
		}
	}
	return tasks
}

// entrantOf returns the entrant that a team stands for. It may have more than [ranking.MaxDivisions]
// divisions.
func (f *feed) entrantOf(m *member[team]) ranking.Entrant {
	e := ranking.Entrant{Hidden: m.value.Hidden || m.deleted, Name: asName(cmp.Or(m.value.DisplayName, m.value.Name))}
	for _, id := range m.value.GroupIDs {
		g, ok := f.groups.find(id)
		division := cmp.Or(asName(g.Name), g.ID)
		division = strings.ToValidUTF8(division[:min(len(division), ranking.MaxIDBytes)], "")
		if ok && !slices.Contains(e.Divisions, division) {
			e.Hidden = e.Hidden || g.Hidden
			e.Divisions = append(e.Divisions, division)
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
	outcome
}

type outcome struct {
	verdict    ranking.Verdict
	isAccepted bool
}

func (s score) draft() ranking.Draft {
	d := ranking.Draft{
		Kind: ranking.KindScore, UserID: s.userID, Task: s.task, At: s.at, AtGiven: true, Verdict: s.verdict,
	}
	if s.isAccepted {
		d.Score.Units = 1
	}
	return d
}

func (f *feed) scoreOf(submissionID string) score {
	s, ok := f.submissions.find(submissionID)
	_, hasProblem := f.problems.find(s.ProblemID)
	if !ok || !hasProblem || f.teams[s.TeamID] == nil || !f.isInTime(s) || f.isDeletedRun(submissionID) {
		return score{}
	}
	return score{s.TeamID, s.ProblemID, f.dateOf(s), f.outcomeOf(submissionID)}
}

// isDeletedRun reports whether deleting a submission's judgements has in effect deleted the submission.
// PC² means just that. In other judge systems the submission awaits a new judgement, but none will come
// once the contest is finalized.
func (f *feed) isDeletedRun(submissionID string) bool {
	hasLostAll := len(f.judgementsOf[submissionID]) > 0 && !f.hasJudgement(submissionID)
	return f.deletedRuns[submissionID] || hasLostAll && f.isFinalized()
}

// outcomeOf goes by the last judgement that has a verdict. A judgement type that was
// deleted keeps its meaning, since its judgements would otherwise be pending for good.
func (f *feed) outcomeOf(submissionID string) outcome {
	for _, id := range slices.Backward(f.judgementsOf[submissionID]) {
		j, ok := f.judgements.find(id)
		kind := cmp.Or(f.types[j.TypeID], f.types[j.SimplifiedTypeID])
		if ok && kind != nil && j.SubmissionID == submissionID && !j.isWithdrawn() {
			return kind.value.outcome()
		}
	}
	return outcome{verdict: ranking.Pending}
}
