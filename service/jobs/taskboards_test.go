package jobs_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestTaskBoardsAreBuiltAndDroppedWithTheirSetting(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		const tasks = 120 // more than one step of a prune takes
		s.Create(`{}`)
		var items []string
		for n := range tasks {
			items = append(items, fmt.Sprintf(`{"user_id":"u%d","score":%d,"task":"L|%d"}`, n%7, n, n))
		}
		s.Post(site.Scores+"/batch", site.BatchJSON(items)).Results()
		require.Contains(t, s.Get(site.Board+"?task=L").Problem(http.StatusBadRequest).Detail, "task_boards")

		s.Patch(site.Contest, `{"task_boards":true}`).Expect(http.StatusOK)
		s.FinishJobs()
		require.Equal(t, "1 u1 8", s.Read(site.Board+"?task=L%7C8").Entries.String())
		require.Contains(t, s.Get(site.Contest+"/export?task=L%7C8").Body, "\n1,u1,,8,")
		require.Contains(t, s.Get(site.Board+"?task=L&division=x").Problem(http.StatusBadRequest).Detail, "division")
		require.JSONEq(t, `{"divisions":[]}`, s.Get(site.Contest+"/divisions").Body)
		require.Equal(t, tasks, s.Count("board_scores"))
		require.Empty(t, s.Verify())

		s.Patch(site.Contest, `{"task_boards":false}`).Expect(http.StatusOK)
		s.FinishJobs()
		require.Zero(t, s.Count("board_scores"))
		require.Empty(t, s.Verify())
	})
}
