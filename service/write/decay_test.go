package write_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

const (
	ctfTeams, ctfTasks = 20, 15
	// ctfBoards are the overall one and a division's, each live and frozen.
	ctfBoards = 4
)

// solvedCTF has all teams solve the same tasks before a freeze, and leaves one more, "last",
// unsolved. With n solvers a task is worth 101 - n.
func solvedCTF(s *site.Site, settings string) {
	site.Needs(s.T, site.TaskList)
	const decay = `"decay":{"function":"linear","initial":100,"minimum":1,"decay":1}`
	tasks := []string{`{"id":"last",` + decay + `}`}
	for task := range ctfTasks {
		tasks = append(tasks, fmt.Sprintf(`{"id":"t%d",%s}`, task, decay))
	}
	s.Create(`{"freeze_at":"2100-01-01T00:00:00Z","tasks":[` + strings.Join(tasks, ",") + `]` + settings + `}`)
	var solves []string
	for team := range ctfTeams {
		s.Put(fmt.Sprint(site.Contest, "/entrants/u", team), `{"divisions":["open"]}`).Expect(http.StatusNoContent)
		for task := range ctfTasks {
			solves = append(solves,
				fmt.Sprintf(`{"user_id":"u%d","task":"t%d","score":1,"event_id":"u%[1]d-t%[2]d"}`, team, task))
		}
	}
	s.Post(site.Scores+"/batch", site.BatchJSON(solves)).Expect(http.StatusOK)
}

func number(n int) json.Number { return json.Number(fmt.Sprint(n)) }

func solveLastTask(s *site.Site) {
	var solves []string
	for team := range ctfTeams {
		solves = append(solves, fmt.Sprintf(`{"user_id":"u%d","task":"last","score":1}`, team))
	}
	s.Post(site.Scores+"/batch", site.BatchJSON(solves)).Expect(http.StatusOK)
}

func TestAChangeOfValuesRewritesNoCellOfTheOtherSolvers(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	solvedCTF(s, `,"task_boards":true`)
	for _, statement := range []string{
		"CREATE TABLE rewritten (user_id TEXT)",
		"CREATE TRIGGER rewrite AFTER UPDATE ON cells BEGIN INSERT INTO rewritten VALUES (NEW.user_id); END",
	} {
		_, err := s.SQL().Exec(statement)
		require.NoError(t, err)
	}
	for _, step := range []struct {
		method, path string
		t0, total    int // of the team u9 afterwards
	}{
		{"PUT", site.Contest + "/hidden/u0", 82, 82 * ctfTasks},
		{"DELETE", site.Contest + "/hidden/u0", 81, 81 * ctfTasks},
		{"DELETE", site.Board + "/u1", 82, 82 * ctfTasks},
		{"DELETE", "/users/u2?erase=true", 83, 83 * ctfTasks},
		{"PUT", site.Scores + "/u3-t0/void", 84, 83*ctfTasks + 1},
	} {
		s.Do(step.method, step.path, "").Expect(http.StatusNoContent)
		for _, board := range []string{"", "&view=live", "&division=open", "&division=open&view=live"} {
			entry := s.Get(site.Board + "/u9?tasks=true" + board).Board().Entry
			require.Equal(t, number(step.total), entry.Score, "%s, %s", step.path, board)
			require.Equal(t, number(step.t0), entry.Tasks["t0"].Score, "%s, %s", step.path, board)
		}
		require.Equal(t, number(step.t0), s.Get(site.Board+"/u9?task=t0").Board().Entry.Score, step.path)
		require.Zero(t, s.Count("rewritten"), step.path)
	}
	solveLastTask(s)
	require.Equal(t, number(83*ctfTasks+1+81), s.Get(site.Board+"/u9").Board().Entry.Score)
	require.Zero(t, s.Count("rewritten"))
	require.Empty(t, s.Verify())
}

func TestAChangeOfValuesReadsNoCellOfTheOtherSolvers(t *testing.T) {
	site.SkipOnVitess(t)
	s := site.New(t, site.NewDatabase(t), site.Redis{}, 1)
	solvedCTF(s, "")
	const cells = ctfTeams * ctfTasks * ctfBoards
	require.Less(t, s.CostOf(func() { solveLastTask(s) }).Rows, cells/2, "a solve by each team")
	// The lists of solvers have a row for every other cell.
	hide := func() { s.Put(site.Contest+"/hidden/u0", "").Expect(http.StatusNoContent) }
	require.Less(t, s.CostOf(hide).Rows, cells*5/4, "a hide")
	require.Empty(t, s.Verify())
}

func TestADisqualifiedSolverStillCountsForTheValuesOfTasks(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	solvedCTF(s, "")
	s.Patch(site.Contest, `{"freeze_at":null}`).Expect(http.StatusOK)
	s.Put(site.Contest+"/sealed", "").Expect(http.StatusNoContent)
	submit := func(kind ranking.EventKind, userID string) {
		request := ranking.Request{Drafts: []ranking.Draft{{Kind: kind, UserID: userID}}}
		_, err := s.Instance(0).Service.Writer.Submit(t.Context(), "c", request)
		require.NoError(t, err)
	}
	expectValue := func(value int) {
		t.Helper()
		for _, query := range []string{"", "?as_of=2099-01-01T00:00:00Z"} {
			require.Equal(t, number(value*ctfTasks), s.Get(site.Board+"/u9"+query).Board().Entry.Score, query)
		}
		require.Empty(t, s.Verify())
	}
	submit(ranking.KindDisqualify, "u0")
	submit(ranking.KindDisqualify, "u1")
	expectValue(81)
	s.Delete("/users/u0?erase=true").Expect(http.StatusNoContent)
	expectValue(82)
	submit(ranking.KindRequalify, "u1")
	expectValue(82)
}
