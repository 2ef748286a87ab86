package store

import (
	"context"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAGroupSharesOnlyACallThatStartsLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r SharedCalls[string, int]
		calls, release := 0, make(chan struct{})
		got := make([]int, 10)
		var wg sync.WaitGroup
		for i := range got {
			wg.Go(func() {
				var err error
				got[i], err = r.Do(t.Context(), "key", func(context.Context) (int, error) {
					calls++
					<-release
					return calls, nil
				})
				assert.NoError(t, err)
			})
			synctest.Wait()
		}
		close(release)
		wg.Wait()
		require.Equal(t, []int{1, 2, 2, 2, 2, 2, 2, 2, 2, 2}, got)
		require.Empty(t, r.batcher.queues)
	})
}

func TestABatcherGathersItemsUntilACallIsFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r BatchedCalls[int, string, []string]
		calls, release := make(chan string, 10), make(chan struct{})
		var wg sync.WaitGroup
		for _, item := range []string{"a", "b", "c", "b", "d", "e"} {
			wg.Go(func() {
				asked, indexes, err := r.Do(t.Context(), 0, []string{item}, 0.5, func(_ context.Context, all []string) ([]string, error) {
					calls <- strings.Join(all, "")
					<-release
					return all, nil
				})
				assert.NoError(t, err)
				assert.Equal(t, item, asked[indexes[0]])
			})
			synctest.Wait()
		}
		require.Len(t, calls, 2, "the full call must not wait for the first")
		close(release)
		wg.Wait()
		require.Equal(t, []string{"a", "bc", "de"}, []string{<-calls, <-calls, <-calls})
		require.Empty(t, r.queues)
	})
}

func TestACallThatHangsHoldsUpTheNextOnlyForMaxWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls, hang := BatchedCalls[int, int, int]{MaxWait: time.Second}, make(chan struct{})
		defer close(hang)
		go func() {
			_, _, _ = calls.Do(t.Context(), 0, nil, 0, func(context.Context, []int) (int, error) { <-hang; return 1, nil })
		}()
		synctest.Wait()
		began := time.Now()
		got, _, err := calls.Do(t.Context(), 0, nil, 0, func(context.Context, []int) (int, error) { return 2, nil })
		require.NoError(t, err)
		require.Equal(t, 2, got)
		require.Equal(t, time.Second, time.Since(began))
	})
}
