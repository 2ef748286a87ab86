package repository

import (
	"crypto/rand"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository/ranges"
)

// explain returns the plan of the last query that fn makes.
func explain(t *testing.T, db *DB, fn func(*Standing) error) string {
	var query, plan string
	spy := func(q *gorm.DB) { query = q.Explain(q.Statement.SQL.String(), q.Statement.Vars...) }
	require.NoError(t, db.reads.Callback().Row().After("gorm:row").Register(rand.Text(), spy))
	onBoard(t, db, func(st *Standing) {
		require.NoError(t, fn(st))
		plan = planOf(t, st, query)
	})
	return plan
}

func planOf(t *testing.T, st *Standing, query string) string {
	var rows []struct{ Key, Extra string }
	require.NoError(t, st.sql.Raw("EXPLAIN "+query).Scan(&rows).Error)
	return fmt.Sprint(rows)
}

func TestTheTop50NeedsNoFilesort(t *testing.T) {
	db := newOwnMySQL(t)
	load(t, db, 5000, func(n int) int64 { return int64(n % 97) })

	plan := explain(t, db, func(st *Standing) error { _, err := ranking.PrefixOf(st, 50); return err })
	require.Contains(t, plan, "scores_by_rank")
	require.Contains(t, plan, "Using index")
	require.NotContains(t, plan, "filesort")
	require.Contains(t, explain(t, db, func(st *Standing) error { _, err := ranking.PrefixOf(st.WithoutIndex(), 50); return err }), "filesort")
	onBoard(t, db, func(st *Standing) {
		plan := planOf(t, st, "SELECT user_id, score FROM scores WHERE contest_id = 'c' ORDER BY score DESC LIMIT 50")
		require.Contains(t, plan, "scores_by_rank")
		require.NotContains(t, plan, "filesort")
	})
}

// SQLite has no counter to read, but its plan shows where it seeks.
func TestSQLiteSeeksToBothEndsOfASpan(t *testing.T) {
	onBoard(t, newSQLite(t), func(st *Standing) {
		var plan []struct{ Detail string }
		query := "EXPLAIN QUERY PLAN SELECT user_id FROM ? AND ? ORDER BY " + bestFirst
		require.NoError(t, st.sql.Raw(query, st.byRank(), st.db.within(ranges.Everything)).Scan(&plan).Error)
		require.Equal(t,
			"[{SEARCH scores USING COVERING INDEX scores_by_rank (contest_id=? AND (score,tiebreak)>(?,?) AND (score,tiebreak)<(?,?))}]",
			fmt.Sprint(plan))
	})
}
