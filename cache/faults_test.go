package cache

import (
	"io"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestALastingFaultIsLoggedOnceAMinuteAndItsEndOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		faults := faultLog{log: slog.New(slog.NewTextHandler(&log, nil))}
		for range 150 {
			faults.observe(io.EOF)
			time.Sleep(time.Second)
			faults.observe(nil)
		}
		require.Equal(t, 3, strings.Count(log.String(), "error=EOF"))
		require.NotContains(t, log.String(), "answers again")

		for range 150 {
			time.Sleep(time.Second)
			faults.observe(nil)
		}
		require.Equal(t, 1, strings.Count(log.String(), "answers again"))
	})
}
