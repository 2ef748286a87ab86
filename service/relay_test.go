package service

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRelaySharesOnlyACallThatStartsLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r relay[string, int]
		calls, release := 0, make(chan struct{})
		got := make([]int, 10)
		var wg sync.WaitGroup
		for i := range got {
			wg.Go(func() {
				var err error
				got[i], err = r.do(t.Context(), "key", func(context.Context) (int, error) {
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
		require.Empty(t, r.lanes)
	})
}
