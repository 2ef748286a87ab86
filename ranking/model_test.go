package ranking

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/model"
)

// A modelled is the naive model of a partition that has daily periods and a freeze. It holds scores in their
// smallest units, and each score's seq as its metadata, which so tells what score has dated an entry.
type modelled struct {
	model.Contest
	p *Partition
}

func newModelled(p *Partition, rules model.Rules) *modelled {
	return &modelled{p: p, Contest: model.Contest{
		Rules: rules, Order: string(p.Order), Operator: string(p.Operator), Ties: string(p.Ties),
		StartsAt: p.StartsAt.Time(), FreezeAt: p.FreezeAt.Time(), Zone: time.UTC,
		Hidden: map[string]bool{}, Unranked: map[string]bool{}, Divisions: map[string][]model.Membership{},
	}}
}

func (m *modelled) find(eventID string) *model.Score {
	for _, s := range m.Scores {
		if s.ID == eventID {
			return s
		}
	}
	return nil
}

// apply takes a draft that the ledger accepted as a new event with this seq.
func (m *modelled) apply(d Draft, seq int64, now Instant) {
	switch d.Kind {
	case KindScore:
		s := &model.Score{
			Seq: seq, ID: d.EventID, User: d.UserID, Task: d.Task, Score: d.Score.Units, Penalty: d.Penalty,
			Values: model.Values{}, At: d.At.Time(), Metadata: fmt.Append(nil, seq),
		}
		for name, n := range d.Values.All() {
			s.Values[name] = decimal.RequireFromString(n.String()).Shift(2).IntPart()
		}
		if d.TargetID != "" {
			replaced := m.find(d.TargetID)
			replaced.Void, s.At = true, replaced.At
		}
		m.Scores = append(m.Scores, s)
	case KindVoid, KindUnvoid:
		m.find(d.TargetID).Void = d.Kind == KindVoid
	case KindHide, KindUnhide:
		m.Hidden[d.UserID] = d.Kind == KindHide
	case KindUnrank, KindRerank:
		m.Unranked[d.UserID] = d.Kind == KindUnrank
	case KindDivision:
		m.SetDivisions(d.UserID, d.Divisions, now.Time())
	case KindRemove:
		for _, s := range m.Scores {
			s.Removed = s.Removed || s.User == d.UserID
		}
	}
}

// boards lists every board that could have an entry.
func (m *modelled) boards() []Board {
	days := map[string]bool{"": true}
	for _, s := range m.Scores {
		days[s.At.Format(time.DateOnly)] = true
	}
	boards := []Board{{View: Hidden}}
	for _, day := range slices.Sorted(maps.Keys(days)) {
		for _, division := range []string{"", "KR", "US"} {
			boards = append(boards, Board{Period: day, Division: division})
			boards = append(boards, Board{View: Frozen, Period: day, Division: division})
		}
	}
	return boards
}

func (m *modelled) standing(b Board) testkit.Entries {
	c := m.Contest
	if b.View == Hidden { // It has just those users whom the others lack.
		c.Hidden = map[string]bool{}
		for _, id := range entrantIDs {
			c.Hidden[id] = !m.Hidden[id]
		}
	}
	return c.Standing(model.Board{Period: b.Period, Division: b.Division, Live: b.View != Frozen}, true)
}

// check compares a stored board, with its cells, to the model's.
func (m *modelled) check(t *testing.T, archive *memoryArchive, b Board) {
	var entries []Entry
	for _, r := range archive.records {
		if e, has := r.Entry(b); has {
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, func(x, y Entry) int { return x.Compare(y.Key) })
	got := testkit.Entries{}
	for _, e := range m.p.Ties.Run(entries, 0, 0, int64(len(entries))).Entries {
		if e.IsUnranked() {
			e.Rank = 0
		}
		got = append(got, testkit.Entry{
			Rank: int(e.Rank), UserID: e.UserID, Score: m.shownScore(e.Score), Penalty: e.Penalty,
			Tiebreaks: shownValues(m.p.SumsOf(e.Key)), AchievedAt: e.AchievedAt.Time().Format(time.RFC3339Nano),
			Tasks: m.shownCells(archive.records[e.UserID], b), Metadata: fmt.Append(nil, e.Seq),
		})
	}
	require.Equal(t, m.standing(b), got, "on %s, after %d events", b, len(archive.log))
}

func (m *modelled) shownCells(r *Record, b Board) map[string]testkit.Cell {
	cells := map[string]Cell{}
	for _, c := range r.clone().judgedCells(b, r.Tallies[b].Plain) {
		cells[c.task] = c.Cell
	}
	shown, dropped := map[string]testkit.Cell{}, m.p.Dropped(cells)
	for task, c := range cells {
		shown[task] = testkit.Cell{
			Score: m.shownScore(c.Score), Penalty: c.Penalty, Attempts: int(c.Attempts),
			Tiebreaks: shownValues(c.Values), Dropped: dropped[task],
		}
	}
	return shown
}

func (m *modelled) shownScore(score int64) json.Number {
	return json.Number(fmt.Sprint(m.p.oriented(score)))
}

func shownValues(values Values) (shown testkit.Values) {
	if values != "" {
		shown = testkit.Values{}
	}
	for name, n := range values.All() {
		shown[name] = json.Number(n.String())
	}
	return shown
}
