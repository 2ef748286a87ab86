package ranking

import (
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // so that zones work where the system has none

	json "github.com/go-json-experiment/json/v1"
)

// This file places periods in time, by the settings time_zone, day_starts_at and season.

// A date counts days from 1970-01-01. It is in no zone, so each has 24 hours.
type date int

const day = 24 * time.Hour

// dateOf returns the date that a time shows in its own zone.
func dateOf(t time.Time) date {
	year, month, dayOfMonth := t.Date()
	return date(time.Date(year, month, dayOfMonth, 0, 0, 0, 0, time.UTC).Unix() / int64(day.Seconds()))
}

func (d date) midnight() time.Time { return time.Unix(int64(d)*int64(day.Seconds()), 0).UTC() }

func (d date) String() string { return d.midnight().Format(time.DateOnly) }

// A TimeOfDay is what a wall clock shows, counted from 00:00. In JSON it is "09:00".
type TimeOfDay time.Duration

const timeOfDayLayout = "15:04"

// MarshalJSON writes hours and minutes.
func (t TimeOfDay) MarshalJSON() ([]byte, error) {
	return json.Marshal(time.Time{}.Add(time.Duration(t)).Format(timeOfDayLayout))
}

// UnmarshalJSON reads hours and minutes.
func (t *TimeOfDay) UnmarshalJSON(text []byte) error {
	clock, err := time.Parse(`"`+timeOfDayLayout+`"`, string(text))
	*t = TimeOfDay(clock.Sub(clock.Truncate(day)))
	return err
}

// Season cuts time into seasons of equal length, of which S1 begins on the date From.
type Season struct {
	From string `json:"from"`
	Days int    `json:"days"`
}

const maxSeasonDays = 3660

func (s *Season) firstDate() date {
	t, _ := time.Parse(time.DateOnly, s.From) // Season.valid has checked that it parses.
	return dateOf(t)
}

func (s *Season) valid() bool {
	return s.firstDate().String() == s.From && s.From >= "0001" && s.Days >= 1 && s.Days <= maxSeasonDays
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

// startOf returns the first instant of a date at which the clocks show day_starts_at. If a
// change of the clocks skips that time, it returns the instant of the change. time.Date
// would not do, because it may pick either side of such a change.
func (s *Settings) startOf(d date) Instant {
	zone, _ := LoadZone(s.TimeZone)
	offsetAt := func(t time.Time) time.Duration {
		_, seconds := t.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	wall := d.midnight().Add(time.Duration(s.DayStartsAt))
	before, after := offsetAt(wall.Add(-day)), offsetAt(wall.Add(day))
	for _, offset := range [...]time.Duration{before, after} {
		if t := wall.Add(-offset); offsetAt(t) == offset {
			return InstantOf(t)
		}
	}
	skippedAt, _ := wall.Add(-before).In(zone).ZoneBounds()
	return InstantOf(skippedAt)
}

// dateAt returns the date of the last day that has begun at an instant.
func (s *Settings) dateAt(at Instant) date {
	zone, _ := LoadZone(s.TimeZone)
	d := dateOf(at.Time().In(zone))
	switch {
	case s.DayStartsAt == 0:
	case at < s.startOf(d):
		return d - 1
	case at >= s.startOf(d+1): // The clocks have gone back over midnight.
		return d + 1
	}
	return d
}

func (s *Settings) periodAt(kind PeriodKind, at Instant) period {
	return kind.periodOn(s.dateAt(at), s.Season)
}

func (s *Settings) endOf(p period) Instant { return s.startOf(p.plus(1).firstDate(s.Season)) }

// PeriodBounds returns the first instant of a board's period, and the first after it.
// It reports false for a board of all time, and for the time before the first season.
func (s *Settings) PeriodBounds(b Board) (start, end Instant, ok bool) {
	if b.Period == "" || b.Period == noSeason {
		return 0, 0, false
	}
	p, _ := parsePeriod(b.Period)
	// RFC 3339 cannot write a year below 0 or above 9999.
	first := InstantOf(time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC))
	last := InstantOf((lastDate + 1).midnight()) - 1
	return max(s.endOf(p.plus(-1)), first), min(s.endOf(p), last), true
}

// movesPeriods reports whether other settings give the periods of a kind other bounds.
func (s *Settings) movesPeriods(next *Settings, kind PeriodKind) bool {
	return s.TimeZone != next.TimeZone || s.DayStartsAt != next.DayStartsAt ||
		kind == Seasonal && !equalValues(s.Season, next.Season)
}

func equalValues[T comparable](a, b *T) bool { return a == b || a != nil && b != nil && *a == *b }
