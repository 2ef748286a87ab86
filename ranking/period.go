package ranking

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A PeriodKind is a way to cut time into periods.
type PeriodKind string

// A period's name is 2026-08-17, 2026-W34 (an ISO week), 2026-08 or S3.
const (
	Daily    PeriodKind = "daily"
	Weekly   PeriodKind = "weekly"
	Monthly  PeriodKind = "monthly"
	Seasonal PeriodKind = "seasonal"
)

var (
	periodKinds    = []PeriodKind{Daily, Weekly, Monthly, Seasonal}
	currentPeriods = map[string]PeriodKind{"day": Daily, "week": Weekly, "month": Monthly, "season": Seasonal}
)

// ParsePeriodKind returns the kind that day, week, month or season stands for.
func ParsePeriodKind(word string) (PeriodKind, bool) {
	kind, ok := currentPeriods[word]
	return kind, ok
}

// A period is the n-th day, week, month or season. It says nothing of instants: those
// depend on a contest's calendar.
type period struct {
	kind PeriodKind
	n    int
}

const (
	monthLayout = "2006-01"
	// firstMonday is the date on which week 0 begins.
	firstMonday date = 4
	// noSeason names all the time before the first season. It has no board.
	noSeason = "S0"
	// lastDate is 9999-12-31, the last that RFC 3339 can write.
	lastDate date = 2_932_896
	// maxSeason is above any season's number, since there are fewer days than this up to lastDate.
	maxSeason = 4_000_000
)

func (p period) plus(n int) period { return period{p.kind, p.n + n} }

func (p period) String() string {
	switch p.kind {
	case Daily:
		return p.firstDate(nil).String()
	case Weekly:
		year, week := p.firstDate(nil).midnight().ISOWeek()
		return fmt.Sprintf("%04d-W%02d", year, week)
	case Monthly:
		return p.firstDate(nil).midnight().Format(monthLayout)
	default:
		return "S" + strconv.Itoa(max(p.n, 0))
	}
}

// periodOn returns the period that has a date. Only a season needs the seasons.
func (k PeriodKind) periodOn(d date, seasons *Season) period {
	switch k {
	case Daily:
		return period{k, int(d)}
	case Weekly:
		return period{k, floorDiv(int(d-firstMonday), 7)}
	case Monthly:
		year, month, _ := d.midnight().Date()
		return period{k, 12*year + int(month-time.January)}
	default:
		return period{k, max(0, 1+floorDiv(int(d-seasons.firstDate()), seasons.Days))}
	}
}

// firstDate is the inverse of [PeriodKind.periodOn].
func (p period) firstDate(seasons *Season) date {
	switch p.kind {
	case Daily:
		return date(p.n)
	case Weekly:
		return firstMonday + date(7*p.n)
	case Monthly:
		return dateOf(time.Date(0, time.January+time.Month(p.n), 1, 0, 0, 0, 0, time.UTC))
	default:
		return seasons.firstDate() + date((p.n-1)*seasons.Days)
	}
}

func floorDiv(a, b int) int { return (a - (a%b+b)%b) / b }

// kindOfPeriod tells the kind from the shape of a name.
func kindOfPeriod(name string) PeriodKind {
	switch {
	case strings.HasPrefix(name, "S"):
		return Seasonal
	case strings.Contains(name, "W"):
		return Weekly
	case len(name) == len(monthLayout):
		return Monthly
	}
	return Daily
}

// parsePeriod reads a period's name. It ignores the parsers' errors: a malformed name gives
// a period whose own name differs, so one comparison at the end refuses it.
func parsePeriod(name string) (p period, ok bool) {
	switch p.kind = kindOfPeriod(name); p.kind {
	case Daily:
		t, _ := time.Parse(time.DateOnly, name)
		p = Daily.periodOn(dateOf(t), nil)
	case Weekly:
		yearText, weekText, _ := strings.Cut(name, "-W")
		year, _ := time.Parse("2006", yearText)
		week, _ := strconv.ParseUint(weekText, 10, 8)
		p = Weekly.periodOn(dateOf(year)+3, nil).plus(int(week) - 1) // 4 January is always in week 1.
	case Monthly:
		t, _ := time.Parse(monthLayout, name)
		p = Monthly.periodOn(dateOf(t), nil)
	case Seasonal:
		n, _ := strconv.Atoi(name[1:])
		p.n = min(n, maxSeason)
	}
	return p, p.String() == name
}

// comparePeriods orders the names of one kind as their periods, after "". Only
// the names of seasons differ in length.
func comparePeriods(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }

func isBefore(a, b string) bool { return comparePeriods(a, b) < 0 }
