package repository

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository/memory"
	"github.com/leaderboard-dev/leaderboard/repository/ranges"
)

var tiny = ranges.Shape{Entries: 4, Fanout: 4}

// twin is a second instance: the same database, and a memory of its own.
func twin(db *DB) *DB {
	other := *db
	other.rangeMemory, other.known, other.cares, other.locks = ranges.NewMemory(), newKnownStates(), newCares(), newLocks()
	other.Memory = memory.New(0)
	return &other
}

// checkAgainstSortedSlice asks for every position and every rank, and checks
// that the ranges are neither too large nor too many.
func checkAgainstSortedSlice(t *testing.T, db *DB) (entries int) {
	onBoard(t, db, func(st *Standing) {
		var rows []struct {
			UserID   string
			Score    int64
			Tiebreak []byte
		}
		require.NoError(t, st.sql.Table("scores").Find(&rows).Error)
		sorted := make([]ranking.Entry, len(rows))
		for i, row := range rows {
			sorted[i] = ranking.Entry{UserID: row.UserID, Key: ranking.KeyOf(row.Score, row.Tiebreak)}
		}
		slices.SortFunc(sorted, func(a, b ranking.Entry) int { return a.Compare(b.Key) })
		entries = len(sorted)
		require.EqualValues(t, entries, st.Total())

		ranked, err := ranking.Earliest.Rank(st, sorted)
		require.NoError(t, err)
		for i, e := range ranked {
			require.EqualValues(t, i+1, e.Rank)
		}
		var stretches []ranking.Stretch
		var pages [][]ranking.Entry
		for i := 0; i < entries; i += 1 + entries/25 {
			stretches, pages = append(stretches, ranking.Stretch{Position: int64(i), Limit: 3}), append(pages, sorted[i:min(i+3, entries)])
		}
		listed, err := st.List(stretches)
		require.NoError(t, err)
		require.Equal(t, slices.Concat(pages...), slices.Concat(listed...))
		inLeaf := map[ranking.Key]int64{}
		for _, e := range sorted {
			place, err := st.tree.Locate(e.Key)
			require.NoError(t, err)
			inLeaf[place.First]++
		}

		var stored []struct {
			Level          int
			Score, Entries int64
			Tiebreak       []byte
		}
		require.NoError(t, st.sql.Table("ranges").Find(&stored).Error)
		sums := map[int]int64{}
		for _, r := range stored {
			if r.Level == 0 {
				r.Entries = inLeaf[ranking.KeyOf(r.Score, r.Tiebreak)]
			}
			sums[r.Level] += r.Entries
			require.LessOrEqual(t, r.Entries, tiny.Entries<<(2*r.Level))
		}
		require.Len(t, sums, st.tree.Height)
		for level, sum := range sums {
			require.Equal(t, st.Total(), sum, "level %d", level)
		}
		require.LessOrEqual(t, len(stored), 2*entries+8)
	})
	return entries
}

func TestRangesAgreeWithASortedSlice(t *testing.T) {
	users := testkit.Effort(300)
	for name, score := range map[string]func(random *rand.Rand, n int) int64{
		"all tied":    func(*rand.Rand, int) int64 { return 7 },
		"all rising":  func(_ *rand.Rand, n int) int64 { return int64(n) },
		"all falling": func(_ *rand.Rand, n int) int64 { return int64(-n) },
		"few scores":  func(random *rand.Rand, _ int) int64 { return random.Int64N(5) },
	} {
		t.Run(name, func(t *testing.T) {
			eachDB(t, func(t *testing.T, db *DB) {
				db.Shape = tiny
				instances, random := []*DB{db, twin(db)}, rand.New(rand.NewPCG(3, uint64(len(name))))
				var drafts []ranking.Draft
				for n := range 2 * users { // everyone joins, then moves
					drafts = append(drafts, scoreDraft(n%users, score(random, n)))
				}
				leaving := random.Perm(users)
				slices.Sort(leaving[:users/2]) // some in order, the rest at random
				for _, n := range leaving {
					drafts = append(drafts, ranking.Draft{Kind: ranking.KindRemove, UserID: fmt.Sprint("u", n)})
				}
				most := 0
				for len(drafts) > 0 {
					size := min(len(drafts), 1+random.IntN([]int{3, 20, 120}[random.IntN(3)]))
					require.NoError(t, submit(t, instances[random.IntN(2)], drafts[:size]))
					most, drafts = max(most, checkAgainstSortedSlice(t, instances[random.IntN(2)])), drafts[size:]
				}
				require.Equal(t, users, most)
				require.Zero(t, checkAgainstSortedSlice(t, db))
			})
		})
	}
}

func TestRangesUnderConcurrentWritersOnTwoInstances(t *testing.T) {
	eachDB(t, func(t *testing.T, db *DB) {
		db.Shape = tiny
		instances := []*DB{db, twin(db)}
		var writers sync.WaitGroup
		defer writers.Wait()
		for w := range 4 {
			writers.Go(func() {
				random := rand.New(rand.NewPCG(5, uint64(w)))
				for range 30 {
					drafts := []ranking.Draft{{Kind: ranking.KindRemove, UserID: fmt.Sprint("u", random.IntN(200))}}
					for range 4 {
						drafts = append(drafts, scoreDraft(random.IntN(200), random.Int64N(20)))
					}
					assert.NoError(t, submit(t, instances[w%2], drafts))
				}
			})
		}
		for i := range 20 {
			checkAgainstSortedSlice(t, instances[i%2])
		}
		writers.Wait()
		require.Greater(t, checkAgainstSortedSlice(t, db), 100)
	})
}
