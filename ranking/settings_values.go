package ranking

import (
	"slices"

	json "github.com/go-json-experiment/json/v1"
)

// An Order says whether higher or lower scores win.
type Order string

// The orders.
const (
	Descending Order = "desc"
	Ascending  Order = "asc"
)

// An Operator says how one user's events on one task combine.
type Operator string

// The operators.
const (
	Add     Operator = "add"
	Best    Operator = "best"
	Set     Operator = "set"
	ICPC    Operator = "icpc"
	AtCoder Operator = "atcoder"
)

var operators = []Operator{Add, Best, Set, ICPC, AtCoder}

// isJudges reports whether the operator is a judge's rule, which works out penalties from starts_at and penalty_minutes.
func (o Operator) isJudges() bool { return o == ICPC || o == AtCoder }

// A Format says how people should be shown the scores. The zero Format is as numbers.
type Format string

// FormatTime says that scores are seconds.
const FormatTime Format = "time"

// A CacheSize is how many leaders of each board Redis holds.
type CacheSize int64

// CacheAll is more than any board has. In JSON it is "all".
const CacheAll CacheSize = MaxScore + 1

// MarshalJSON writes a number or "all".
func (c CacheSize) MarshalJSON() ([]byte, error) {
	if c == CacheAll {
		return []byte(`"all"`), nil
	}
	return json.Marshal(int64(c))
}

// UnmarshalJSON reads a number or "all".
func (c *CacheSize) UnmarshalJSON(text []byte) error {
	*c = CacheAll
	if string(text) == `"all"` {
		return nil
	}
	if err := json.Unmarshal(text, (*int64)(c)); err != nil || *c < 0 || *c > MaxScore {
		return badSetting("cache_size")
	}
	return nil
}

// Limits on settings.
const (
	maxPenaltyMinutes = 100_000
	maxKeepPeriods    = 10_000
	maxPlacePoints    = 1000
)

// MaxOrderedTasks bounds the setting task_order. The page has no columns for more tasks.
const MaxOrderedTasks = 60

// isWithin reports whether a number lies between two others, or is absent.
func isWithin[N int | int64](n *N, least, most N) bool { return n == nil || least <= *n && *n <= most }

func isZone(name string) bool {
	_, known := LoadZone(name)
	return known
}

func arePeriodKinds(kinds []PeriodKind) bool {
	return !slices.ContainsFunc(kinds, func(kind PeriodKind) bool { return !slices.Contains(periodKinds, kind) })
}

func (s *Settings) hasSeasons() bool { return slices.Contains(s.Periods, Seasonal) }

func (s *Settings) hasAnEnd() bool { return len(s.Periods) > 0 || s.EndsAt != nil }

func isTaskOrder(ids []string) bool {
	for i, id := range ids {
		if i == MaxOrderedTasks || CheckID("task", id) != nil || slices.Contains(ids[:i], id) {
			return false
		}
	}
	return true
}

// oriented turns a scaled score into one where higher is better, and back.
func (s *Settings) oriented(score int64) int64 {
	if s.Order == Ascending {
		return -score
	}
	return score
}

// Points returns the score of a key or a cell as clients know it.
func (s *Settings) Points(score int64) Decimal {
	return Decimal{Units: s.oriented(score), Places: s.Decimals}
}
