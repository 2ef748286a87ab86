package write_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestBestKeepsTheFirstAchievement(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{"operator":"best"}`)
		first := s.Score("A", 100).Entry
		s.Score("B", 40)
		s.Read(site.Board)
		require.Equal(t, first, s.Score("A", 50).Entry)
		s.ExpectBoard("1 A 100, 2 B 40")
		require.Equal(t, first.AchievedAt, s.Read(site.Board).Entries[0].AchievedAt)
	})
}

func TestTheLargestScoreIsExactAndOneMoreIsRefused(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{}`)
		s.Read(site.Board)
		s.Score("B", 999_999_999_999_998)
		s.Score("A", 999_999_999_999_999)
		s.Score("C", -999_999_999_999_999)
		require.Equal(t, "out_of_range", s.Post(site.Scores, site.ScoreJSON("A", 1)).Problem(400).Code)
		require.Equal(t, "out_of_range", s.Post(site.Scores, site.ScoreJSON("C", -1)).Problem(400).Code)
		s.ExpectBoard("1 A 999999999999999, 2 B 999999999999998, 3 C -999999999999999")
		s.ExpectFeed("", "[{1 score} {2 score} {3 score}]")
	})
}

func TestZeroAndNegativeScoresAreEntries(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{}`)
		s.Score("A", 0)
		s.Score("B", -5)
		s.ExpectBoard("1 A 0, 2 B -5")
		require.Equal(t, 1, s.Read(site.Board+"/A").Entry.Rank)
		require.Equal(t, 2, s.Read(site.Board+"/B").Entry.Rank)
		require.Equal(t, "entry_not_found", s.Get(site.Board+"/C").Problem(http.StatusNotFound).Code)
	})
}

func TestAddingZeroKeepsThePlaceInATie(t *testing.T) {
	site.Everywhere(t, func(_ *testing.T, s *site.Site) {
		s.Create(`{}`)
		s.Score("A", 100)
		s.Score("B", 100)
		s.ExpectBoard("1 A 100, 2 B 100")
		s.Score("A", 0)
		s.ExpectBoard("1 A 100, 2 B 100")
	})
}

func TestWhoeverReachesAScoreFirstLeads(t *testing.T) {
	site.Everywhere(t, func(_ *testing.T, s *site.Site) {
		s.Create(`{}`)
		s.Score("A", 10)
		s.Score("B", 100)
		s.ExpectBoard("1 B 100, 2 A 10")
		s.Score("A", 90)
		s.ExpectBoard("1 B 100, 2 A 100")
	})
}

func TestTheDefaultTimeNeverRunsBackwards(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{}`)
	noon := time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC)
	s.SetClock(noon)
	s.Post(site.Scores, s.InOneLog(`{"user_id":"u3","score":1,"at":"2025-01-01T12:04:00Z"}`)).Result()
	first := s.Score(s.InOneLog("u1"), 1).Entry.AchievedAt
	s.SetClock(noon.Add(-time.Hour))
	require.Equal(t, first, s.Score(s.InOneLog("u2"), 1).Entry.AchievedAt)
	s.ExpectBoard(s.InOneLog("1 u1 1, 2 u2 1, 3 u3 1"))
}

func TestAContestsRulesRefuseWhatBreaksThem(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{"operator":"icpc","starts_at":"2025-01-01T10:00:00Z","ends_at":"2025-01-01T15:00:00Z"}`)
	submission := func(fields string) string { return `{"user_id":"A","task":"x",` + fields + `}` }
	last := submission(`"score":1,"at":"2025-01-01T14:59:59Z","event_id":"e"`)
	s.Post(site.Scores, last).Result()
	s.Patch(site.Contest, `{"ends_at":"2025-01-01T14:00:00Z"}`).Expect(http.StatusOK)
	require.True(t, s.Post(site.Scores, last).Result().Duplicate, "a retry is answered even after the end")
	s.ExpectRefusals([]site.Refusal{
		{"POST", site.Scores, submission(`"score":1`), 400, "at is required"},
		{"POST", site.Scores, `{"user_id":"A","score":1,"replaces":"e"}`, 400, "task"},
		{"POST", site.Scores, submission(`"score":2,"at":"2025-01-01T11:00:00Z"`), 400, "accepted"},
		{"POST", site.Scores, submission(`"score":1,"penalty":5,"at":"2025-01-01T11:00:00Z"`), 400, "penalty"},
		{"POST", site.Scores, submission(`"score":1,"at":"2025-01-01T09:59:59Z"`), 409, "starts_at"},
		{"POST", site.Scores, submission(`"score":1,"at":"2025-01-01T14:00:00Z"`), 409, "ends_at"},
		{"PATCH", site.Contest, `{"starts_at":"2025-01-01T09:00:00Z"}`, 409, "starts_at"},
		{"PATCH", site.Contest, `{"penalty_minutes":10}`, 409, "penalty_minutes"},
		{"PATCH", site.Contest, `{"ends_at":"2025-01-01T09:00:00Z"}`, 400, "ends_at"},
		{"PATCH", site.Contest, `{"freeze_at":"soon"}`, 400, "freeze_at"},
		{"PATCH", site.Contest, `{"time_zone":"Local"}`, 400, "time_zone"},
		{"PATCH", site.Contest, `{"periods":["yearly"]}`, 400, "periods"},
		{"PUT", "/contests/new", `{"operator":"icpc"}`, 400, "starts_at"},
		{"GET", site.Board + "?view=secret", "", 400, "view"},
	})
}

func TestAHiddenUserIsOnNoBoardAndInNoCount(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{"periods":["monthly"]}`)
		s.Score("A", 100)
		s.Score("B", 50)
		s.Read(site.Board)
		s.Put(site.Contest+"/hidden/A", "").Expect(http.StatusNoContent)
		require.EqualValues(t, "101", s.Score("A", 1).Entry.Score)
		for _, query := range []string{"", "?period=month", "?user_id=A&user_id=B", "/B?around=1"} {
			page := s.Read(site.Board + query)
			require.Equal(t, "1 B 50", append(page.Entries, page.Neighbors...).String())
			require.Equal(t, 1, page.Total)
		}
		s.Get(site.Board + "/A").Problem(http.StatusNotFound)
		require.Equal(t, "1 B 50", s.Get(site.Contest+"/stream").Board().Entries.String())
		require.JSONEq(t, `{"standings":[{"pos":1,"team":"B","score":50}]}`, s.Get(site.Contest+"/export?format=ctftime").Body)
		s.Delete(site.Contest + "/hidden/A").Expect(http.StatusNoContent)
		s.ExpectPeriod("month", "1 A 101, 2 B 50")
	})
}
