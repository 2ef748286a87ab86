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

// A Board is a filter on a contest's events. An empty Period, Division, Task or League lets
// all of them pass. A board has at most one of the last three, and a League only with a Period.
type Board struct {
	View     View
	Period   string
	Division string
	Task     string
	League   League
	// Disqualified marks the board, in each view, of the users who are disqualified from the whole
	// contest. Nobody can read it. Their solves still count there, so a disqualification does not
	// change the value of a decaying task.
	Disqualified bool
	// Unranked marks no board of entries. It is where a board's totals of tasks are kept for its unranked
	// entries, so that their solves are first of nothing and lower no value.
	Unranked bool
}

// IsSecret reports whether the board is that of hidden or of disqualified users, which nobody can read.
func (b Board) IsSecret() bool { return b.View == Hidden || b.Disqualified }

// These marks follow the view in a board's name, as in "live/task|2026-08|A". The name of a
// task's or a league's board ends with that, where the others have a division.
const (
	taskMark         = "/task"
	leagueMark       = "/league"
	disqualifiedMark = "/disqualified"
	unrankedMark     = "/unranked"
)

// Overall is the board that ranks every event.
var Overall Board

// String returns the name under which b is stored, such as "live|2026-08|KR".
func (b Board) String() string {
	view := viewNames[b.View]
	if b.Unranked {
		view += unrankedMark
	}
	if b.Disqualified {
		return view + disqualifiedMark + "||"
	}
	if b.Task != "" {
		return view + taskMark + "|" + b.Period + "|" + b.Task
	}
	if b.League != "" {
		return view + leagueMark + "|" + b.Period + "|" + string(b.League)
	}
	return view + "|" + b.Period + "|" + b.Division
}

// LeaguesPrefix returns the text with which the names of the leagues in b's view and period begin.
func (b Board) LeaguesPrefix() string { return viewNames[b.View] + leagueMark + "|" + b.Period + "|" }

// String returns the view's name.
func (v View) String() string { return viewNames[v] }

// ParseBoard is the inverse of [Board.String].
func ParseBoard(name string) Board {
	var b Board
	view, rest, _ := strings.Cut(name, "|")
	b.Period, b.Division, _ = strings.Cut(rest, "|")
	view, b.Disqualified = strings.CutSuffix(view, disqualifiedMark)
	view, isTask := strings.CutSuffix(view, taskMark)
	if isTask {
		b.Division, b.Task = "", b.Division
	}
	view, isLeague := strings.CutSuffix(view, leagueMark)
	if isLeague {
		b.Division, b.League = "", League(b.Division)
	}
	view, b.Unranked = strings.CutSuffix(view, unrankedMark)
	b.View = View(max(0, slices.Index(viewNames[:], view)))
	return b
}

// A Filter is a board as a reader names it.
type Filter struct {
	Period   string // a name; day, week, month or season, each also after last_; or all
	Division string
	Live     bool // include the scores after the freeze
	Task     string
	League   string // an id
	// OfLeagues stands for the board of a period as the whole that its leagues divide.
	OfLeagues bool
}

var errBuilding = Unavailable.Errorf("board_building", "this board is being built from the log; try again shortly")

// Board returns the board that a filter stands for, if it can be read. A trusted reader may
// see through a freeze. Whether they may read the contest at all is up to [Partition.CheckAccess].
func (p *Partition) Board(f Filter, trusted bool, now Instant) (Board, error) {
	if f.Live && !trusted {
		return Board{}, NeedsReadKey("view=live")
	}
	if err := p.checkTaskBoard(f.Task); err != nil {
		return Board{}, err
	}
	if f.Task != "" && f.Division != "" {
		return Board{}, InvalidField("task", "cannot be combined with division; use one of them")
	}
	b := Board{Division: f.Division, Task: f.Task}
	var err error
	if f.League != "" || f.OfLeagues {
		b, err = p.leagueBoard(f, now)
	} else {
		b.Period, err = p.period(f.Period, now)
	}
	if err != nil {
		return Board{}, err
	}
	if !f.Live {
		b = p.publicView(b)
	}
	if p.Upkeep.Building.has(b) {
		return Board{}, errBuilding
	}
	return b, p.checkSummed()
}

// publicView returns the view of a live board that the public reads. A final board has no frozen view.
func (p *Partition) publicView(b Board) Board {
	if p.FreezeAt != nil && !p.IsFinal(b) {
		b.View = Frozen
	}
	return b
}

func (p *Partition) checkTaskBoard(task string) error {
	if task != "" && !p.TaskBoards {
		return InvalidField("task", "names a task's board, and contest %s keeps none; "+
			"turn on the setting task_boards", ContestOf(p.ID))
	}
	return nil
}

// CheckAccess returns an error if the contest is private and the reader holds no key for it.
func (p *Partition) CheckAccess(hasKey bool) error {
	if p.Private && !hasKey {
		return NeedsReadKey("a private contest")
	}
	return nil
}

// period returns the name of a period that the contest keeps, or "" for all time.
func (p *Partition) period(name string, now Instant) (string, error) {
	if name == "" || name == "all" {
		return "", nil
	}
	word, isLast := strings.CutPrefix(name, "last_")
	kind, isRelative := currentPeriods[word]
	named := period{kind: kind}
	if !isRelative {
		var ok bool
		if named, ok = parsePeriod(name); !ok || name == noSeason {
			return "", errNoPeriod
		}
	}
	if err := p.checkKeeps(named.kind); err != nil {
		return "", err
	}
	if isRelative {
		named = p.periodAt(kind, now)
	}
	if isLast {
		named = named.plus(-1)
	}
	switch name = named.String(); {
	case name == noSeason:
		return "", NotFound.Errorf("period_not_found",
			"there is no such season yet; the first begins on %s", p.Season.From)
	case named.firstDate(p.Season) > lastDate:
		return "", errNoPeriod
	case isBefore(name, p.oldest(named.kind, now)):
		return "", Gone.Errorf("period_dropped", "the board of %s was dropped under keep_periods", name)
	}
	return name, nil
}

var errNoPeriod = InvalidField("period", "must be like 2026-08-17, 2026-W34, 2026-08 or S3, "+
	"or be day, week, month, season, last_day, last_week, last_month, last_season or all")

func (p *Partition) checkKeeps(kind PeriodKind) error {
	if !slices.Contains(p.Periods, kind) {
		return InvalidField("period", "is %s, and contest %s keeps no such boards; "+
			"add it to the setting periods", kind, ContestOf(p.ID))
	}
	return nil
}
