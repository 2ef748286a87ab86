package limit

import (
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
		for _, id := range []string{"hot", "quiet"} {
			_, members, _ := g.byContest.Join(id, perContest)
			require.Equal(t, 1, members, "all the others have left %s", id)
		}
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
