package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"
)

const (
	// Each write adds a point to one leader, so a page tells which writes it includes.
	leader      = "pacer"
	leaderStart = 1_000_000_000 // is above any seeded score

	// watchPatience bounds every wait, and is far more than any should take.
	watchPatience = 30 * time.Second
)

// watchers measures how long a change takes to reach many open streams of one
// board, and what they cost MySQL and the service.
func watchers() {
	crowd, seconds, rate := envCount("WATCHERS", 2000), envSeconds("DURATION", 20), envCount("WRITE_RATE", 20)
	require(rate <= 1000, "WRITE_RATE must be at most 1000")
	b := setUp("watchers", "report.md")
	c := b.serveSeeded(fmt.Sprint("watchers-", b.users)) // Other measurements expect only the seeded users.
	c.client = likeBrowser
	t := turn{build: b, contest: c, seconds: seconds}

	b.printf("# Watchers of a board of %d users", c.users)
	b.table("Watchers | Writes/s | MySQL queries/s | Delay p50 | p99 | Longest | Missed the last change")
	before := watchRound(t, 0, rate)
	watchRound(t, 1, rate)
	during := watchRound(t, crowd, rate)
	b.table("The service | Watchers | Goroutines | Heap | Stacks | Resident")
	b.printf("| Before | %s |\n| During | %s |\n| After | %s |", before, during, settledFootprint(c.instance.api, 0))
	b.note("%d scores a second for %ds in each round", rate, seconds)
	b.finish()
}

// watchRound reports one row, and returns the footprint with the streams open.
func watchRound(t turn, size, rate int) (footprint string) {
	say("Writing for %ds with %d watching", t.seconds, size)
	c := t.contest
	c.call(http.MethodDelete, "/leaderboard/"+leader, "")
	check(c.addScore(leader, leaderStart).failure())
	ctx, hangUp := context.WithCancel(running)
	defer hangUp()
	crowd := make([]watcher, size)
	for i := range crowd {
		crowd[i].open(ctx, c)
	}

	// Each write waits for the last, so that they count in order. If they fall
	// behind, the report shows a lower rate.
	var sent []time.Time
	began, ticks := time.Now(), time.Tick(time.Second/time.Duration(rate))
	statements := t.statementsDuring(func() {
		for time.Since(began).Seconds() < float64(t.seconds) {
			<-ticks
			sent = append(sent, time.Now())
			check(c.addScore(leader, 1).failure())
		}
	})
	took := time.Since(began)

	var delays []time.Duration
	missed, deadline := 0, time.Now().Add(watchPatience)
	for i := range crowd {
		seen := crowd[i].await(len(sent), deadline)
		if len(seen) < len(sent) {
			missed++
		}
		for write := range min(len(seen), len(sent)) {
			delays = append(delays, seen[write].Sub(sent[write]))
		}
	}
	delayCells := "– | – | –"
	if len(delays) > 0 {
		d := summarize(delays, took)
		delayCells = fmt.Sprintf("%.0f ms | %.0f ms | %.0f ms", d.P50, d.P99, d.Max)
	}
	t.printf("| %d | %.1f | %.0f | %s | %d |",
		size, float64(len(sent))/took.Seconds(), float64(statements)/took.Seconds(), delayCells, missed)
	t.expect(missed == 0, "%d watchers missed the last change", missed)
	return settledFootprint(c.instance.api, size)
}

// A watcher is one open stream, on a connection of its own. It does not connect
// again, so one that is dropped misses the last write.
type watcher struct {
	mu   sync.Mutex
	seen []time.Time // seen[i] is when it first had a page that included write i
}

// open asks for what the scoreboard page does, and reads it until ctx ends.
func (w *watcher) open(ctx context.Context, c contest) {
	request := must(http.NewRequestWithContext(ctx, http.MethodGet, c.url+"/stream?tasks=true&limit=50", http.NoBody))
	response := must(c.client.Do(request)) //nolint:bodyclose // read closes it.
	require(response.StatusCode == http.StatusOK, "the stream answered %s", response.Status)
	go w.read(response.Body)
}

// read looks only at the leader's score. Decoding every page for every watcher
// would take the processor from the service.
func (w *watcher) read(stream io.ReadCloser) {
	defer stream.Close()
	for lines := bufio.NewScanner(stream); lines.Scan(); {
		_, rest, _ := bytes.Cut(lines.Bytes(), []byte(`"user_id":"`+leader+`","score":`))
		digits, _, isPage := bytes.Cut(rest, []byte(","))
		if !isPage {
			continue
		}
		writes := must(strconv.Atoi(string(digits))) - leaderStart
		w.mu.Lock()
		for now := time.Now(); len(w.seen) < writes; {
			w.seen = append(w.seen, now)
		}
		w.mu.Unlock()
	}
}

// await returns when the watcher saw each write, once it has seen them all or
// the deadline has passed.
func (w *watcher) await(writes int, deadline time.Time) []time.Time {
	for ; ; time.Sleep(10 * time.Millisecond) {
		w.mu.Lock()
		seen := w.seen
		w.mu.Unlock()
		if len(seen) >= writes || time.Now().After(deadline) {
			return seen
		}
	}
}

// settledFootprint waits until at most so many streams are open, and then for
// the garbage to be collected, so that the heap is what is in use. The service
// cannot be told to collect, but answering /metrics again and again makes it.
func settledFootprint(service api, streams int) string {
	const open, collections, mebibyte = "leaderboard_stream_watchers", "go_gc_duration_seconds_count", 1 << 20
	service.client = likeBrowser
	await("the watchers to leave", watchPatience, 0, func() bool { return service.metrics()(open) <= float64(streams) })
	// One collection may be under way already, and a sync.Pool takes two more to empty.
	metric := service.metrics()
	enough := metric(collections) + 3
	await("a garbage collection", watchPatience, 0, func() bool {
		metric = service.metrics()
		return metric(collections) >= enough
	})
	return fmt.Sprintf("%.0f | %.0f | %.1f MiB | %.1f MiB | %.0f MiB", metric(open), metric("go_goroutines"),
		metric("go_memstats_heap_alloc_bytes")/mebibyte, metric("go_memstats_stack_inuse_bytes")/mebibyte,
		metric("process_resident_memory_bytes")/mebibyte)
}
