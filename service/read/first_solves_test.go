package read_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

// submitRun posts a run on the task A, some minutes after ten on Monday of the week 2025-W36.
func submitRun(s *site.Site, user string, minute int, verdict string) {
	const run = `{"user_id":%q,"task":"A","event_id":"%[1]s%d","at":"2025-09-01T10:%02[2]d:00Z",%s}`
	s.Post(site.Scores, fmt.Sprintf(run, user, minute, verdict)).Result()
}

// expectFirst checks who has the first solve of A, in the totals and in the cells of every instance.
func expectFirst(s *site.Site, want string, queries ...string) {
	s.T.Helper()
	for _, query := range queries {
		for _, in := range s.Instances {
			totals := testkit.Decode[struct{ Tasks []testkit.Task }](in.Get(site.Contest + "/tasks?" + query))
			require.Equal(s.T, want, totals.Tasks[0].First, query)
			marked := ""
			for _, e := range in.Get(site.Board + "?tasks=true&" + query).Board().Entries {
				if e.Tasks["A"].First {
					marked += e.UserID
				}
			}
			require.Equal(s.T, want, marked, query)
		}
	}
}

func TestNobodyHasTheFirstSolveWhileAnEarlierRunIsPending(t *testing.T) {
	site.Needs(t, site.TaskList)
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{"tasks":[{"id":"A"}],"periods":["weekly"],"task_boards":true,
			"freeze_at":"2025-09-01T10:30:00Z","show_pending":true}`)
		s.Put(site.Contest+"/entrants/foxes", `{"divisions":["all","south"]}`).Expect(http.StatusNoContent)
		s.Put(site.Contest+"/entrants/owls", `{"divisions":["all"]}`).Expect(http.StatusNoContent)
		s.Put(site.Contest+"/entrants/bears", `{"divisions":["all"]}`).Expect(http.StatusNoContent)
		boards := []string{"", "view=live", "division=all", "period=2025-W36", "task=A", "as_of=2025-09-01T10:20:00Z"}

		submitRun(s, "foxes", 6, `"score":1`)
		submitRun(s, "bears", 6, `"pending":true`)
		submitRun(s, "bears", 7, `"pending":true`)
		submitRun(s, "owls", 40, `"score":1`)
		expectFirst(s, "foxes", boards...)

		submitRun(s, "owls", 5, `"pending":true`)
		expectFirst(s, "", boards...)
		expectFirst(s, "foxes", "division=south")

		for _, path := range []string{site.Contest + "/hidden/owls", site.Scores + "/owls5/void"} {
			s.Put(path, "").Expect(http.StatusNoContent)
			expectFirst(s, "foxes", boards...)
			s.Delete(path).Expect(http.StatusNoContent)
			expectFirst(s, "", boards...)
		}

		s.Post(site.Scores, `{"user_id":"owls","task":"A","score":1,"replaces":"owls5"}`).Result()
		expectFirst(s, "owls", boards...)

		submitRun(s, "bears", 1, `"pending":true`)
		expectFirst(s, "", boards...)
		s.Delete(site.Board + "/bears").Expect(http.StatusNoContent)
		expectFirst(s, "owls", boards...)
		require.Empty(t, s.Verify())
	})
}

func TestAVerdictAfterASealChangesNoFirstSolveOfTheSealedPeriod(t *testing.T) {
	site.Needs(t, site.TaskList)
	t.Parallel()
	s := site.SQLite(t)
	s.Create(`{"tasks":[{"id":"A"}],"periods":["weekly"]}`)
	submitRun(s, "owls", 5, `"pending":true`)
	submitRun(s, "foxes", 6, `"score":1`)
	s.Put(site.Contest+"/sealed?period=2025-W36", "").Expect(http.StatusNoContent)
	expectFirst(s, "", "", "period=2025-W36")
	s.Post(site.Scores, `{"user_id":"owls","task":"A","score":0,"replaces":"owls5"}`).Result()
	expectFirst(s, "foxes", "")
	expectFirst(s, "", "period=2025-W36")
}

func TestFirstSolvesAreReadWithoutAScanOfTheCellsEachTime(t *testing.T) {
	site.Needs(t, site.TaskList)
	site.SkipOnVitess(t)
	s := site.New(t, site.NewDatabase(t), site.Redis{}, 1)
	s.Create(`{"tasks":[{"id":"A"}]}`)
	solves := make([]string, 500)
	for i := range solves {
		solves[i] = fmt.Sprintf(`{"user_id":"u%d","task":"A","score":1}`, i)
	}
	s.Post(site.Scores+"/batch", site.BatchJSON(solves)).Expect(http.StatusOK)
	submitRun(s, "owls", 5, `"pending":true`)
	expectFirst(s, "", "")
	s.Post(site.Scores, `{"user_id":"owls","task":"A","score":0,"replaces":"owls5"}`).Result()
	var totals struct{ Tasks []testkit.Task }
	cost := s.CostOf(func() { totals = testkit.Decode[struct{ Tasks []testkit.Task }](s.Get(site.Contest + "/tasks")) })
	require.Equal(t, "u0", totals.Tasks[0].First)
	require.Less(t, cost.Rows, 50)
}
