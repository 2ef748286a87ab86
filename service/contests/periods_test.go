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

func TestSeasonsAndTheirBounds(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.SetClock(time.Date(2026, 1, 4, 0, 0, 0, 0, time.UTC))
		s.Create(`{"periods":["seasonal"],"season":{"from":"2026-01-05","days":14},"time_zone":"Asia/Seoul","day_starts_at":"10:00"}`)
		require.Equal(t, "period_not_found", s.Get(site.Board+"?period=season").Problem(404).Code)
		early := s.Post(site.Scores+"?period=season&rank=true", site.ScoreJSON("A", 1)).Result()
		require.True(t, early.Period == "" && early.Entry == nil, "a score before the first season is in none")

		s.SetClock(time.Date(2026, 1, 19, 1, 0, 0, 0, time.UTC))
		s.ScoreAt("A", 2, "2026-01-19T00:59:59Z")
		result := s.Post(site.Scores+"?period=season&rank=true", site.ScoreJSON("B", 1)).Result()
		require.Equal(t, "S2", result.Period)
		require.Equal(t, 1, result.Entry.Rank)
		rank := s.Read(site.Board + "/A?period=last_season")
		require.Equal(t, []string{"S1", "2026-01-05T01:00:00Z", "2026-01-19T01:00:00Z"}, []string{rank.Period, rank.PeriodStartsAt, rank.PeriodEndsAt})
		s.ExpectBoard("1 A 3, 2 B 1")

		s.Patch(site.Contest, `{"day_starts_at":"09:00"}`).Expect(200)
		s.ExpectPeriod("S2", "1 A 2, 2 B 1")
		s.Patch(site.Contest, `{"season":{"from":"2026-01-01","days":1}}`).Expect(200)
		s.ExpectPeriod("S2", "")
		s.ExpectPeriod("S4", "1 A 1")
		require.Empty(t, s.Verify())

		s.ExpectRefusals([]site.Refusal{
			{"POST", site.Scores + "?period=2026-01", site.ScoreJSON("A", 1), 400, "day, week, month, season or all"},
			{"POST", site.Scores + "?period=week", site.ScoreJSON("A", 1), 400, "setting periods"},
			{"POST", site.Scores + "?period=S1", site.ScoreJSON("A", 1), 400, "period must be day"},
			{"GET", site.Board + "?period=S3999999", "", 400, "period"},
			{"PATCH", site.Contest, `{"season":null}`, 400, "season is required"},
			{"PATCH", site.Contest, `{"season":{"from":"2026-02-30","days":7}}`, 400, "season must"},
			{"PATCH", site.Contest, `{"day_starts_at":"24:00"}`, 400, "day_starts_at must"},
			{"PATCH", site.Contest, `{"seal_after":-1}`, 400, "seal_after must"},
		})
	})
}
