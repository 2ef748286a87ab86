package jobs

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestStalledStepsMakeRoomUpToALimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorkerPool(2)
		var begun atomic.Int64
		for range 100 {
			go w.do(t.Context(), func() {
				begun.Add(1)
				<-t.Context().Done()
			})
		}
		synctest.Wait()
		require.EqualValues(t, 2, begun.Load())
		time.Sleep(stalledAfter)
		synctest.Wait()
		require.EqualValues(t, 4, begun.Load())
		time.Sleep(time.Hour)
		require.EqualValues(t, 2+maxStalledSteps, begun.Load())
	})
}
