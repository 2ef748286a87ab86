package cache_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

func TestAFillStoresTheTopWithAnExpiry(t *testing.T) {
	f := newCachedContest(t, 3, 5)
	f.requireMiss()
	f.fill()
	f.requireHit()
	require.Equal(t, f.contest.Settings, f.head().Partition.Settings)
	for _, key := range []string{headKey, zsetKey} {
		require.Positive(t, f.redis.PTTL(t.Context(), key).Val(), key)
	}
}

func TestAWriteToAColdCacheCreatesNoBoard(t *testing.T) {
	f := newCachedContest(t, 3, 5)
	f.apply(f.commit(map[int]int64{1: 99}))
	require.Zero(t, f.redis.DBSize(t.Context()).Val())
}

func TestReadersOfAColdCacheShareALease(t *testing.T) {
	f := newCachedContest(t, 3, 5)
	first := f.beginFill()
	f.beginFill()
	first()
	f.requireHit()
}

func TestAFillThatAWriteOvertookIsRefused(t *testing.T) {
	f := newCachedContest(t, 3, 5)
	slow := f.beginFill()
	f.apply(f.commit(map[int]int64{1: 99}))
	slow()
	f.requireMiss()

	next := f.beginFill()
	slow() // under another reader's lease
	f.requireMiss()
	next()
	slow() // over a newer version
	f.requireHit()
}

func TestDropRefusesAFillUnderWay(t *testing.T) {
	f := newCachedContest(t, 3, 5)
	slow := f.beginFill()
	require.NoError(t, f.cache.Drop(t.Context(), "c"))
	slow()
	f.requireMiss()
}

// The board is u5 (50), u4 (40), u3 (30), u2 (20) and u1 (10), and the first three are cached.
func TestApplyKeepsAnExactPrefixOrDropsIt(t *testing.T) {
	for name, test := range map[string]struct {
		scores map[int]int64
		kept   bool
	}{
		"a new leader pushes the last one out":   {map[int]int64{1: 99}, true},
		"a leader moves within the top":          {map[int]int64{5: 35}, true},
		"a low score changes only the total":     {map[int]int64{6: 25}, true},
		"a later tie with the last place":        {map[int]int64{1: 30}, true},
		"one leader falls and another rises":     {map[int]int64{5: 0, 1: 45}, true},
		"a leader falls below the last place":    {map[int]int64{5: 15}, false},
		"a leader falls into a tie for the last": {map[int]int64{5: 30}, false},
		"a leader leaves":                        {map[int]int64{4: leaves}, false},
	} {
		t.Run(name, func(t *testing.T) {
			f := newCachedContest(t, 3, 5)
			f.fill()
			f.apply(f.commit(test.scores))
			if test.kept {
				f.requireHit()
			} else {
				f.requireMiss()
			}
		})
	}
}

func TestABoardThatIsWhollyCachedTakesAnyScore(t *testing.T) {
	f := newCachedContest(t, 3, 2)
	f.fill()
	for _, scores := range []map[int]int64{{2: 5}, {1: leaves}, {3: 1, 4: 0}, {5: -9}} {
		f.apply(f.commit(scores))
		f.requireHit()
	}
}

func TestARepeatedCommitIsHarmless(t *testing.T) {
	f := newCachedContest(t, 3, 5)
	f.fill()
	commit := f.commit(map[int]int64{1: 99})
	f.apply(commit)
	f.apply(commit)
	f.requireHit()
}

func TestAGapInVersionsDropsTheContest(t *testing.T) {
	f := newCachedContest(t, 3, 5)
	f.fill()
	delayed := f.commit(map[int]int64{1: 98})
	f.apply(f.commit(map[int]int64{2: 99}))
	f.requireMiss()
	f.apply(delayed)
	f.requireMiss()
}

func TestConfirmFindsALostCommit(t *testing.T) {
	f := newCachedContest(t, 3, 5)
	f.fill()
	confirm := func() bool {
		confirmed, err := f.cache.Confirm(t.Context(), &f.contest, f.head().Ticket)
		require.NoError(t, err)
		return confirmed
	}
	require.True(t, confirm())
	f.requireHit()
	f.commit(map[int]int64{1: 99})
	require.False(t, confirm())
	f.requireMiss()
}

func TestAnEvictedKeyIsAMiss(t *testing.T) {
	for _, key := range []string{headKey, zsetKey} {
		f := newCachedContest(t, 3, 5)
		f.fill()
		require.EqualValues(t, 1, f.redis.Del(t.Context(), key).Val())
		f.requireMiss()
		f.apply(f.commit(map[int]int64{1: 99}))
		f.requireMiss()
		f.fill()
		f.requireHit()
	}
}

// Commits reach the cache late, twice, out of order or never, and fills are slow.
// Whatever it then serves must be the top of the version that it names.
func TestTheCachedTopIsExactUnderAnyInterleaving(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			const size = 4
			f, random := newCachedContest(t, size, 10), rand.New(rand.NewPCG(seed, 13))
			history := map[ranking.Version]*ranking.Prefix{f.contest.Version: f.prefix(size)}
			delayed, hits := []func(){f.beginFill()}, 0
			for range 400 {
				switch n := random.IntN(10); {
				case n < 6:
					commit := f.randomCommit(random, 10)
					history[f.contest.Version] = f.prefix(size)
					delayed = append(delayed, func() { f.apply(commit) })
					if n > 0 {
						f.apply(commit)
					}
				case n < 7:
					delayed[len(delayed)-1-random.IntN(min(len(delayed), 4))]()
				case n < 8:
					delayed = append(delayed, f.beginFill())
				default:
					f.fill()
				}
				if top := f.top(); top != nil {
					require.Equal(t, history[f.head().Partition.Version], top)
					hits++
				}
			}
			require.Greater(t, hits, 100, "a cache that always misses is exact too")
		})
	}
}
