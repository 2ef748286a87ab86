package jobs_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/service/audit"
)

var firstNoon = time.Date(2025, 9, 1, 12, 0, 0, 0, time.UTC)

// passTo sets the clock to noon on a day of September 2025, and does the work that is then due.
func passTo(s *site.Site, day int) {
	s.SetClock(firstNoon.AddDate(0, 0, day-1))
	s.FinishJobs()
}

func TestWhatATrimmedLogRefuses(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		passTo(s, 1)
		s.Create(`{"periods":["daily"],"keep_event_days":2,"partitions":1}`)
		s.Post(site.Scores+"/batch", `{"scores":[{"user_id":"A","score":1},{"user_id":"A","score":2,"event_id":"old"}]}`).Results()
		s.Patch(site.Contest, `{"task_boards":true}`).Expect(http.StatusOK) // Nothing is trimmed yet.
		passTo(s, 3)
		s.Put(site.Contest+"/sealed?period=2025-09-01", "").Expect(http.StatusNoContent)
		s.Post(site.Scores, `{"user_id":"A","score":4,"event_id":"kept"}`).Result()
		passTo(s, 4)

		require.Equal(t, "[{1 trimmed} {4 score}]", s.Feed("?user_id=A"))
		require.Equal(t, "[{3 seal} {4 score}]", s.Feed("?after=2"))
		require.Equal(t, "[{1 trimmed} {3 seal} {4 score}]", s.Feed("?gaps=true"))
		s.ExpectRefusals([]site.Refusal{
			{"POST", site.Scores, `{"user_id":"A","score":1,"at":"2025-09-02T11:00:00Z"}`, 410, "the log begins at 2025-09-02T12:00"},
			{"POST", site.Scores, `{"user_id":"A","score":1,"replaces":"old"}`, 410, "keep_event_days"},
			{"PUT", site.Scores + "/old/void", "", 410, "keep_event_days"},
			{"PUT", site.Contest + "/events/1/void", "", 410, "keep_event_days"},
			{"PUT", site.Contest + "/events/2/void", "", 410, "keep_event_days"},
			{"PUT", site.Contest + "/events/9/void", "", 404, "no event"},
			{"GET", site.Board + "?as_of=2025-09-02T00:00:00Z", "", 410, "as_of"},
			{"GET", site.Contest + "/history?user_id=A&as_of=2025-09-02T00:00:00Z", "", 410, "as_of"},
			{"GET", site.Contest + "/events?after=1", "", 410, "after=2"},
			{"DELETE", site.Contest + "/sealed?period=2025-09-01", "", 410, "2025-09-01"},
			{"PATCH", site.Contest, `{"periods":["daily","weekly"]}`, 410, "periods"},
			{"PATCH", site.Contest, `{"freeze_at":"2025-09-02T06:00:00Z"}`, 410, "freeze_at"},
		})
		s.ExpectBoard("1 A 7")
		require.Equal(t, "1 A 3", s.Get(site.Board+"?as_of=2025-09-03T00:00:00Z").Board().Entries.String())
		s.Put(site.Scores+"/kept/void", "").Expect(http.StatusNoContent)
		s.ExpectBoard("1 A 3")

		s.Patch(site.Contest, `{"keep_event_days":"all"}`).Expect(http.StatusOK)
		passTo(s, 30)
		require.Equal(t, "[{3 seal} {4 score} {5 void}]", s.Feed("?after=2"))
		s.Post(site.Scores, `{"user_id":"A","score":1,"at":"2025-09-01T13:00:00Z"}`).Problem(http.StatusGone)
		s.Patch(site.Contest, `{"decimals":2}`).Problem(http.StatusConflict)
		require.Empty(t, s.Verify())
	})
}

func TestASteadyGameStopsGrowing(t *testing.T) {
	s := site.SQLite(t)
	passTo(s, 1)
	s.Create(`{"periods":["daily"],"keep_periods":3,"league_size":3,"keep_event_days":2,"seal_after":60,"partitions":1}`)
	rows := func() map[string]int {
		counts := map[string]int{"events": s.Count("events WHERE kind <> 'seal'")}
		for _, table := range []string{"bases", "event_dates", "seats", "board_scores", "cells", "boards"} {
			counts[table] = s.Count(table)
		}
		return counts
	}
	var steady map[string]int
	for day := 1; day <= 16; day++ {
		for n := range 7 {
			user := fmt.Sprint("u", n)
			seq := s.Post(site.Scores, fmt.Sprintf(`{"user_id":%q,"score":5,"task":"x"}`, user)).Result().Seq
			s.Put(fmt.Sprint(site.Contest, "/events/", seq, "/void"), "").Expect(http.StatusNoContent)
			s.Score(user, 1)
			s.Put(site.Contest+"/entrants/"+user, fmt.Sprintf(`{"name":"n%d","divisions":["d%[1]d"]}`, day)).Expect(http.StatusNoContent)
		}
		s.SetClock(s.Now().Add(time.Hour))
		s.FinishJobs()
		if day == 10 {
			steady = rows()
		} else if day > 10 {
			require.Equal(t, steady, rows(), "day %d", day)
		}
		passTo(s, day+1)
	}
	require.EqualValues(t, "16", s.Get(site.Board+"/u3?division=d16").Board().Entry.Score)
	require.Empty(t, s.Verify())
}

func TestASeriesHoldsBackWhatItHasNotRead(t *testing.T) {
	s := site.SQLite(t)
	passTo(s, 1)
	s.Create(`{"keep_event_days":1,"partitions":1}`)
	s.Put("/contests/series", `{"sources":[{"contest_id":"c","weight":2}]}`).Expect(http.StatusCreated)
	s.ScoreOften("A", 3)
	s.SetClock(firstNoon.AddDate(0, 0, 2))
	require.NoError(t, s.Instance(0).Service.Jobs.Finish(t.Context(), "trim", "c"))
	require.Equal(t, "[{1 score} {2 score} {3 score}]", s.Feed(""))

	passTo(s, 4)
	passTo(s, 5)
	require.Equal(t, "[{1 trimmed}]", s.Feed("?user_id=A"))
	s.Put("/contests/series/sealed", "").Expect(http.StatusNoContent)
	s.ScoreOften("A", 2)
	s.ScoreOften("B", 2)
	passTo(s, 7)
	require.Equal(t, "[{1 trimmed}]", s.Feed("?user_id=A"), "a sealed series holds nothing")

	s.Delete("/contests/series/sealed").Expect(http.StatusNoContent)
	s.Put("/contests/new", `{"sources":[{"contest_id":"c","weight":2}]}`).Expect(http.StatusCreated)
	s.FinishJobs()
	for _, id := range []string{"series", "new"} {
		require.Equal(t, "1 A 10, 2 B 4", s.Get("/contests/"+id+"/leaderboard").Board().Entries.String(), id)
	}
}

func TestAnInstanceThatHasMissedATrimmedScoreCopiesTheBoardAgain(t *testing.T) {
	s := site.New(t, site.NewDatabase(t), site.Redis{}, 2)
	passTo(s, 1)
	s.Create(`{"keep_event_days":1,"partitions":1}`)
	s.Ladder(3)
	s.ScoreAt("u3", 0, "2025-08-31T12:30:00Z") // This one stays as the stub.
	s.Score("u1", 0)
	other := s.Instance(1)
	site.Await(t, "the board in memory", func() bool {
		other.Get(site.Board + "/u3")
		return other.Service.Reader.MemoryReads() > 0
	})
	s.ScoreAt("u3", 10, "2025-08-31T12:31:00Z")
	s.SetClock(firstNoon.Add(time.Hour))
	s.FinishJobs()
	require.Equal(t, 5, s.Count("events"))
	require.Equal(t, 1, other.Get(site.Board+"/u3").Board().Entry.Rank)
}

func TestRebuildStopsAtALostBase(t *testing.T) {
	s := site.SQLite(t)
	passTo(s, 1)
	s.Create(`{"keep_event_days":1,"partitions":1}`)
	s.ScoreOften("A", 3)
	s.Score("B", 1)
	passTo(s, 3)
	s.Alter("DELETE FROM bases WHERE user_id = 'A'")
	require.Contains(t, s.Verify(), `user "A" has trimmed scores, and no base`)
	err := s.Instance(0).Service.Auditor.Run(t.Context(), audit.Request{
		ContestID: "c", Mend: true, Progress: func(int) {}, Report: func(string) {},
	})
	require.ErrorContains(t, err, "restore it from a backup")
	s.ExpectBoard("1 A 3, 2 B 1")

	s.Alter("DELETE FROM events WHERE user_id = 'A'")
	require.Contains(t, s.Verify(), "where trimming has left 2")
}

// These have what the model test of trimming lacks.
var twinSettings = map[string]string{
	"decay":   `"tasks":[{"id":"A","values":[9,5,2]},{"id":"B"}],"task_boards":true`,
	"dropped": `"periods":["daily","weekly"],"keep_periods":1,"seal_after":3600,"tasks":[{"id":"A"},{"id":"B"}]`,
}

func TestATrimmedContestHasTheBoardsOfItsUntrimmedTwin(t *testing.T) {
	for name, settings := range twinSettings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := site.SQLite(t)
			passTo(s, 1)
			settings = `{"partitions":1,"starts_at":"2025-08-01T00:00:00Z",` + settings
			s.Create(settings + `,"keep_event_days":1}`)
			s.Put("/contests/twin", settings+`}`).Expect(http.StatusCreated)
			random, accepted := rand.New(rand.NewPCG(uint64(len(name)), 0)), 0
			for step := range testkit.Effort(450) {
				s.SetClock(firstNoon.Add(time.Duration(step)*2*time.Hour + 10*time.Minute))
				s.FinishJobs()
				method, path, body := someChange(random, step, s.Now().Truncate(time.Hour))
				if reply := s.Do(method, site.Contest+path, body); reply.Status != http.StatusGone {
					s.Do(method, "/contests/twin"+path, body).Expect(reply.Status)
					accepted++
				}
				if step%10 == 9 {
					expectTwins(s)
				}
			}
			require.Greater(t, accepted, testkit.Effort(450)/2)
			require.Less(t, s.Count("events WHERE contest_id = 'c'"), s.Count("events WHERE contest_id = 'twin'")*2/3)
			require.Empty(t, s.Verify())
			for _, path := range []string{site.Scores, "/contests/twin/scores"} { // All the others may be hidden.
				s.Post(path, `{"user_id":"last","score":1,"at":"`+s.Now().Truncate(time.Hour).Format(time.RFC3339)+`"}`).Result()
			}
			s.Alter("DELETE FROM scores WHERE contest_id = 'c'")
			require.NotEmpty(t, s.Rebuild())
			expectTwins(s)
		})
	}
}

func someChange(random *rand.Rand, step int, now time.Time) (method, path, body string) {
	user := fmt.Sprint("u", random.IntN(4))
	putOrDelete := []string{http.MethodPut, http.MethodDelete}[random.IntN(2)]
	at := now.Add(-time.Duration(random.IntN(20)) * time.Hour).Format(time.RFC3339)
	score := fmt.Sprintf(`{"user_id":%q,"task":%q,"event_id":"e%d","at":%q,"metadata":{"n":%[3]d},`, user, "AB"[step%2:][:1], step, at)
	switch random.IntN(16) {
	case 0, 1:
		return putOrDelete, fmt.Sprint("/scores/e", step-random.IntN(12), "/void"), ""
	case 2:
		return putOrDelete, "/hidden/" + user, ""
	case 3:
		return http.MethodDelete, "/leaderboard/" + user, ""
	case 4, 5:
		return http.MethodPut, "/entrants/" + user, fmt.Sprintf(`{"divisions":["d%d"],"listed":%t,"unranked":%t}`,
			random.IntN(2), random.IntN(2) == 0, random.IntN(4) == 0)
	case 6:
		return http.MethodPost, "/scores", score + `"pending":true}`
	}
	return http.MethodPost, "/scores", score + fmt.Sprintf(`"score":%d}`, random.IntN(3))
}

func expectTwins(s *site.Site) {
	asOf := "as_of=" + s.Now().Add(-10*time.Hour).Format(time.RFC3339)
	for _, board := range []string{"", "division=d0", "task=A", "period=day", "period=last_day&division=d1", "period=last_week", asOf} {
		for _, route := range []string{"/export?format=jsonl&tasks=true&metadata=true&", "/tasks?"} {
			if want := s.Get("/contests/twin" + route + board); want.Status == http.StatusOK {
				require.Equal(s.T, want.Body, s.Get(site.Contest+route+board).Body, "%s%s at %s", route, board, s.Now())
			}
		}
	}
}
