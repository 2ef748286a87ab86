package ranking

import (
	"slices"
	"strings"
)

// A View says which of a contest's scores a board shows, and to whom.
type View uint8

// The views.
const (
	Live   View = iota
	Frozen      // only the scores before the freeze
	// Hidden has one board, which nobody can read. A hidden user's scores are
	// folded into it, so that writing a score needs no special case for them.
	Hidden
)

var viewNames = [...]string{Live: "live", Frozen: "frozen", Hidden: "hidden"}

// A Board is a filter on a contest's events. An empty Period or Division lets
// all of them pass.
type Board struct {
	View     View
	Period   string
	Division string
}

// Overall is the board that ranks every event.
var Overall Board

// String returns the name under which b is stored, such as "live|2026-08|KR".
func (b Board) String() string { return viewNames[b.View] + "|" + b.Period + "|" + b.Division }

// ParseBoard is the inverse of [Board.String].
func ParseBoard(name string) Board {
	var b Board
	view, rest, _ := strings.Cut(name, "|")
	b.Period, b.Division, _ = strings.Cut(rest, "|")
	b.View = View(max(0, slices.Index(viewNames[:], view)))
	return b
}

// MaxDivisions is how many divisions one user can be in.
const MaxDivisions = 4

// An Entrant is a user's status in a contest. Together with the time of a score,
// it decides which boards that score counts on.
type Entrant struct {
	Hidden    bool
	Divisions []string // sorted
}

// Equal reports whether two entrants are on the same boards.
func (e Entrant) Equal(other Entrant) bool {
	return e.Hidden == other.Hidden && slices.Equal(e.Divisions, other.Divisions)
}

// home is the one board that has all of the entrant's scores.
func (e Entrant) home() Board {
	if e.Hidden {
		return Board{View: Hidden}
	}
	return Overall
}

// boardsOf lists the boards whose filters an entrant's score passes.
func (c *Contest) boardsOf(entrant Entrant, at Instant) []Board {
	boards := []Board{entrant.home()}
	if entrant.Hidden {
		return boards
	}
	for _, kind := range c.Periods {
		if period := kind.name(c.local(at)); period >= c.Upkeep.Oldest[kind] {
			boards = append(boards, Board{Period: period})
		}
	}
	for _, b := range boards {
		for _, b.Division = range entrant.Divisions {
			boards = append(boards, b)
		}
	}
	if c.FreezeAt != nil && at < *c.FreezeAt {
		for _, b := range boards {
			b.View = Frozen
			boards = append(boards, b)
		}
	}
	return boards
}

// A Filter is a board as a reader names it.
type Filter struct {
	Period   string // a name, or day, week, month or all
	Division string
	Live     bool // include the scores after the freeze
}

// Board returns the board that a filter stands for, if it can be read. A
// trusted reader holds a key.
func (c *Contest) Board(f Filter, trusted bool, now Instant) (Board, error) {
	if err := c.CheckAccess(trusted); err != nil {
		return Board{}, err
	}
	if f.Live && !trusted {
		return Board{}, NeedsReadKey("view=live")
	}
	b := Board{Division: f.Division}
	if c.FreezeAt != nil && !f.Live {
		b.View = Frozen
	}
	var err error
	if b.Period, err = c.period(f.Period, now); err != nil {
		return Board{}, err
	}
	if b.Period != "" && b.Period < c.oldest(kindOfPeriod(b.Period), now) {
		return Board{}, Gone.Errorf("period_dropped", "the board of %s was dropped under keep_periods", b.Period)
	}
	if c.Upkeep.Building.has(b) || c.Upkeep.Summing {
		return Board{}, Unavailable.Errorf("board_building", "this board is being built from the log; try again shortly")
	}
	return b, nil
}

// CheckAccess returns an error if the contest is private and the reader holds no key.
func (c *Contest) CheckAccess(trusted bool) error {
	if c.Private && !trusted {
		return NeedsReadKey("a private contest")
	}
	return nil
}

// period returns the name of a period that the contest keeps, or "" for all time.
func (c *Contest) period(name string, now Instant) (string, error) {
	if name == "" || name == "all" {
		return "", nil
	}
	if kind, ok := currentPeriods[name]; ok {
		name = kind.name(c.local(now))
	}
	if !isPeriod(name) {
		return "", InvalidField("period", "must be like 2026-08-17, 2026-W34 or 2026-08, or be day, week, month or all")
	}
	if kind := kindOfPeriod(name); !slices.Contains(c.Periods, kind) {
		return "", InvalidField("period", "is %s, and contest %s keeps no such boards; add it to the setting periods", kind, c.ID)
	}
	return name, nil
}
