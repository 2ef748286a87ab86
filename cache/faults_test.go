package cache

import (
	"io"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestALastingFaultIsLoggedOnceAMinuteAndItsEndOnce(t *testing.T) {
	var log strings.Builder
	faults, now := newFaultLog(slog.New(slog.NewTextHandler(&log, nil))), time.Now()
	for range 150 {
		faults.observe(io.EOF, now)
		now = now.Add(time.Second)
		faults.observe(nil, now)
	}
	require.Equal(t, 3, strings.Count(log.String(), "error=EOF"))
	require.NotContains(t, log.String(), "answers again")

	for range 150 {
		now = now.Add(time.Second)
		faults.observe(nil, now)
	}
	require.Equal(t, 1, strings.Count(log.String(), "answers again"))
}
