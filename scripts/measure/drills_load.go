package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
)

// A mix is a load of batches and reads on the contests PREFIX1 to PREFIXn.
type mix struct {
	prefix                 string
	contests, users, batch int
	readShare              float64
	pauseMillis            int // between two requests on one connection
}

// run requires every request to be either served or clearly refused. The sample's
// requests are those that were served.
func (m mix) run(b build, i instance, seconds, connections int) sample {
	t := turn{build: b, contest: i.contest(m.prefix, m.users), name: "mix", seconds: seconds, connections: connections}
	s := t.sample(t.wrk("mix", t.contest.url, fmt.Sprint("CONTESTS=", m.contests), fmt.Sprint("BATCH=", m.batch),
		fmt.Sprint("READS=", m.readShare), fmt.Sprint("PAUSE_MS=", m.pauseMillis)))
	require(s.Errors == 0, "%d requests were neither served nor clearly refused", s.Errors)
	return s
}

// requireRecovery reports an overload, and requires the instance to serve everything again.
func (m mix) requireRecovery(b build, i instance, overload sample) {
	b.printf("\nA second: %.0f requests served and %.0f refused, in a median of %.0f ms. Peak RSS: %.1f MB.",
		overload.rate(), float64(overload.Refused)/overload.Seconds, overload.P50, i.peakRSS())
	i.requireRSSUnder(500)
	b.settle()
	calm := m.run(b, i, 5, 8)
	require(calm.Refused == 0, "the service did not recover")
	b.printf("Afterwards, at 8 connections: %.0f served and none refused.", calm.rate())
}

func (i instance) requireRSSUnder(megabytes float64) {
	rss := i.peakRSS()
	require(rss < megabytes || math.IsNaN(rss), "the service took %.1f MB", rss)
}

// drillOverload floods one contest with batches, beside a quiet one.
func drillOverload(b build, _ instance) {
	flood := mix{prefix: "hot", contests: 1, users: 100_000, batch: 100, pauseMillis: 200}
	b.seed("hot1", flood.users)
	service := b.serve("overload")
	defer service.Terminate()
	quiet := service.contest("quiet", b.users).create("{}")
	var overload sample
	b.table(writesHeadings)
	b.reportWrites("Another contest", quiet.writeDuring(quiet.randomUser, func() {
		overload = flood.run(b, service, 30, 512)
	}))
	flood.requireRecovery(b, service, overload)
	require(overload.Requests+overload.Refused >= 10*overload.Requests,
		"the load was not 10 times what the service took")
}

// drillContests floods a whole instance with reads and writes of many contests.
func drillContests(b build, shared instance) {
	flood := mix{prefix: "many", contests: 10_000, users: 20, batch: 5, readShare: 0.5, pauseMillis: 100}
	shared.client = likeBrowser
	var creating errgroup.Group
	creating.SetLimit(50)
	for n := range flood.contests {
		creating.Go(func() error {
			return shared.try(http.MethodPut, fmt.Sprint("/contests/many", n+1), "{}").failure()
		})
	}
	check(creating.Wait())
	service := b.serve("contests")
	defer service.Terminate()
	flood.requireRecovery(b, service, flood.run(b, service, 30, 2000))
}

// drillSoak looks for leaks under five rounds of reads, writes and short streams.
func drillSoak(b build, _ instance) {
	minutes := envCount("SOAK_MINUTES", 20)
	settings := []string{
		`{}`,
		`{"cache_size":"all"}`,
		`{"periods":["daily"],"ties":"shared"}`,
		`{"cache_size":5000,"operator":"set"}`,
	}
	steady := mix{prefix: "soak", contests: len(settings), users: 20_000, batch: 1, readShare: 0.7, pauseMillis: 150}
	service := b.serve("soak")
	defer service.Terminate()
	for n, setting := range settings {
		b.seed(service.contest(fmt.Sprint("soak", n+1), steady.users).create(setting).id, steady.users)
	}

	// The heap's goal is twice what was live at the last collection.
	const goroutines, files, heapGoal = "go_goroutines", "process_open_fds", "go_memstats_next_gc_bytes"
	var first, last func(metric string) float64
	b.table("Minute | Requests/s | Goroutines | Open files | Heap goal (MB)")
	for round := 1; round <= 5; round++ {
		stopWatching := repeat(0, func() {
			path := fmt.Sprintf("/contests/soak%d/stream?offset=%d", 1+rand.IntN(steady.contests), rand.IntN(1<<15))
			api{url: service.url, client: impatient}.try(http.MethodGet, path, "")
		})
		served := steady.run(b, service, minutes*60/5, 64)
		stopWatching()
		time.Sleep(3 * time.Second) // The service notices that the last stream has ended.
		last = service.metrics()
		if round == 1 {
			first = last
		}
		b.printf("| %d | %.0f | %.0f | %.0f | %.0f |",
			round*minutes/5, served.rate(), last(goroutines), last(files), last(heapGoal)/1e6)
	}
	// Pools may have grown to their limits since the first round, but no further.
	isSteady := last(goroutines) <= first(goroutines)+30 &&
		last(files) <= first(files)+30 &&
		last(heapGoal) <= first(heapGoal)*1.25
	require(isSteady, "the service grew during the soak")
}
