package limit

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestEachMessageIsLoggedOnceAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var throttle LogThrottle
		require.True(t, throttle.Allow("a"))
		time.Sleep(59 * time.Second)
		require.False(t, throttle.Allow("a"))
		require.True(t, throttle.Allow("b"))
		time.Sleep(time.Second)
		require.True(t, throttle.Allow("a"))
		require.False(t, throttle.Allow("b"))
	})
}
