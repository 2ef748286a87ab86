package ranking

import (
	"cmp"
	"encoding/json"
	"slices"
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
	Add  Operator = "add"
	Best Operator = "best"
	Set  Operator = "set"
	ICPC Operator = "icpc"
)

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
)

// MaxOrderedTasks bounds the setting task_order. The page has no columns for more tasks.
const MaxOrderedTasks = 60

// Settings are what an organiser chooses. Their JSON form is the public one.
// That form can never change, so it is also the one that is stored.
type Settings struct {
	Title          string         `json:"title"`
	Order          Order          `json:"order"`
	Operator       Operator       `json:"operator"`
	Decimals       int            `json:"decimals"`
	Ties           Ties           `json:"ties"`
	Private        bool           `json:"private"`
	CacheSize      CacheSize      `json:"cache_size"`
	StartsAt       *Instant       `json:"starts_at"`
	EndsAt         *Instant       `json:"ends_at"`
	PenaltyMinutes int64          `json:"penalty_minutes"`
	FreezeAt       *Instant       `json:"freeze_at"`
	Periods        []PeriodKind   `json:"periods"`
	TimeZone       string         `json:"time_zone"`
	KeepPeriods    *int           `json:"keep_periods"`
	Sources        []SeriesSource `json:"sources"`

	// These are later than the first release, and so are left out while they are not used.
	MinScore    *Decimal  `json:"min_score,omitzero"`
	MaxScore    *Decimal  `json:"max_score,omitzero"`
	DayStartsAt TimeOfDay `json:"day_starts_at,omitzero"`
	Season      *Season   `json:"season,omitzero"`
	SealAfter   *int64    `json:"seal_after,omitzero"` // in seconds
	TaskBoards  bool      `json:"task_boards,omitzero"`
	Tasks       *TaskList `json:"tasks,omitzero"`
	TaskOrder   []string  `json:"task_order,omitempty"` // in which a page shows the tasks that are not listed
	ShowPending bool      `json:"show_pending,omitzero"`

	Partitions Partitions `json:"partitions,omitzero"`
}

// DefaultSettings are those of a contest created with {}.
func DefaultSettings() Settings {
	return Settings{
		Order: Descending, Operator: Add, Ties: Earliest, CacheSize: 50, PenaltyMinutes: 20,
		Periods: []PeriodKind{}, TimeZone: "UTC", Sources: []SeriesSource{},
	}
}

// expected lists every setting, with the values that it takes.
var expected = map[string]string{
	"title":           "a string",
	"order":           `"desc" or "asc"`,
	"operator":        `"add", "best", "set" or "icpc"`,
	"decimals":        "a whole number from 0 to 9",
	"ties":            `"earliest", "shared" or "earliest_shared"`,
	"private":         "true or false",
	"cache_size":      `a whole number from 0 up, or "all"`,
	"starts_at":       aTime,
	"ends_at":         aTime + ", after starts_at",
	"penalty_minutes": "a whole number from 0 to 100000",
	"freeze_at":       aTime,
	"periods":         `a list of any of "daily", "weekly", "monthly" and "seasonal"`,
	"time_zone":       `an IANA name such as "Asia/Tokyo"`,
	"keep_periods":    `a whole number from 0 to 10000, or "all"`,
	"sources":         `a list of up to 64 of {"contest_id": "…", "weight": 1.5}, each with an optional "period" and "task"`,
	"min_score":       "a number of at most 15 digits",
	"max_score":       "a number of at most 15 digits, and no less than min_score",
	"day_starts_at":   `a time from "00:00" to "23:59"`,
	"season":          `like {"from": "2026-01-05", "days": 14}, with 1 to 3660 days`,
	"seal_after":      "a whole number of seconds from 0 to 31622400, which is 366 days",
	"task_boards":     "true or false",
	"tasks":           `a list of up to 500 of {"id": "A"}, each with an optional "label", "title", "color", and "values" or "decay"`,
	"task_order":      "a list of up to 60 different task ids",
	"show_pending":    "true or false",
	"partitions":      "a whole number from 1 to 256",
}

func badSetting(name string) error { return InvalidField(name, "must be %s", expected[name]) }

// Check refuses settings that this release cannot rank by.
func (s *Settings) Check() error {
	_, knownZone := LoadZone(s.TimeZone)
	switch {
	case s.Order != Descending && s.Order != Ascending:
		return badSetting("order")
	case !slices.Contains([]Operator{Add, Best, Set, ICPC}, s.Operator):
		return badSetting("operator")
	case s.Decimals < 0 || s.Decimals > MaxDecimals:
		return badSetting("decimals")
	case !slices.Contains([]Ties{Earliest, Shared, EarliestShared}, s.Ties):
		return badSetting("ties")
	case s.StartsAt != nil && s.EndsAt != nil && *s.EndsAt <= *s.StartsAt:
		return badSetting("ends_at")
	case s.PenaltyMinutes < 0 || s.PenaltyMinutes > maxPenaltyMinutes:
		return badSetting("penalty_minutes")
	case slices.ContainsFunc(s.Periods, func(k PeriodKind) bool { return !slices.Contains(periodKinds, k) }):
		return badSetting("periods")
	case !knownZone:
		return badSetting("time_zone")
	case s.KeepPeriods != nil && (*s.KeepPeriods < 0 || *s.KeepPeriods > maxKeepPeriods):
		return badSetting("keep_periods")
	case s.MinScore != nil && s.MaxScore != nil && s.MaxScore.isBelow(*s.MinScore):
		return badSetting("max_score")
	case s.Season != nil && !s.Season.valid():
		return badSetting("season")
	case s.Season == nil && slices.Contains(s.Periods, Seasonal):
		return InvalidField("season", "is required by the periods seasonal, and must be %s", expected["season"])
	case s.SealAfter != nil && (*s.SealAfter < 0 || *s.SealAfter > maxSealAfter):
		return badSetting("seal_after")
	case !isTaskOrder(s.TaskOrder):
		return badSetting("task_order")
	case s.Operator == ICPC && s.StartsAt == nil:
		return InvalidField("starts_at", "is required by the operator icpc, which counts minutes from it")
	case s.Operator == ICPC && s.Order == Ascending:
		return InvalidField("order", "must be desc under the operator icpc")
	}
	return cmp.Or(s.checkPartitions(), s.checkSeries(), s.checkDecay(), checkName("title", s.Title))
}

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
