package repository

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository/ranges"
	"github.com/leaderboard-dev/leaderboard/testenv"
)

// Another instance writes now and then, at times in the middle of a read.
func TestOptimisticReadsAgreeWithAModel(t *testing.T) {
	const users = 60
	dsn := testenv.SharedMySQL(t).NewDatabase(t)
	open := func() *DB {
		db, err := OpenMySQL(dsn)
		db = ready(t, db, err)
		db.Shape = ranges.Shape{Entries: 8, Fanout: 4}
		return db
	}
	db, other, random := open(), open(), rand.New(rand.NewPCG(1, 2))
	scores, writes := map[string]int64{}, int64(0)
	write := func(through *DB) {
		writes++
		draft := scoreDraft(random.IntN(users), 1000*random.Int64N(50)+writes) // No two are equal.
		scores[draft.UserID] = draft.Score.Units
		require.NoError(t, submit(t, through, []ranking.Draft{draft}))
	}

	guessed := 0
	for step := range 600 {
		switch n := random.IntN(40); {
		case n == 0:
			write(other)
		case n < 12:
			write(db)
		}
		interrupt := random.IntN(40) == 0
		var runs []ranking.Run
		var wasGuess bool
		require.NoError(t, db.ReadOptimistically(t.Context(), "c", func(s *Snapshot) error {
			_, wasGuess = s.sql.Statement.ConnPool.(*guess)
			st, err := s.Standing(ranking.Overall)
			if err != nil {
				return err
			}
			if interrupt && wasGuess {
				write(other)
			}
			runs, err = ranking.Earliest.Runs(st, []ranking.Lookup{
				{UserID: fmt.Sprint("u", random.IntN(users)), Limit: 1},
				{UserID: fmt.Sprint("u", random.IntN(users)), Above: 2, Limit: 3},
				{Offset: random.Int64N(users), Limit: 3},
			})
			return err
		}))
		if wasGuess {
			guessed++
		}
		for _, run := range runs {
			for _, e := range run.Entries {
				rank := int64(1)
				for _, score := range scores {
					if score > e.Score {
						rank++
					}
				}
				require.Equal(t, []int64{scores[e.UserID], rank}, []int64{e.Score, e.Rank}, "step %d, %s", step, e.UserID)
			}
		}
	}
	require.Greater(t, guessed, 400, "most reads take no transaction")
}
