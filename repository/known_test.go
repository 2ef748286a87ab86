package repository

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository/ranges"
)

// An interrupted standing lets something happen between a read's first query and its next.
type interrupted struct {
	*Standing
	afterFind func()
}

func (st interrupted) Find(userIDs []string) ([]ranking.Entry, error) {
	defer st.afterFind()
	return st.Standing.Find(userIDs)
}

// Another instance writes now and then, at times in the middle of a read.
func TestOptimisticReadsAgreeWithAModel(t *testing.T) {
	const users = 60
	dsn := testkit.SharedMySQL(t).BorrowDatabase(t)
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

	guarded := 0
	for step := range 600 {
		switch n := random.IntN(40); {
		case n == 0:
			write(other)
		case n < 4:
			_, err := db.Write(t.Context(), "c", func(tx *Tx) error {
				moved := ranking.Entry{Key: ranking.Key{Score: 1000 * random.Int64N(50)}}
				return errors.Join(tx.updateCounts([]ranking.BoardChange{{Board: ranking.Overall, Added: []ranking.Entry{moved}}}), ErrUnchanged)
			})
			require.NoError(t, err, "a change that is rolled back")
		case n < 14:
			write(db)
		}
		interrupt := random.IntN(12) == 0
		var runs []ranking.Run
		var wasGuarded bool
		var model map[string]int64 // as the last call began; a guarded read may need no query after the interruption
		require.NoError(t, db.ReadOptimistically(t.Context(), "c", func(s *Snapshot) error {
			model = maps.Clone(scores)
			_, wasGuarded = s.sql.Statement.ConnPool.(*guard)
			st, err := s.Standing(ranking.Overall)
			if err != nil {
				return err
			}
			var standing ranking.Standing = st
			if interrupt && wasGuarded {
				standing = interrupted{st, func() { write(other) }}
			}
			runs, err = ranking.Earliest.Runs(standing, []ranking.Lookup{
				{UserID: fmt.Sprint("u", random.IntN(users)), Limit: 1},
				{UserID: fmt.Sprint("u", random.IntN(users)), Above: 2, Limit: 3},
				{Offset: random.Int64N(users), Limit: 3},
			})
			return err
		}))
		if wasGuarded {
			guarded++
		}
		for _, run := range runs {
			for _, e := range run.Entries {
				rank := int64(1)
				for _, score := range model {
					if score > e.Score {
						rank++
					}
				}
				require.Equal(t, []int64{model[e.UserID], rank}, []int64{e.Score, e.Rank}, "step %d, %s", step, e.UserID)
			}
		}
	}
	require.Greater(t, guarded, 400, "most reads take no transaction")
}
