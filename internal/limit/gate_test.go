package limit

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

func TestAHotContestIsRefusedAndLeavesRoomForOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const perContest = 7
		g := NewGate(perContest, perContest+2)
		outcomes := make(chan ranking.ErrorKind, maxContestReaders)
		for range maxContestReaders {
			go func() {
				leave, err := g.Enter("hot", time.Second)
				if outcomes <- ranking.KindOf(err); err == nil {
					time.Sleep(time.Minute)
					leave()
				}
			}()
		}
		synctest.Wait()
		_, err := g.Enter("hot", time.Second)
		require.Equal(t, ranking.Busy, ranking.KindOf(err))
		leave, err := g.Enter("quiet", time.Nanosecond)
		require.NoError(t, err)
		leave()

		counts := map[ranking.ErrorKind]int{}
		for range maxContestReaders {
			counts[<-outcomes]++
		}
		require.Equal(t, map[ranking.ErrorKind]int{0: perContest, ranking.Unavailable: maxContestReaders - perContest}, counts)
		time.Sleep(time.Hour)
		synctest.Wait()
		require.Empty(t, g.queues)
		require.Zero(t, g.Readers())
	})
}

func TestReadsOfManyContestsAreBoundedTogether(t *testing.T) {
	g := NewGate(1, maxTotalReaders)
	for i := range maxTotalReaders {
		_, err := g.Enter(fmt.Sprint(i), time.Hour)
		require.NoError(t, err)
	}
	_, err := g.Enter("one more", time.Hour)
	require.Equal(t, ranking.Unavailable, ranking.KindOf(err))
}

func TestAKeyHasItsOwnSlotsAndIsForgottenWithItsLastHolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewGate(2, 3)
		take := func(key string) func() {
			release, ok := g.TryAcquire(key)
			require.True(t, ok, key)
			return release
		}
		expectFull := func(key string) {
			_, ok := g.TryAcquire(key)
			require.False(t, ok, key)
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			_, err := g.Acquire(ctx, key)
			require.ErrorIs(t, err, context.DeadlineExceeded, key)
		}
		first, second := take("a"), take("a")
		expectFull("a")
		other := take("b")
		expectFull("b")

		time.AfterFunc(time.Second, first)
		waiter, err := g.Acquire(t.Context(), "b")
		require.NoError(t, err, "the tries that failed have kept none of its slots")
		other()
		waiter()
		require.Len(t, g.queues, 1)
		second()
		require.Empty(t, g.queues)
	})
}
