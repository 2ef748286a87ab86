package contests_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

const disqualified = site.Contest + "/disqualified/"

func setDivisions(s *site.Site, user, list string) {
	s.T.Helper()
	s.Put(site.Contest+"/entrants/"+user, `{"divisions":`+list+`}`).Expect(http.StatusNoContent)
}

func revisionOf(s *site.Site, period string) int {
	return testkit.Decode[struct{ Revision int }](s.Get(site.Board + "?period=" + period).Expect(http.StatusOK)).Revision
}

func TestAMoveLeavesAloneThePeriodsThatHadEnded(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	s.SetClock(weekEnd.Add(time.Minute))
	s.Create(`{"periods":["weekly","monthly"]}`)
	s.ScoreAt("A", 2, inWeek)
	setDivisions(s, "A", `["silver"]`)
	s.ExpectPeriod(week+"&division=silver", "1 A 2") // The first divisions reach the past.

	setDivisions(s, "A", `["gold"]`)
	s.ScoreAt("A", 3, "2025-09-07T23:59:59Z") // It was on its way during the move.
	s.Score("A", 10)
	expect := func() {
		t.Helper()
		s.ExpectPeriod(week+"&division=silver", "1 A 5")
		s.ExpectPeriod(week+"&division=gold", "")
		require.Empty(t, s.Verify())
	}
	expect()
	s.ExpectPeriod("week&division=gold", "1 A 10")
	s.ExpectPeriod("month&division=gold", "1 A 15")
	s.ExpectPeriod("month&division=silver", "")

	setDivisions(s, "A", `[]`)
	s.Get(site.Contest + "/entrants/A").Problem(http.StatusNotFound)
	setDivisions(s, "A", `["gold"]`) // These are not the first, though the user had none.
	s.Put(site.Contest+"/hidden/A", "").Expect(http.StatusNoContent)
	s.Delete(site.Contest + "/hidden/A").Expect(http.StatusNoContent)
	s.Put(site.Contest+"/entrants/A", `{"listed":true}`).Expect(http.StatusNoContent)
	expect()
	s.Put(sealed+"?period="+week, "").Expect(http.StatusNoContent)
	expect()
}

func TestADisqualificationChangesNothingElse(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.SetClock(weekEnd.AddDate(0, 0, 7))
		s.Create(`{"periods":["weekly"]}`)
		for i, user := range []string{"B", "A", "cheat"} {
			s.ScoreAt(user, i+1, inWeek)
			setDivisions(s, user, `["silver"]`)
		}
		problem := s.Put(disqualified+"cheat?period="+week, "").Problem(http.StatusConflict)
		require.Equal(t, "not_sealed", problem.Code)
		require.Contains(t, problem.Detail, "hide")
		require.Zero(t, revisionOf(s, week))
		for _, period := range []string{week, "last_week"} {
			s.Put(sealed+"?period="+period, "").Expect(http.StatusNoContent)
		}
		s.Put(disqualified+"cheat", "").Problem(http.StatusConflict)
		s.ScoreAt("B", 50, inWeek)
		s.Put(site.Contest+"/hidden/A", "").Expect(http.StatusNoContent)
		require.Equal(t, 1, revisionOf(s, week))

		for range 2 {
			s.Put(disqualified+"cheat?period="+week, `{"reason":"a macro"}`).Expect(http.StatusNoContent)
			require.Equal(t, 2, revisionOf(s, week))
		}
		expectWeek(s, "1 A 2, 2 B 1", true)
		s.ExpectPeriod(week+"&division=silver", "1 A 2, 2 B 1")
		s.ExpectBoard("1 B 51, 2 cheat 3")
		require.Regexp(t, `^{"events":\[{"seq":\d+,"kind":"disqualify","user_id":"cheat",[^{]*"period":"2025-W36","reason":"a macro"}]}`,
			s.Get(site.Contest+"/events?kind=disqualify&user_id=cheat").Body)
		require.Contains(t, s.Get(site.Contest+"/entrants/cheat").Body, `"disqualified":["2025-W36"]`)
		require.Empty(t, s.Verify())

		for range 2 {
			s.Delete(disqualified + "cheat?period=" + week).Expect(http.StatusNoContent)
			require.Equal(t, 3, revisionOf(s, week))
		}
		expectWeek(s, "1 cheat 3, 2 A 2, 3 B 1", true)
		s.Delete("/users/A?erase=true").Expect(http.StatusNoContent)
		require.Equal(t, 4, revisionOf(s, week))
		require.Equal(t, 1, revisionOf(s, "last_week"), "nothing has changed that week")

		s.Put(disqualified+"cheat?period="+week, "").Expect(http.StatusNoContent)
		s.Delete(sealed + "?period=" + week).Expect(http.StatusNoContent)
		s.Put(sealed+"?period="+week, "").Expect(http.StatusNoContent)
		expectWeek(s, "1 B 51", true)
		require.Greater(t, revisionOf(s, week), 5)
		require.Empty(t, s.Verify())
	})
}

func TestADisqualificationFromASealedContestReachesEveryBoard(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	s.Create(`{"periods":["weekly"]}`)
	s.ScoreAt("cheat", 9, inWeek)
	s.ScoreAt("A", 1, inWeek)
	s.Put(site.Contest+"/entrants/cheat", `{"listed":true}`).Expect(http.StatusNoContent)
	s.Put("/contests/sum", `{"sources":[{"contest_id":"c","weight":1}]}`).Expect(http.StatusCreated)
	s.Put(sealed+"?period="+week, "").Expect(http.StatusNoContent)
	s.Put(sealed, "").Expect(http.StatusNoContent)
	s.Put(disqualified+"cheat", "").Expect(http.StatusNoContent)
	s.ExpectBoard("1 A 1")
	expectWeek(s, "1 A 1", true)
	require.Equal(t, 2, revisionOf(s, "all"))
	s.FinishJobs()
	require.Equal(t, "1 A 1", s.Read("/contests/sum/leaderboard").Entries.String())

	s.Delete(sealed).Expect(http.StatusNoContent)
	require.Zero(t, s.Post(site.Scores+"?rank=true", site.ScoreJSON("cheat", 1)).Result().Entry.Rank)
	s.ExpectBoard("1 A 1")
	require.Empty(t, s.Verify())
	s.Delete(disqualified + "cheat").Expect(http.StatusNoContent)
	s.ExpectBoard("1 cheat 10, 2 A 1")
	expectWeek(s, "1 cheat 9, 2 A 1", true)
}

func TestADisqualificationLeavesTheValuesOfTasks(t *testing.T) {
	site.Needs(t, site.TaskList)
	t.Parallel()
	s := site.SQLite(t)
	s.Create(`{"tasks":[{"id":"T","values":[500,400,300]}]}`)
	for i, user := range []string{"cheat", "A"} {
		s.Post(site.Scores, fmt.Sprintf(`{"user_id":%q,"task":"T","score":1,"at":"2025-09-02T10:0%d:00Z"}`, user, i)).Result()
	}
	s.Put(sealed, "").Expect(http.StatusNoContent)
	s.Put(disqualified+"cheat", "").Expect(http.StatusNoContent)
	for _, query := range []string{"", "?as_of=2025-09-03T00:00:00Z"} {
		require.Equal(t, "1 A 400", s.Get(site.Board+query).Board().Entries.String())
		require.JSONEq(t, `{"tasks":[{"id":"T","solved":1,"attempts":1,"first":"A","value":400}]}`, s.Get(site.Contest+"/tasks"+query).Body)
	}
	require.Empty(t, s.Verify())
	s.Delete(disqualified + "cheat").Expect(http.StatusNoContent)
	s.ExpectBoard("1 cheat 400, 2 A 400")
}

func TestTheLogKeepsAReasonUntilAnErasure(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	s.Create(`{}`)
	s.Post(site.Scores, `{"user_id":"A","score":1,"event_id":"e"}`).Result()
	s.Score("A", 1)
	s.Put(site.Scores+"/e/void", `{"reason":"why 1"}`).Expect(http.StatusNoContent)
	s.Put(site.Contest+"/hidden/A", `{"reason":"why 2"}`).Expect(http.StatusNoContent)
	s.Do(http.MethodDelete, site.Board+"/A", `{"reason":"why 3"}`).Expect(http.StatusNoContent)
	s.ExpectRefusals([]site.Refusal{
		{"PUT", site.Contest + "/hidden/B", fmt.Sprintf(`{"reason":"%0201d"}`, 0), 400, "reason"},
		{"PUT", site.Contest + "/hidden/B", `{"reasons":"x"}`, 400, "reasons"},
		{"DELETE", site.Contest + "/hidden/A", `{"reason":"x"}`, 400, "no body"},
	})
	require.Regexp(t, `"void".*"why 1".*"hide".*"why 2".*"remove".*"why 3"`, s.Get(site.Contest+"/events?user_id=A").Body)
	s.Delete("/users/A?erase=true").Expect(http.StatusNoContent)
	require.Zero(t, s.Count("events WHERE reason <> ''"))
}

func TestAFinalBoardIsTheSameInEveryView(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	s.SetClock(weekEnd.Add(-time.Minute))
	s.Create(`{"freeze_at":"2025-09-08T00:01:00Z","seal_after":0,"ends_at":"2025-09-08T01:00:00Z"}`)
	s.ScoreAt("A", 1, "2025-09-08T00:02:00Z")
	s.Patch(site.Contest, `{"ends_at":"2025-09-08T00:00:00Z"}`).Expect(http.StatusOK)
	s.SetClock(weekEnd.Add(time.Hour))
	s.FinishJobs()
	for _, reply := range []testkit.Reply{s.Public().Get(site.Board + "?state=true"), s.Get(site.Board + "?state=true&view=live")} {
		require.True(t, reply.Board().Final)
		require.Equal(t, "1 A 1", reply.Board().Entries.String())
		require.Contains(t, reply.Body, `"frozen":false`)
	}
}

func TestAThawSealsWithEventsOnlyThePeriodsThatHaveEntries(t *testing.T) {
	for _, freezeAt := range []string{"2025-08-25T00:00:00Z", "1970-01-01T00:00:00Z", "0001-01-01T00:00:00Z"} {
		t.Run(freezeAt, func(t *testing.T) {
			s := site.SQLite(t)
			s.SetClock(weekEnd.Add(time.Hour))
			s.Create(`{"periods":["daily"],"seal_after":60,"freeze_at":"` + freezeAt + `"}`)
			s.ScoreAt("A", 2, inWeek)
			s.Patch(site.Contest, `{"freeze_at":null}`).Expect(http.StatusOK)
			sealEvents := func() int {
				return len(testkit.Decode[site.Feed](s.Get(fmt.Sprint(site.Contest, "/events?kind=seal&partition=", s.FirstSeq("A")/1e12))).Events)
			}
			require.Equal(t, 1, sealEvents())
			s.ScoreAt("A", 1, "2025-09-03T10:00:00Z")
			s.ExpectPeriod("2025-09-02", "1 A 2")
			s.ExpectPeriod("2025-09-03", "")
			require.True(t, s.Read(site.Board+"?period=2025-09-03").Final)
			require.False(t, s.Read(site.Board+"?period=day").Final)
			require.Empty(t, s.Verify())

			s.SetClock(weekEnd.Add(25 * time.Hour))
			s.FinishJobs()
			require.Equal(t, 2, sealEvents(), "a day that is sealed on time gets its event, though it is empty")
		})
	}
}

func TestARevisionRisesWhileItsBoardIsBuiltAgain(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	s.Create(`{"periods":["weekly"]}`)
	s.Put(site.Contest+"/entrants/cheat", `{"listed":true}`).Expect(http.StatusNoContent)
	s.ScoreAt("cheat", 9, inWeek)
	s.Put(sealed+"?period="+week, "").Expect(http.StatusNoContent)
	s.CommitSettings("c", ranking.Patch{"starts_at": []byte(`"2025-01-01T00:00:00Z"`)})
	s.Put(disqualified+"cheat?period="+week, "").Expect(http.StatusNoContent)
	s.FinishJobs()
	require.Equal(t, 2, revisionOf(s, week))
}

func TestAnOverdueSealKeepsTheWeekOfAPendingScore(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	s.Create(`{"periods":["weekly"]}`)
	s.Post(site.Scores, `{"user_id":"A","task":"x","pending":true,"at":"`+inWeek+`"}`).Result()
	s.Patch(site.Contest, `{"seal_after":0}`).Expect(http.StatusOK)
	s.FinishJobs()
	require.Empty(t, s.Verify())
}
