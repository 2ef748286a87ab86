package cache_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

// claim caches the contest's head, as the read before a deep fill does, and asks to fill the board.
func (f *cachedContest) claim() *cache.Progress {
	f.fill()
	p, err := f.cache.Claim(f.t.Context(), "c", ranking.Overall, true)
	require.NoError(f.t, err)
	return p
}

// nextStep copies the next entries until the board is full, and then catches up with the log.
func (f *cachedContest) nextStep(p *cache.Progress) cache.Step {
	step := cache.Step{Partition: new(f.contest), Total: int64(len(f.entries))}
	if p.Begun {
		step.Behind = p.Trail.Lag(&f.contest)
	}
	chunk := f.cache.Depths.Chunk
	if room := min(chunk, int(int64(f.contest.CacheSize)-p.Cached)); room > 0 && !p.Whole {
		step.Kind = cache.Complete
		for _, e := range f.entries {
			if len(step.Entries) == room {
				step.Kind = cache.Extend
			} else if p.Cached == 0 || e.Compare(p.Lowest) > 0 {
				step.UserIDs, step.Entries = append(step.UserIDs, e.UserID), append(step.Entries, e)
			}
		}
		return step
	}
	events := f.log[f.contest.Seq-step.Behind:]
	events = events[:min(chunk, len(events))]
	step.Kind, step.Behind = cache.Follow, step.Behind-int64(len(events))
	if step.Behind == 0 {
		step.Kind = cache.Finish
	}
	step.UserIDs = slices.Compact(slices.Sorted(slices.Values(events)))
	step.Entries = slices.DeleteFunc(slices.Clone(f.entries), func(e ranking.Entry) bool { return !slices.Contains(events, e.UserID) })
	return step
}

func (f *cachedContest) advance(p *cache.Progress) *cache.Progress {
	next, err := f.cache.Advance(f.t.Context(), p, f.head().Ticket, f.nextStep(p))
	require.NoError(f.t, err)
	return next
}

// finish takes the remaining steps of a fill, and returns how many there were.
func (f *cachedContest) finish(p *cache.Progress) (steps int) {
	for ; p != nil; p = f.advance(p) {
		steps++
		require.Less(f.t, steps, 100, "the fill does not end")
	}
	return steps
}

// requireExactRuns reads around each user, after each key and at each offset, under
// every tie rule. The cache must answer just those lookups that end within what
// it holds, and answer them as the sorted slice does. It returns how many it holds.
func (f *cachedContest) requireExactRuns() (held int64) {
	f.t.Helper()
	var lookups []ranking.Lookup
	var ends []int
	for i, e := range f.entries {
		lookups = append(lookups,
			ranking.Lookup{UserID: e.UserID, Above: 2, Limit: 2}, ranking.Lookup{After: e.Key, Limit: 1}, ranking.Lookup{Offset: int64(i), Limit: 2})
		ends = append(ends, min(i+2, len(f.entries)))
	}
	for _, ties := range []ranking.Ties{ranking.Earliest, ranking.Shared, ranking.EarliestShared} {
		want, err := ties.Runs(f.prefix(len(f.entries)), lookups)
		require.NoError(f.t, err)
		got, err := f.cache.Runs(f.t.Context(), "c", ranking.Overall, ties, lookups)
		require.NoError(f.t, err)
		require.Len(f.t, got.Runs, len(lookups), "the board is not served")
		require.EqualValues(f.t, len(f.entries), got.Total)
		for i, run := range got.Runs {
			if int64(ends[i/3]) <= got.Cached {
				require.Equal(f.t, &want[i], run, "%s: %+v", ties, lookups[i])
			} else {
				require.Nil(f.t, run, "%s: %+v", ties, lookups[i])
			}
		}
		held = got.Cached
	}
	return held
}

func TestADeepBoardIsServedOnlyOnceItIsFilled(t *testing.T) {
	for size, held := range map[ranking.CacheSize]int64{20: 20, ranking.CacheAll: 30} {
		f := newCachedContest(t, size, 30)
		p := f.claim()
		require.NotNil(t, p)
		for ; p != nil; p = f.advance(p) {
			f.requireMiss()
		}
		f.requireHit()
		require.Equal(t, held, f.requireExactRuns())
		require.Nil(t, f.claim(), "nothing is left to fill")
	}
}

func TestOnlyTheHolderOfTheLatestClaimAdvancesAFill(t *testing.T) {
	f := newCachedContest(t, 20, 30)
	first := f.claim()
	second := f.advance(first)
	require.NotNil(t, second)
	require.Nil(t, f.advance(first), "each step uses its claim up")

	require.NoError(t, f.cache.Drop(t.Context(), "c"))
	again := f.claim()
	require.Nil(t, f.advance(second), "this claim was on the board that has been dropped")
	f.finish(again)
	require.EqualValues(t, 20, f.requireExactRuns())
}

func TestAFillDoesNotFinishBehindAWrite(t *testing.T) {
	f := newCachedContest(t, 20, 30)
	p := f.claim()
	for f.nextStep(p).Kind != cache.Finish {
		p = f.advance(p)
	}
	ticket, last := f.head().Ticket, f.nextStep(p)
	f.apply(f.commit(map[int]int64{1: 999}))
	p, err := f.cache.Advance(t.Context(), p, ticket, last)
	require.NoError(t, err)
	f.requireMiss()
	f.finish(p)
	f.requireHit()
}

func TestADeepBoardCatchesUpAfterAGapWithoutACopy(t *testing.T) {
	f := newCachedContest(t, 20, 30)
	f.finish(f.claim())
	f.commit(map[int]int64{1: 998})
	f.apply(f.commit(map[int]int64{2: 999}))
	f.requireMiss()
	require.Equal(t, 1, f.finish(f.claim()))
	require.EqualValues(t, 20, f.requireExactRuns())
}

func TestADeepBoardIsServedUntilItIsATenthShort(t *testing.T) {
	f := newCachedContest(t, 20, 30)
	f.finish(f.claim())
	f.apply(f.commit(map[int]int64{30: 0, 29: 0}))
	require.EqualValues(t, 18, f.requireExactRuns())
	f.apply(f.commit(map[int]int64{28: 0}))
	f.requireMiss()
	f.finish(f.claim())
	require.EqualValues(t, 20, f.requireExactRuns())
}

func TestADeepBoardWithoutItsUsersHashIsAMiss(t *testing.T) {
	f := newCachedContest(t, 20, 30)
	f.finish(f.claim())
	require.EqualValues(t, 1, f.redis.Del(t.Context(), usersKey).Val())
	f.requireMiss()
}

// Writes land between the steps of each fill, and some never reach the cache.
func TestADeepFillUnderWritesEndsExact(t *testing.T) {
	for _, size := range []ranking.CacheSize{20, ranking.CacheAll} {
		t.Run(fmt.Sprint("size=", size), func(t *testing.T) {
			f, random := newCachedContest(t, size, 30), rand.New(rand.NewPCG(uint64(size), 13))
			for range 20 {
				p := f.claim()
				for steps := 0; p != nil && steps < 8; steps++ {
					f.apply(f.randomCommit(random, 40))
					p = f.advance(p)
				}
				f.finish(p)
				require.Positive(t, f.requireExactRuns())

				f.randomCommit(random, 40)
				f.apply(f.randomCommit(random, 40))
				if random.IntN(3) == 0 {
					require.NoError(t, f.cache.Drop(t.Context(), "c"))
				}
			}
		})
	}
}
