package ranking

import (
	"fmt"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // so that zones work where the system has none
)

// A PeriodKind is a way to cut time into periods.
type PeriodKind string

// A period's name is 2026-08-17, 2026-W34 (an ISO week) or 2026-08. The names
// of one kind sort as their periods do.
const (
	Daily   PeriodKind = "daily"
	Weekly  PeriodKind = "weekly"
	Monthly PeriodKind = "monthly"
)

var (
	periodKinds    = []PeriodKind{Daily, Weekly, Monthly}
	currentPeriods = map[string]PeriodKind{"day": Daily, "week": Weekly, "month": Monthly}
)

const monthLayout = "2006-01"

// name returns the period that t, in its own zone, falls in.
func (k PeriodKind) name(t time.Time) string {
	switch k {
	case Daily:
		return t.Format(time.DateOnly)
	case Weekly:
		year, week := t.ISOWeek()
		return fmt.Sprintf("%04d-W%02d", year, week)
	default:
		return t.Format(monthLayout)
	}
}

// back returns the period that is n before that of t. It counts on the
// calendar, where no day is skipped or 23 hours long.
func (k PeriodKind) back(t time.Time, n int) string {
	year, month, day := t.Date()
	switch k {
	case Daily:
		day -= n
	case Weekly:
		day -= 7 * n
	default:
		month, day = month-time.Month(n), 1
	}
	return k.name(time.Date(year, month, day, 0, 0, 0, 0, time.UTC))
}

// kindOfPeriod tells the kind from the shape of a name.
func kindOfPeriod(name string) PeriodKind {
	switch {
	case strings.Contains(name, "W"):
		return Weekly
	case len(name) == len(monthLayout):
		return Monthly
	}
	return Daily
}

func isPeriod(name string) bool {
	var t time.Time
	kind := kindOfPeriod(name)
	switch kind {
	case Daily:
		t, _ = time.Parse(time.DateOnly, name)
	case Weekly:
		var year, week int
		_, _ = fmt.Sscanf(name, "%4d-W%2d", &year, &week)
		t = time.Date(year, time.January, 4+7*(week-1), 0, 0, 0, 0, time.UTC) // the 4th is always in week 1
	case Monthly:
		t, _ = time.Parse(monthLayout, name)
	}
	return kind.name(t) == name
}

// zones holds each zone that has loaded, since loading parses a file.
var zones sync.Map

// LoadZone returns an IANA time zone.
func LoadZone(name string) (*time.Location, bool) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), true
	}
	zone, err := time.LoadLocation(name)
	// Local would mean another zone on each instance.
	if err != nil || name == "" || strings.HasPrefix(strings.ToLower(name), "local") {
		return time.UTC, false
	}
	zones.Store(name, zone)
	return zone, true
}

func (s *Settings) local(at Instant) time.Time {
	zone, _ := LoadZone(s.TimeZone)
	return at.Time().In(zone)
}
