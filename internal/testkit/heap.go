package testkit

import "runtime"

// HeapHeldBy returns what build has made, and the bytes by which that has grown the live heap.
// The heap is the whole process's, so a test that calls this must not be parallel.
func HeapHeldBy[T any](build func() T) (built T, bytes int) {
	before := liveHeap()
	built = build()
	return built, liveHeap() - before
}

func liveHeap() int {
	// A sync.Pool takes two collections to empty.
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}
