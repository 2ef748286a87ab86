package ranking

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// namesOn gives the periods of a date, with seasons of 10 days from 2025-11-20.
func namesOn(d time.Time) map[string]string {
	year, week := d.ISOWeek()
	season := 1 + int(d.Sub(time.Date(2025, 11, 20, 0, 0, 0, 0, time.UTC)).Hours())/240
	return map[string]string{
		"day": d.Format(time.DateOnly), "week": fmt.Sprintf("%d-W%02d", year, week), "month": d.Format("2006-01"), "season": fmt.Sprint("S", season),
	}
}

// watchClock reads a zone's wall clock every quarter of an hour. A day begins the
// first time that the clock is seen at or past its start.
func watchClock(zone *time.Location, start time.Duration, from, to time.Time, begins func(date, at time.Time)) {
	next := from.AddDate(0, 0, 2)
	for at := from; at.Before(to); at = at.Add(15 * time.Minute) {
		shown, _ := time.Parse(time.DateTime, at.In(zone).Format(time.DateTime))
		if !shown.Before(next.Add(start)) {
			begins(next, at)
			next = next.AddDate(0, 0, 1)
		}
	}
}

func TestPeriodBoundsAgreeWithAWatchedClock(t *testing.T) {
	for _, c := range []struct{ zone, start, why string }{
		{"UTC", "00:00", "the default"},
		{"Asia/Kolkata", "09:00", "an offset of five and a half hours"},
		{"America/New_York", "02:30", "skipped in March"},
		{"America/New_York", "01:30", "repeated in November"},
		{"Australia/Lord_Howe", "02:15", "skipped by a shift of half an hour"},
		{"Australia/Lord_Howe", "01:45", "repeated by that shift"},
		{"America/Havana", "00:00", "midnight is skipped, and repeated"},
		{"America/Santiago", "23:30", "the clocks go back from midnight"},
		{"America/Nuuk", "23:30", "skipped into the next date"},
		{"Pacific/Kiritimati", "18:00", "14 hours ahead"},
	} {
		t.Run(c.zone+" "+c.why, func(t *testing.T) {
			part, err := FirstPartition("c", Patch{
				"periods": []byte(`["daily","weekly","monthly","seasonal"]`), "season": []byte(`{"from":"2025-11-20","days":10}`),
				"time_zone": fmt.Appendf(nil, "%q", c.zone), "day_starts_at": fmt.Appendf(nil, "%q", c.start),
			}, 0)
			require.NoError(t, err)
			periodAt := func(name string, at Instant) Board {
				b, err := part.Board(Filter{Period: name}, false, at)
				require.NoError(t, err)
				return b
			}
			zone, err := time.LoadLocation(c.zone)
			require.NoError(t, err)
			start, err := time.ParseDuration(c.start[:2] + "h" + c.start[3:] + "m")
			require.NoError(t, err)

			bounds := 0
			from := time.Date(2025, 12, 1, 0, 0, 0, 0, time.UTC)
			watchClock(zone, start, from, from.AddDate(1, 2, 0), func(date, at time.Time) {
				before, first := namesOn(date.AddDate(0, 0, -1)), InstantOf(at)
				for word, name := range namesOn(date) {
					require.Equal(t, before[word], periodAt(word, first-1).Period, "just before %s", at)
					for _, later := range []time.Duration{0, 20 * time.Minute, 45 * time.Minute, 12 * time.Hour} {
						require.Equal(t, name, periodAt(word, first.Add(later)).Period, "%s after %s", later, at)
					}
					if name == before[word] {
						continue
					}
					require.Equal(t, before[word], periodAt("last_"+word, first).Period)
					begins, _, _ := part.PeriodBounds(periodAt(name, first))
					_, ends, _ := part.PeriodBounds(periodAt(before[word], first))
					require.Equal(t, []Instant{first, first}, []Instant{begins, ends}, "between %s and %s", before[word], name)
					bounds++
				}
			})
			require.Greater(t, bounds, 365+52+12+36)
		})
	}
}
