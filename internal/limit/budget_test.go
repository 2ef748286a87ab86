package limit

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func granted(b *Budget, key any, size int) bool {
	_, ok := b.Claim(key, size)
	return ok
}

func TestASharedThingCountsOnceAndLargeThingsLeaveRoomForSmallOnes(t *testing.T) {
	b, page := NewBudget(100), new(int)
	first, _ := b.Claim(page, 60)
	second, ok := b.Claim(page, 60)
	require.True(t, ok)
	first.Release()
	first.Release()
	require.False(t, granted(b, nil, 30))
	require.True(t, granted(b, nil, 20))
	require.True(t, second.Exchange(nil, 5))
	require.True(t, granted(b, nil, 500), "a thing of any size has its turn")
	require.False(t, second.Exchange(nil, 6))
}

func TestOnlyStalledTransfersAreDroppedAndOnlyAsManyAsItTakes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, claims := NewBudget(4), map[string]*Claim{}
		var dropped []string
		for _, name := range []string{"steady", "ended", "stalled first", "stalled next"} {
			claims[name], _ = b.Claim(nil, 1)
			claims[name].BeginTransfer(func() { dropped = append(dropped, name) })
			time.Sleep(time.Millisecond)
		}
		claims["ended"].EndTransfer()
		require.False(t, granted(b, nil, 1))
		time.Sleep(2 * grace)
		require.True(t, claims["steady"].Moved())
		time.Sleep(2 * grace)

		require.True(t, granted(b, nil, 1))
		require.Equal(t, []string{"stalled first"}, dropped)
		require.False(t, claims["stalled first"].Moved())
		require.True(t, granted(b, nil, 1))
		require.False(t, granted(b, nil, 1))
		require.Equal(t, []string{"stalled first", "stalled next"}, dropped)
	})
}
