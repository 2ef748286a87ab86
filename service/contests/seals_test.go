package contests_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

const (
	sealed = site.Contest + "/sealed"
	// The week ends at weekEnd.
	week, inWeek = "2025-W36", "2025-09-02T10:00:00Z"
)

var weekEnd = time.Date(2025, 9, 8, 0, 0, 0, 0, time.UTC)

func expectWeek(s *site.Site, want string, isFinal bool) {
	s.T.Helper()
	page := s.Read(site.Board + "?period=" + week)
	require.Equal(s.T, want, page.Entries.String())
	require.Equal(s.T, isFinal, page.Final)
}

func TestASealedWeekStaysAsItWas(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.SetClock(weekEnd.Add(-time.Hour))
		s.Create(`{"periods":["weekly"]}`)
		s.ScoreAt("A", 2, inWeek)
		s.ScoreAt("B", 1, inWeek)
		s.Put(site.Contest+"/entrants/A", `{"divisions":["silver"]}`).Expect(http.StatusNoContent)
		require.Equal(t, "not_ended", s.Put(sealed+"?period=week", "").Problem(http.StatusConflict).Code)
		expectWeek(s, "1 A 2, 2 B 1", false)

		s.SetClock(weekEnd)
		for range 2 {
			s.Put(sealed+"?period=last_week", "").Expect(http.StatusNoContent)
		}
		late := s.Post(site.Scores+"?period=week&rank=true", `{"user_id":"B","score":5,"at":"`+inWeek+`"}`).Result()
		require.Equal(t, "2025-W36 true 2 1", fmt.Sprint(late.Period, " ", late.Final, " ", late.Entry.Rank, " ", late.Entry.Score))
		s.Put(site.Contest+"/entrants/A", `{"divisions":["gold"]}`).Expect(http.StatusNoContent)
		expectWeek(s, "1 A 2, 2 B 1", true)
		s.ExpectPeriod(week+"&division=silver", "1 A 2")
		s.ExpectBoard("1 B 6, 2 A 2")
		require.NotContains(t, s.Get(site.Board).Body, "final")
		require.True(t, s.Get(site.Contest+"/stream?period="+week).Board().Final)
		require.Contains(t, s.Get(site.Contest+"/export?period="+week).Body, "\n2,B,,1,")
		require.Regexp(t, `^{"events":\[{"seq":\d,"kind":"seal","at":"2025-09-08T[^"]*","period":"2025-W36"}]}`, s.Get(site.Contest+"/events?kind=seal&partition=0").Body)

		for range 2 {
			s.Delete(sealed + "?period=" + week).Expect(http.StatusNoContent)
		}
		expectWeek(s, "1 B 6, 2 A 2", false)
		s.ExpectPeriod(week+"&division=silver", "1 A 2")
		s.ExpectFeed("?kind=unseal", "[{7 unseal}]")
		if s.Partitions <= 1 {
			s.ExpectFeed("?kind=division&after=3", "[{6 division}]")
		}
		require.Empty(t, s.Verify())
	})
}

func TestASealedContestTakesOnlyRetriesAndErasures(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{"periods":["weekly"]}`)
		const counted = `{"user_id":"A","score":2,"event_id":"e","at":"` + inWeek + `"}`
		s.Post(site.Scores, counted).Result()
		s.ScoreAt("B", 1, inWeek)
		s.Put(sealed, "").Expect(http.StatusNoContent)
		s.ExpectRefusals([]site.Refusal{
			{"POST", site.Scores, site.ScoreJSON("A", 1), 409, "sealed"},
			{"POST", site.Scores + "/batch", site.BatchJSON([]string{counted, site.ScoreJSON("A", 1)}), 409, "sealed"},
			{"PUT", site.Scores + "/e/void", "", 409, "sealed"},
			{"PUT", site.Contest + "/hidden/A", "", 409, "sealed"},
			{"PUT", site.Contest + "/entrants/A", `{"divisions":["x"]}`, 409, "sealed"},
			{"DELETE", site.Board + "/A", "", 409, "sealed"},
			{"PUT", sealed + "?period=" + week, "", 409, "sealed"},
			{"PATCH", site.Contest, `{"freeze_at":"2030-01-01T00:00:00Z"}`, 409, "freeze_at"},
		})
		require.True(t, s.Post(site.Scores, counted).Result().Duplicate)
		require.True(t, s.Read(site.Board+"/A").Final)
		s.Delete("/users/B?erase=true").Expect(http.StatusNoContent)
		expectWeek(s, "1 A 2", true)

		s.Delete(sealed).Expect(http.StatusNoContent)
		s.ScoreAt("A", 1, inWeek)
		expectWeek(s, "1 A 3", false)
	})
}

func TestSettingsThatWouldChangeASealedBoardAreFixed(t *testing.T) {
	s := site.SQLite(t)
	s.SetClock(weekEnd)
	s.Create(`{"periods":["weekly","daily"],"task_boards":true}`)
	s.ScoreAt("A", 2, inWeek)
	s.Put(sealed+"?period="+week, "").Expect(http.StatusNoContent)
	for name, value := range map[string]string{
		"ties": `"shared"`, "time_zone": `"Asia/Tokyo"`, "day_starts_at": `"09:00"`, "periods": `["daily"]`,
		"task_boards": "false", "freeze_at": `"2025-09-07T00:00:00Z"`,
	} {
		problem := s.Patch(site.Contest, fmt.Sprintf(`{%q:%s}`, name, value)).Problem(http.StatusConflict)
		require.Equal(t, "setting_fixed", problem.Code)
		require.Contains(t, problem.Detail, name)
	}
	s.Patch(site.Contest, `{"title":"x","periods":["weekly"],"freeze_at":"2025-09-08T00:00:00Z"}`).Expect(http.StatusOK)
	expectWeek(s, "1 A 2", true)

	s.SetClock(weekEnd.AddDate(0, 0, 7))
	s.Patch(site.Contest, `{"keep_periods":1}`).Expect(http.StatusOK)
	s.FinishJobs()
	s.Get(site.Board + "?period=" + week).Problem(http.StatusGone)
	require.Empty(t, s.Verify())
}

func TestSealAfterHoldsEvenIfNoJobRanInTime(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.SetClock(weekEnd.Add(-time.Hour))
		s.Create(`{"periods":["weekly"],"seal_after":600}`)
		s.ScoreAt("A", 2, inWeek)
		s.SetClock(weekEnd.Add(5 * time.Minute))
		s.ScoreAt("B", 1, inWeek)
		s.FinishJobs()
		expectWeek(s, "1 A 2, 2 B 1", false)

		s.SetClock(weekEnd.AddDate(0, 0, 8))
		s.ScoreAt("B", 5, inWeek)
		if s.Partitions > 1 { // That has sealed only its own.
			expectWeek(s, "1 A 2, 2 B 1", false)
			s.FinishJobs()
		}
		expectWeek(s, "1 A 2, 2 B 1", true)
		s.ExpectFeed("", "[{1 score} {2 score} {3 seal} {4 seal} {5 score}]")

		// A week from before the contest was made is as final as the others.
		s.ScoreAt("C", 1, "2024-01-03T00:00:00Z")
		s.ExpectPeriod("2024-W01", "")
		require.Empty(t, s.Verify())

		s.Delete(sealed + "?period=" + week).Expect(http.StatusNoContent)
		s.SetClock(weekEnd.AddDate(0, 0, 15))
		s.FinishJobs()
		expectWeek(s, "1 B 6, 2 A 2", false)
		require.True(t, s.Read(site.Board+"?period=last_week").Final, "the job seals a contest that nobody writes to")
	})
}

func TestSealAfterWaitsForTheThawAndSealsTheEnd(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.SetClock(weekEnd.Add(-time.Hour))
		s.Create(`{"periods":["weekly"],"seal_after":0,"freeze_at":"2025-09-02T00:00:00Z","ends_at":"2025-09-08T00:00:00Z"}`)
		s.SetClock(weekEnd.Add(time.Hour))
		s.FinishJobs()
		s.ScoreAt("A", 2, inWeek)
		require.Equal(t, "frozen", s.Put(sealed, "").Problem(http.StatusConflict).Code)
		expectWeek(s, "", false)

		s.Patch(site.Contest, `{"freeze_at":null}`).Expect(http.StatusOK)
		expectWeek(s, "1 A 2", true)
		require.True(t, s.Read(site.Board).Final)
		seals := s.Get(fmt.Sprint(site.Contest, "/events?kind=seal&partition=", s.FirstSeq("A")/1e12)).Body
		require.Regexp(t, `^{"events":\[{"seq":\d*2,"kind":"seal",[^}]*"period":"2025-W36"},{"seq":\d*3,"kind":"seal","at":"[^"]*"}]}`, seals)
	})
}

func TestASealedSeriesStopsFollowing(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Put("/contests/source", `{"task_boards":true}`).Expect(http.StatusCreated)
		s.Create(`{"sources":[{"contest_id":"source","task":"L1","weight":2}]}`)
		score := func(user, task string) {
			s.Post("/contests/source/scores", fmt.Sprintf(`{"user_id":%q,"score":1,"task":%q}`, user, task)).Result()
		}
		score("A", "L1")
		score("A", "L2")
		score("B", "L1")
		s.Patch("/contests/source", `{"freeze_at":"2025-01-01T00:00:00Z"}`).Expect(http.StatusOK)
		require.Equal(t, "frozen", s.Put(sealed, "").Problem(http.StatusConflict).Code)
		s.Patch("/contests/source", `{"freeze_at":null}`).Expect(http.StatusOK)
		s.Put(sealed, "").Expect(http.StatusNoContent)
		score("B", "L1")
		s.FinishJobs()
		s.ExpectBoard("1 A 2, 2 B 2")
		s.Delete("/users/A?erase=true").Expect(http.StatusNoContent)
		s.ExpectBoard("1 B 2")
		require.True(t, s.Read(site.Board).Final)

		s.Delete(sealed).Expect(http.StatusNoContent)
		s.FinishJobs()
		s.ExpectBoard("1 B 4")
	})
}

func TestASlipDoesNotSealTheWholeContest(t *testing.T) {
	s := site.SQLite(t)
	s.Create(fmt.Sprintf(`{"periods":["weekly"],"freeze_at":%q}`, s.Now().Add(time.Minute).Format(time.RFC3339)))
	s.ExpectRefusals([]site.Refusal{
		{"PUT", sealed + "?period=", "", 400, "period"},
		{"PUT", sealed + "?week=" + week, "", 400, "period"},
		{"PUT", sealed + "?period=" + week + "&division=KR", "", 400, "period"},
		{"PUT", sealed, `{"period":"` + week + `"}`, 400, "period"},
		{"PUT", sealed, "", 409, "frozen"},
	})
}

func TestOnlyASealEventFixesTheCalendar(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{"periods":["daily","weekly"],"seal_after":600}`)
	s.Score("A", 1)
	s.Patch(site.Contest, `{"time_zone":"Asia/Seoul","periods":["weekly"]}`).Expect(http.StatusOK)
	s.ExpectPeriod("week", "1 A 1")
	expectWeek(s, "", true)
	require.Equal(t, "9999-12-31T23:59:59.999999Z", s.Get(site.Board+"?period=9999-W52").Board().PeriodEndsAt)

	s.Put("/contests/empty", `{"periods":["weekly"]}`).Expect(http.StatusCreated)
	s.Put("/contests/empty/sealed?period="+week, "").Expect(http.StatusNoContent)
	s.Patch("/contests/empty", `{"day_starts_at":"09:00"}`).Problem(http.StatusConflict)
}
