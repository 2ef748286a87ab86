package results

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A DateOrder is the order of day, month and year in a date such as 03/04/26.
type DateOrder string

// The orders of a date.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
	YearFirst  DateOrder = "ymd"
)

func dates(chosen DateOrder) convention[DateOrder, writtenTime] {
	return convention[DateOrder, writtenTime]{
		flag: "--date-order", what: "a date such as 2026-08-17 09:30:00",
		styles: []DateOrder{DayFirst, MonthFirst, YearFirst},
		parse: func(text string, order DateOrder) (writtenTime, bool) {
			return parseWrittenTime(text, order, order == chosen)
		},
	}
}

// A writtenTime is a date and time as the file has it, before a time zone is applied.
type writtenTime struct {
	wall    ranking.Instant // as though the clock were in UTC
	offset  time.Duration
	hasZone bool
}

func (s writtenTime) String() string { return s.wall.Time().Format("2 January 2006") }

var (
	stampPattern = regexp.MustCompile(`^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?` +
		`(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/. 年]+(\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., 月]+(\d{1,4})[.日]?` +
		`(?:(?:t|,? | at )(\d{1,2})[:.]([0-5]\d)(?:[:.]([0-5]\d)(?:[.,](\d{1,9}))?)? ?(?:([ap])\.?m\.?)?` +
		` ?(z|utc|gmt)?(?:([-+])([01]?\d)(?::?([0-5]\d))?)?(?: utc)?)?$`)
	unixPattern = regexp.MustCompile(`^1\d{9}(\d{3})?$`)
)

func parseWrittenTime(text string, order DateOrder, chosen bool) (writtenTime, bool) {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return writtenTime{wall: ranking.InstantOf(t), hasZone: true}, true
	}
	if unixPattern.MatchString(text) {
		micros, err := strconv.ParseInt((text + "000000")[:16], 10, 64)
		return writtenTime{wall: ranking.Instant(micros), hasZone: true}, err == nil
	}
	m := stampPattern.FindStringSubmatch(strings.Join(strings.Fields(strings.ToLower(text)), " "))
	if m == nil {
		return writtenTime{}, false
	}
	day, isDay := parseDay(m[1], m[2], m[3], order, chosen)
	hour, isHour := parseHour(m[4], m[8])
	sinceMidnight := span(hour, digits(m[5]), digits(m[6])) + time.Duration(digits((m[7] + "000000000")[:9]))
	s := writtenTime{
		wall:    ranking.InstantOf(day.Add(sinceMidnight)),
		offset:  span(digits(m[11]), digits(m[12]), 0),
		hasZone: m[9] != "" || m[10] != "" || strings.HasSuffix(m[0], "utc"),
	}
	if m[10] == "-" {
		s.offset = -s.offset
	}
	return s, isDay && isHour
}

func span(hours, minutes, seconds int) time.Duration {
	return time.Duration((hours*60+minutes)*60+seconds) * time.Second
}

// parseDay reads the three parts of a date. It uses order only if they could be read in more than one way.
func parseDay(a, b, c string, order DateOrder, chosen bool) (time.Time, bool) {
	isName := func(part string) bool { return part[0] > '9' }
	year := c
	month := b
	day := a
	switch {
	case isName(a):
		month, day = a, b
	case len(a) == len("2006"):
		year, day = a, c
	case isName(b) && !chosen: // spreadsheets write 17-Aug-26, and never the year first
	case order == MonthFirst && !isName(b):
		month, day = a, b
	case order == YearFirst:
		year, day = a, c
	}
	if month == "sept" {
		month = "sep"
	}
	for _, layout := range []string{"2006 1 2", "2006 Jan 2", "2006 January 2", "06 1 2", "06 Jan 2", "06 January 2"} {
		if t, err := time.Parse(layout, year+" "+month+" "+day); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

func parseHour(text, half string) (int, bool) {
	hour := digits(text)
	switch half {
	case "a":
		return hour % 12, hour <= 12
	case "p":
		return hour%12 + 12, hour <= 12
	}
	return hour, hour < 24
}

// in converts s to an instant in a zone. When a zone's clocks change, some times occur
// twice and some never. Those are errors here, where time.Date would silently pick one.
func (s writtenTime) in(zone *time.Location) (ranking.Instant, error) {
	if s.hasZone {
		return s.wall.Add(-s.offset), nil
	}
	offsetAt := func(i ranking.Instant) time.Duration {
		_, seconds := i.Time().In(zone).Zone()
		return span(0, 0, seconds)
	}
	before := offsetAt(s.wall.Add(-24 * time.Hour))
	after := offsetAt(s.wall.Add(24 * time.Hour))
	fitsBefore := offsetAt(s.wall.Add(-before)) == before
	fitsAfter := offsetAt(s.wall.Add(-after)) == after
	switch {
	case fitsBefore && fitsAfter && before != after:
		return 0, fmt.Errorf(
			"%w: clocks in %s showed it twice; write its offset, or pass a --time-zone that has one offset",
			errAmbiguous, zone)
	case fitsBefore:
		return s.wall.Add(-before), nil
	case fitsAfter:
		return s.wall.Add(-after), nil
	}
	return 0, fmt.Errorf("never was: clocks in %s skipped it; check --time-zone", zone)
}
