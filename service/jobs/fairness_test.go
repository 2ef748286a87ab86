package jobs_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

func exec(s *site.Site, statement string) {
	s.T.Helper()
	_, err := s.SQL().Exec(statement)
	require.NoError(s.T, err)
}

// addStuckSeals stores seal jobs that never end, because their contests do not exist.
func addStuckSeals(s *site.Site, count int, due ranking.Instant) {
	rows := make([]string, count)
	for i := range rows {
		rows[i] = fmt.Sprintf("('absent%d', 'seal', %d, '')", i, due)
	}
	exec(s, "INSERT INTO jobs (contest_id, kind, due_at, progress) VALUES "+strings.Join(rows, ", "))
}

// inServeAndLambda gives a test each way of doing jobs. Its work returns once so many jobs are left.
func inServeAndLambda(t *testing.T, test func(t *testing.T, s *site.Site, work func(left int))) {
	t.Run("serve", func(t *testing.T) {
		t.Parallel()
		s := site.SQLite(t)
		test(t, s, func(left int) {
			var background sync.WaitGroup
			defer background.Wait()
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			background.Go(func() { s.Instance(0).Service.Jobs.Run(ctx) })
			site.Await(t, "the jobs", func() bool { return s.Count("jobs") == left })
		})
	})
	t.Run("lambda", func(t *testing.T) {
		t.Parallel()
		s := site.SQLite(t)
		test(t, s, func(left int) {
			require.NoError(t, s.Instance(0).Service.Jobs.CatchUp(t.Context()))
			require.Equal(t, left, s.Count("jobs"))
		})
	})
}

func TestASweepDoesNotWaitForTheSealsOfOtherContests(t *testing.T) {
	inServeAndLambda(t, func(t *testing.T, s *site.Site, work func(left int)) {
		const seals = 100
		s.Partitions = 1
		s.CreateMany("sealing", seals, `{}`)
		exec(s, "INSERT INTO jobs SELECT contest_id, 'seal', 1, '' FROM contests")
		s.Seed("c", 1100) // Its sweep takes two steps.
		s.CommitSettings("c", ranking.Patch{"freeze_at": []byte(`"2100-01-01T00:00:00Z"`)})
		exec(s, "CREATE TABLE seals_left (seals INTEGER)")
		exec(s, `CREATE TRIGGER swept AFTER DELETE ON jobs WHEN OLD.kind = 'sweep'
			BEGIN INSERT INTO seals_left SELECT COUNT(*) FROM jobs WHERE kind = 'seal'; END`)

		work(0)

		var left int
		require.NoError(t, s.SQL().QueryRow("SELECT seals FROM seals_left").Scan(&left))
		require.Greater(t, left, seals/2, "the seals that were still due when the sweep ended")
		require.Equal(t, 1100, s.Get(site.Board).Board().Total)
	})
}

func TestJobsThatNeverEndHoldUpNoOtherOfTheirKind(t *testing.T) {
	inServeAndLambda(t, func(_ *testing.T, s *site.Site, work func(left int)) {
		const stuck = 1100 // more than one poll lists
		addStuckSeals(s, stuck, 1)
		s.Put("/contests/last", `{}`).Expect(http.StatusCreated)
		exec(s, "INSERT INTO jobs VALUES ('last', 'seal', 1, '')")
		work(stuck)
	})
}

func TestCatchingUpEndsAndReportsAJobThatFails(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	s.Partitions = 1
	s.CreateMany("sealing", 3, `{}`)
	exec(s, "INSERT INTO jobs SELECT contest_id, 'seal', 1, '' FROM contests")
	exec(s, `CREATE TRIGGER refuse BEFORE DELETE ON jobs WHEN OLD.contest_id = 'sealing0'
		BEGIN SELECT RAISE(ABORT, 'no room'); END`)
	require.ErrorContains(t, s.Instance(0).Service.Jobs.CatchUp(t.Context()), "no room")
	require.Equal(t, 1, s.Count("jobs"))
}

func TestAnIdleInstanceDoesNotExamineTheJobsToCome(t *testing.T) {
	site.SkipOnVitess(t)
	s := site.New(t, site.NewDatabase(t), site.Redis{}, 1)
	addStuckSeals(s, 2000, ranking.InstantOf(s.Now().AddDate(0, 0, 1)))
	cost := s.CostOf(s.StepJobs)
	require.Equal(t, 1, cost.Statements)
	require.Less(t, cost.Rows, 10)
}
