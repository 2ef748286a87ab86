package main

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheMemoryLimitLeavesLittleRoomForGarbageOnlyBesideALargeHeap(t *testing.T) {
	require.EqualValues(t, roomyBytes, memoryLimit(200<<20))
	require.EqualValues(t, 1250<<20, memoryLimit(1000<<20))

	defer runtime.KeepAlive(make([]byte, 64<<20))
	runtime.GC()
	require.Greater(t, bytesInUse(), int64(64<<20))
}
