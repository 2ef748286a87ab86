package write

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// heldQueues commit only when told to, and note the size of each batch. A
// contest whose id begins with "locked" spends that time waiting for its lock.
type heldQueues struct {
	*queues
	release chan struct{}
	batches chan int
}

func holdQueues() heldQueues {
	h := heldQueues{release: make(chan struct{}), batches: make(chan int, 2*maxQueuedContests)}
	h.queues = newQueues(1000, func(ctx context.Context, contestID string, batch []*queuedWrite, _ func(func())) error {
		if strings.HasPrefix(contestID, "locked") {
			repository.AnnounceWait(ctx, repository.ForLock)
		} else if strings.HasPrefix(contestID, "sharing") {
			repository.AnnounceWait(ctx, repository.ForSharedCommit)
		}
		h.batches <- len(batch)
		<-h.release
		return nil
	})
	return h
}

// send submits a request and returns once it is queued or refused.
func (h heldQueues) send(contestID string, events int) <-chan error {
	answer := make(chan error, 1)
	go func() {
		_, err := h.submit(context.Background(), contestID, 0, ranking.Request{Drafts: make([]ranking.Draft, events)})
		answer <- err
	}()
	synctest.Wait()
	return answer
}

func TestWaitingWritesShareABatchAndCloseAnswersThemAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := holdQueues()
		answers := []<-chan error{h.send("c", 1), h.send("c", 400), h.send("c", 400), h.send("c", 400)}
		go h.close()
		synctest.Wait()
		require.Equal(t, ranking.Unavailable, ranking.KindOf(<-h.send("c", 1)))
		close(h.release)
		for _, answer := range answers {
			require.NoError(t, <-answer)
		}
		require.Equal(t, []int{1, 2, 1}, []int{<-h.batches, <-h.batches, <-h.batches})
		synctest.Wait()
		require.Empty(t, h.byContest)
	})
}

func TestAFullQueueRefusesAtOnceAndSparesOtherContests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := holdQueues()
		defer close(h.release)
		fill := func(contestID string) { h.send(contestID, 1); h.send(contestID, maxContestQueue) }
		fill("hot")
		require.Equal(t, ranking.Busy, ranking.KindOf(<-h.send("hot", 1)))
		require.Empty(t, h.send("quiet", 1))
		require.Len(t, h.batches, 2)

		for i := 1; i < maxTotalQueue/maxContestQueue; i++ {
			fill(fmt.Sprint("hot", i))
		}
		require.Equal(t, ranking.Unavailable, ranking.KindOf(<-h.send("late", 1)))
	})
}

func TestAWriteThatWaitedTooLongIsNotMade(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := holdQueues()
		first, second := h.send("c", 1), h.send("c", 1)
		time.Sleep(maxQueueWait + time.Millisecond)
		close(h.release)
		require.NoError(t, <-first)
		require.Equal(t, ranking.Unavailable, ranking.KindOf(<-second))
		require.Len(t, h.batches, 1)
	})
}

func TestTooManyWaitingContestsAreRefusedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := holdQueues()
		defer close(h.release)
		for contest := range maxQueuedContests {
			require.Empty(t, h.send(fmt.Sprint(contest), 1))
		}
		require.Equal(t, ranking.Unavailable, ranking.KindOf(<-h.send("one more", 1)))
		require.Empty(t, h.send("0", 1), "a contest that waits already needs no further transaction")
	})
}

func TestContestsThatWaitForLocksLeaveWritersAndRoomToOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := holdQueues()
		const locked = 10 * maxWriters
		for contest := range locked {
			h.send(fmt.Sprint("locked", contest), 1)
		}
		for contest := range locked {
			h.send(fmt.Sprint("locked", contest), 1000)
		}
		require.Len(t, h.batches, locked)
		require.Equal(t, ranking.Busy, ranking.KindOf(<-h.send("locked0", 1000)))

		require.Empty(t, h.send("free", maxContestQueue))
		require.Len(t, h.batches, locked+1)
		close(h.release)
		h.close()
		require.Zero(t, h.events)
		for contest := range maxWriters {
			_, isFree := h.writers.TryAcquire(fmt.Sprint("locked", contest))
			require.True(t, isFree, "a writer's slot")
		}
	})
}

func TestBatchesThatWaitForLocksCountAsQueued(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := holdQueues()
		defer close(h.release)
		for contest := range maxTotalQueue / 1000 {
			require.Empty(t, h.send(fmt.Sprint("locked", contest), 1000))
		}
		require.Equal(t, ranking.Unavailable, ranking.KindOf(<-h.send("locked too", 1000)))
	})
}

func TestThePartitionsOfAContestShareItsLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := holdQueues()
		defer close(h.release)
		for p := range 2 * maxWriters {
			h.send(ranking.PartitionID("c", p), 1)
		}
		require.Len(t, h.batches, maxContestWriters)
		h.send("other", 1)
		require.Len(t, h.batches, maxContestWriters+1, "another contest has a writer at once")
		require.Equal(t, ranking.Busy, ranking.KindOf(<-h.send("c/99", maxContestQueue)))
	})
}

func TestAWaitForASharedCommitIsNoWaitForALock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := holdQueues()
		for i := range maxQueueWhileLocked / 1000 {
			h.send(fmt.Sprint("locked", i), 1000)
		}
		answers := []<-chan error{h.send("sharing", 1), h.send("sharing", 1)}
		close(h.release)
		for _, answer := range answers {
			require.NoError(t, <-answer)
		}
		h.close()
	})
}

func TestTheNextBatchCommitsWhileTheLastIsAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := heldQueues{release: make(chan struct{}), batches: make(chan int, 3)}
		cacheIsDone := make(chan struct{})
		h.queues = newQueues(1000, func(_ context.Context, _ string, batch []*queuedWrite, later func(func())) error {
			<-h.release
			h.batches <- len(batch)
			later(func() { <-cacheIsDone })
			return nil
		})
		first, second := h.send("c", 1), h.send("c", 1)
		close(h.release)
		synctest.Wait()
		require.Len(t, h.batches, 2, "both have committed")
		require.Empty(t, first, "no answer comes before the cache is updated")
		cacheIsDone <- struct{}{}
		require.NoError(t, <-first)
		require.Empty(t, second)
		close(cacheIsDone)
		require.NoError(t, <-second)
	})
}
