package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestProgressOffATerminalIsAPlainLineNowAndThen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		loading, checking := newProgressLines(&out, "loading", 50), newProgressLines(&out, "checking", unknownTotal)
		for range 25 {
			time.Sleep(progressInterval / 10)
			loading.add(2)
		}
		checking.add(7)
		require.Equal(t, "loading: 20 of 50\nloading: 40 of 50\nchecking: 7\n", out.String())
	})
}
