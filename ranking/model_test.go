package ranking

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// A model ranks a contest the slow way. It keeps every score, and works out each
// entry from nothing whenever it is asked. It shares no logic with the fold.
type model struct {
	settings  Settings
	scores    []*modelScore
	hidden    map[string]bool
	divisions map[string][]modelDivisions
}

// modelDivisions are those that a user was given at some time.
type modelDivisions struct {
	at   Instant
	list []string
}

// divisionsOn returns the last that the user was given before the end of a day, or else their first.
func (m *model) divisionsOn(userID, day string) (list []string) {
	for i, given := range m.divisions[userID] {
		if i == 0 || day == "" || given.at.Time().Format(time.DateOnly) <= day {
			list = given.list
		}
	}
	return list
}

type modelScore struct {
	Draft
	seq           int64
	void, removed bool
}

func (m *model) find(eventID string) *modelScore {
	for _, s := range m.scores {
		if s.EventID == eventID {
			return s
		}
	}
	return nil
}

// apply takes a draft that the ledger accepted as a new event with this seq.
func (m *model) apply(d Draft, seq int64, now Instant) {
	switch d.Kind {
	case KindScore:
		if d.TargetID != "" {
			replaced := m.find(d.TargetID)
			replaced.void, d.At = true, replaced.At
		}
		m.scores = append(m.scores, &modelScore{Draft: d, seq: seq})
	case KindVoid, KindUnvoid:
		m.find(d.TargetID).void = d.Kind == KindVoid
	case KindHide, KindUnhide:
		m.hidden[d.UserID] = d.Kind == KindHide
	case KindDivision:
		if len(d.Divisions) > 0 || m.divisions[d.UserID] != nil {
			m.divisions[d.UserID] = append(m.divisions[d.UserID], modelDivisions{now, d.Divisions})
		}
	case KindRemove:
		for _, s := range m.scores {
			s.removed = s.removed || s.UserID == d.UserID
		}
	}
}

// boards lists the boards that a score counts on, in a contest with daily periods and a freeze.
func (m *model) boards(s *modelScore) (boards []Board) {
	if m.hidden[s.UserID] {
		return []Board{{View: Hidden}}
	}
	for _, period := range []string{"", s.At.Time().Format(time.DateOnly)} {
		for _, division := range append([]string{""}, m.divisionsOn(s.UserID, period)...) {
			boards = append(boards, Board{Period: period, Division: division})
			if s.At < *m.settings.FreezeAt {
				boards = append(boards, Board{View: Frozen, Period: period, Division: division})
			}
		}
	}
	return boards
}

// keys returns a user's key on each board that has them.
func (m *model) keys(userID string) map[Board]Key {
	byBoard := map[Board][]*modelScore{}
	for _, s := range m.scores {
		if s.UserID == userID && !s.void && !s.removed {
			for _, b := range m.boards(s) {
				byBoard[b] = append(byBoard[b], s)
			}
		}
	}
	keys := map[Board]Key{}
	for b, scores := range byBoard {
		slices.SortStableFunc(scores, func(x, y *modelScore) int { return cmp.Compare(x.At, y.At) })
		keys[b] = m.key(scores)
	}
	return keys
}

// key dates an entry from the last score that changed its total, or else from its first.
func (m *model) key(scores []*modelScore) Key {
	k := m.total(scores)
	last := len(scores) - 1
	for last > 0 && m.total(scores[:last]) == k {
		last--
	}
	k.AchievedAt, k.Seq = scores[last].At, scores[last].seq
	if m.settings.Operator == ICPC {
		k.AchievedAt = InstantOf(k.AchievedAt.Time().Truncate(time.Minute))
		if k.Score == 0 {
			k.AchievedAt = *m.settings.StartsAt
		}
	}
	return k
}

// total returns a key with only the score and the penalty, summed over tasks.
func (m *model) total(scores []*modelScore) (sum Key) {
	sign := map[Order]int64{Descending: 1, Ascending: -1}[m.settings.Order]
	byTask := map[string][]Key{}
	for _, s := range scores {
		byTask[s.Task] = append(byTask[s.Task], Key{Score: sign * s.Score.Units, Penalty: s.Penalty, AchievedAt: s.At})
	}
	for attempts := range maps.Values(byTask) {
		for _, counted := range m.counted(attempts) {
			sum.Score += counted.Score
			sum.Penalty += counted.Penalty
		}
	}
	return sum
}

// counted returns the attempts at one task that go into the total.
func (m *model) counted(attempts []Key) []Key {
	switch m.settings.Operator {
	case Add:
		return attempts
	case Set:
		return attempts[len(attempts)-1:]
	case Best:
		return []Key{slices.MaxFunc(attempts, func(x, y Key) int {
			return cmp.Or(cmp.Compare(x.Score, y.Score), cmp.Compare(y.Penalty, x.Penalty))
		})}
	}
	rejections := slices.IndexFunc(attempts, func(k Key) bool { return k.Score == 1 })
	if rejections < 0 {
		return nil
	}
	elapsed := attempts[rejections].AchievedAt.Time().Sub(m.settings.StartsAt.Time())
	return []Key{{Score: 1, Penalty: int64(elapsed/time.Minute) + int64(rejections)*m.settings.PenaltyMinutes}}
}
