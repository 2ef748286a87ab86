package contests_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestAWeekSpansTheNewYear(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{"periods":["weekly"]}`)
		s.ScoreAt("A", 5, "2024-12-31T12:00:00Z")
		s.ScoreAt("A", 5, "2025-01-02T12:00:00Z")
		s.ExpectPeriod("2025-W01", "1 A 10")
		s.ExpectPeriod("2024-W01", "")
		s.ExpectPeriod("2020-W53", "")
		s.SetClock(time.Date(2025, 1, 5, 23, 0, 0, 0, time.UTC))
		require.Equal(t, "2025-W01", s.Read(site.Board+"/A?period=week").Period)
		require.Equal(t, "all", s.Read(site.Board+"?period=all").Period)
		require.Empty(t, s.Read(site.Board).Period)
		for _, period := range []string{"2025-W53", "2025-W00", "2025-W1", "2025-13", "2025-02-30", "year", "day", "2025-01"} {
			require.Contains(t, s.Get(site.Board+"?period="+period).Problem(400).Detail, "period")
		}
	})
}

func TestDaysBeginInTheContestsZone(t *testing.T) {
	site.Everywhere(t, func(_ *testing.T, s *site.Site) {
		s.Create(`{"periods":["daily"],"time_zone":"Asia/Tokyo"}`)
		s.ScoreAt("A", 1, "2025-03-01T14:59:00Z")
		s.ScoreAt("A", 2, "2025-03-01T15:01:00Z")
		s.ExpectPeriod("2025-03-01", "1 A 1")
		s.ExpectPeriod("2025-03-02", "1 A 2")
	})
}
