// Package heap lets a test compare what a structure holds with what it weighs. The
// heap is the whole process's, so such a test must not be parallel.
package heap

import "runtime"

// HeldBy returns what build has made, and the bytes by which that has grown the live heap.
func HeldBy[T any](build func() T) (built T, bytes int) {
	before := live()
	built = build()
	return built, live() - before
}

func live() int {
	// A sync.Pool takes two collections to empty.
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}
