package ranking

import "slices"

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
)

// MaxCacheSize is the most leaders that Redis holds of one board.
const MaxCacheSize = 1000

// Settings are what an organiser chooses. Their JSON form is the public one.
// That form can never change, so it is also the one that is stored.
type Settings struct {
	Title     string   `json:"title"`
	Order     Order    `json:"order"`
	Operator  Operator `json:"operator"`
	Decimals  int      `json:"decimals"`
	Ties      Ties     `json:"ties"`
	CacheSize int      `json:"cache_size"`
}

// DefaultSettings are those of a contest created with {}.
func DefaultSettings() Settings {
	return Settings{Order: Descending, Operator: Add, Ties: Earliest, CacheSize: 50}
}

// expected lists every setting, with the values that it takes.
var expected = map[string]string{
	"title":      "a string",
	"order":      `"desc" or "asc"`,
	"operator":   `"add", "best" or "set"`,
	"decimals":   "a whole number from 0 to 9",
	"ties":       `"earliest", "shared" or "earliest_shared"`,
	"cache_size": "a whole number from 0 to 1000",
}

func badSetting(name string) error { return InvalidField(name, "must be %s", expected[name]) }

func (s *Settings) check() error {
	switch {
	case s.Order != Descending && s.Order != Ascending:
		return badSetting("order")
	case !slices.Contains([]Operator{Add, Best, Set}, s.Operator):
		return badSetting("operator")
	case s.Decimals < 0 || s.Decimals > MaxDecimals:
		return badSetting("decimals")
	case !slices.Contains([]Ties{Earliest, Shared, EarliestShared}, s.Ties):
		return badSetting("ties")
	case s.CacheSize < 0 || s.CacheSize > MaxCacheSize:
		return badSetting("cache_size")
	}
	return checkName("title", s.Title)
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
