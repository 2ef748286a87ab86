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

	guessed := 0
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
		var wasGuess bool
		var model map[string]int64 // as the last call began; a guess may need no query after the interruption
		require.NoError(t, db.ReadOptimistically(t.Context(), "c", func(s *Snapshot) error {
			model = maps.Clone(scores)
			_, wasGuess = s.sql.Statement.ConnPool.(*guess)
			st, err := s.Standing(ranking.Overall)
			if err != nil {
				return err
			}
			var standing ranking.Standing = st
			if interrupt && wasGuess {
				standing = interrupted{st, func() { write(other) }}
			}
			runs, err = ranking.Earliest.Runs(standing, []ranking.Lookup{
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
				for _, score := range model {
					if score > e.Score {
						rank++
					}
				}
				require.Equal(t, []int64{model[e.UserID], rank}, []int64{e.Score, e.Rank}, "step %d, %s", step, e.UserID)
			}
		}
	}
	require.Greater(t, guessed, 400, "most reads take no transaction")
}

// The first release changes no stamp when an entry moves inside its range.
func TestKeysAreForgottenAfterACommitThatLeavesTheStampsAlone(t *testing.T) {
	db := newMySQL(t)
	db.Shape = ranges.Shape{Entries: 8, Fanout: 4}
	for user := 1; user <= 20; user++ {
		require.NoError(t, submit(t, db, []ranking.Draft{scoreDraft(user, int64(100-user))}))
	}
	rankOfU1 := func() (rank int64) {
		require.NoError(t, db.ReadOptimistically(t.Context(), "c", func(s *Snapshot) error {
			st, err := s.Standing(ranking.Overall)
			if err != nil {
				return err
			}
			run, err := ranking.Earliest.Select(st, ranking.Around{UserID: "u1"})
			if err == nil {
				rank = run.Entries[0].Rank
			}
			return err
		}))
		return rank
	}
	for range 3 { // The second read keeps the keys.
		require.EqualValues(t, 1, rankOfU1())
	}
	require.NoError(t, db.writes.Exec("UPDATE scores SET score = 100 WHERE user_id = 'u2'; UPDATE contests SET version = version + 1").Error)
	require.EqualValues(t, 2, rankOfU1())
}
