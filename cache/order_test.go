package cache_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/keys"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

func TestRedisOrdersAnyKeysAsGoDoes(t *testing.T) {
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 7))
		board := keys.Board(random, 100, seed > 0)
		for _, size := range []ranking.CacheSize{8, 40, ranking.CacheAll} {
			// Half of the entries are filled in, and writes bring the others.
			f := newCachedContest(t, size, 0)
			arrival := random.Perm(len(board))
			f.admit(board, arrival[:50])
			if f.fill(); size != 8 {
				f.finish(f.claim())
			}
			for some := range slices.Chunk(arrival[50:], 5) {
				f.apply(f.admit(board, some))
				f.requireHit()
			}
			if size == 40 {
				require.EqualValues(t, size, f.requireExactRuns())
			}
			if size == ranking.CacheAll {
				keys.Check(t, board, f.runs)
			}
		}
	}
}

// admit commits some entries of a board, by their positions on it.
func (f *cachedContest) admit(board []ranking.Entry, positions []int) ranking.Commit {
	from, change := f.contest.Version, ranking.BoardChange{}
	for _, i := range positions {
		change.Added = append(change.Added, board[i])
		f.log = append(f.log, board[i].UserID)
	}
	f.entries = slices.DeleteFunc(slices.Clone(board), func(e ranking.Entry) bool {
		return !slices.Contains(f.log, e.UserID)
	})
	change.Total = int64(len(f.entries))
	f.contest.Version, f.contest.Seq = from.Next(), int64(len(f.log))
	return ranking.Commit{From: from, Partition: f.contest, Boards: []ranking.BoardChange{change}}
}

func (f *cachedContest) runs(ties ranking.Ties, lookups []ranking.Lookup) (runs []ranking.Run, err error) {
	got, err := f.cache.Runs(f.t.Context(), "c", ranking.Overall, ties, lookups)
	for _, run := range got.Runs {
		require.NotNil(f.t, run)
		runs = append(runs, *run)
	}
	return runs, err
}
