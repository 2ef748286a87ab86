package main

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Go collects garbage when the heap has doubled. That is too often for the small heap of
// an ordinary instance, and takes too much memory once its caches are full.

const (
	// The ballast is an allocation that is never touched. It makes the heap look larger, so that Go allows
	// ballastBytes more garbage. It counts towards Go's memory limit, but is not resident.
	ballastBytes = 32 << 20
	// Beyond roomyBytes, garbage may take only a quarter as much as what is in use. Together
	// with the program's code, that is what keeps an instance under 400 MB.
	roomyBytes = ballastBytes + 280<<20
	// limitEvery is how often the limit follows what is in use.
	limitEvery = 250 * time.Millisecond
)

// paceCollector bounds the room for garbage until ctx ends. An operator's GOMEMLIMIT takes its place.
func paceCollector(ctx context.Context) {
	defer runtime.KeepAlive(make([]byte, ballastBytes))
	if os.Getenv("GOMEMLIMIT") != "" {
		<-ctx.Done()
		return
	}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(roomyBytes))
	ticks := time.NewTicker(limitEvery)
	defer ticks.Stop()
	for limit := int64(roomyBytes); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks.C:
		}
		if next := memoryLimit(bytesInUse()); next != limit {
			limit = next
			debug.SetMemoryLimit(limit)
		}
	}
}

// memoryLimit rises with what is in use. Under a fixed limit, an instance with
// many thousands of streams would spend half its time on collecting.
func memoryLimit(inUse int64) int64 { return max(roomyBytes, inUse+inUse/4) }

// bytesInUse is all that Go holds, apart from garbage and the free room that garbage has left.
func bytesInUse() (bytes int64) {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"},
		{Name: "/memory/classes/heap/stacks:bytes"},
		{Name: "/memory/classes/heap/unused:bytes"},
		{Name: "/memory/classes/metadata/other:bytes"},
	}
	metrics.Read(samples)
	for _, sample := range samples {
		bytes += int64(sample.Value.Uint64())
	}
	return bytes
}
