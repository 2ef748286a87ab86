package main

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// A footprint is what the service holds, by its own /metrics.
type footprint struct {
	watchers, goroutines                 float64
	heapBytes, stackBytes, residentBytes float64
	collections                          float64
}

func (s service) footprint() (f footprint, err error) {
	text, err := s.call(http.MethodGet, "/metrics", "")
	if err != nil {
		return f, err
	}
	for name, value := range map[string]*float64{
		"leaderboard_stream_watchers": &f.watchers, "go_goroutines": &f.goroutines,
		"go_memstats_heap_alloc_bytes": &f.heapBytes, "go_memstats_stack_inuse_bytes": &f.stackBytes,
		"process_resident_memory_bytes": &f.residentBytes, "go_gc_duration_seconds_count": &f.collections,
	} {
		_, rest, _ := strings.Cut(text, "\n"+name+" ")
		number, _, _ := strings.Cut(rest, "\n")
		if *value, err = strconv.ParseFloat(number, 64); err != nil {
			return f, fmt.Errorf("/metrics has no %s", name)
		}
	}
	return f, nil
}

// settledFootprint waits until at most so many streams are open, and then for
// the garbage to be collected, so that the heap is what is in use. The service
// cannot be told to collect, but answering /metrics again and again makes it.
func (s service) settledFootprint(watchers int) (footprint, error) {
	// One may be under way already, and a sync.Pool takes two more to empty.
	const collections = 3
	left, err := s.awaitFootprint("the watchers to leave", func(f footprint) bool { return f.watchers <= float64(watchers) })
	if err != nil {
		return left, err
	}
	return s.awaitFootprint("a garbage collection", func(f footprint) bool { return f.collections >= left.collections+collections })
}

func (s service) awaitFootprint(what string, reached func(footprint) bool) (footprint, error) {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if f, err := s.footprint(); err != nil || reached(f) {
			return f, err
		}
	}
	return footprint{}, fmt.Errorf("waited %v for %s", patience, what)
}
