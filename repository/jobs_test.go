package repository

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

func TestCursorsGoRoundTheDueJobsOfEachKind(t *testing.T) {
	eachDB(t, func(t *testing.T, db *DB) {
		require.NoError(t, db.writes.Exec(`INSERT INTO jobs VALUES ('d', 'seal', 1, ''), ('a', 'seal', 2, ''),
			('b', 'seal', 2, ''), ('c', 'seal', 9, ''), ('z', 'sweep', 3, ''), ('y', 'unknown', 0, '')`).Error)
		cursors := []*JobCursor{{Kind: JobSeal, PageSize: 2}, {Kind: JobSweep, PageSize: 2}}
		poll := func(now ranking.Instant) (contests string) {
			due, err := db.DueJobs(t.Context(), now, cursors)
			require.NoError(t, err)
			for _, job := range due {
				contests += job.ContestID
			}
			return contests
		}
		require.Equal(t, "daz", poll(5))
		require.Equal(t, "bz", poll(9), "a job that falls due during a round waits for the next")
		require.Equal(t, "daz", poll(9))
		require.Equal(t, "bcz", poll(9))
	})
}

func TestSQLiteSeeksToTheDueJobs(t *testing.T) {
	db := newSQLite(t)
	planOf := func(c JobCursor) string {
		var plan []struct{ Detail string }
		require.NoError(t, db.reads.Raw("EXPLAIN QUERY PLAN ?", c.nextPage(db.dialect)).Scan(&plan).Error)
		require.NotContains(t, fmt.Sprint(plan), "TEMP B-TREE")
		return fmt.Sprint(plan)
	}
	require.Contains(t, planOf(JobCursor{Kind: JobSeal, PageSize: 2}), "jobs_due (kind=? AND due_at<?)")
	require.Contains(t, planOf(JobCursor{Kind: JobSeal, PageSize: 2, last: &Job{}}),
		"jobs_due (kind=? AND due_at>? AND due_at<?)")
}
