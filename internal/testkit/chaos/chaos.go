// Package chaos is the fault run. It checks what the service promises its
// clients while instances, MySQL and Redis fail, in four separate parts:
//
//   - traffic.go, series.go and leagues.go send requests, and record each answer in a [History].
//   - faults.go and trimming.go break one thing at a time in a deployment of real processes.
//   - checks.go and its like judge a history, and need nothing but that history.
//   - report.go saves the history of a failed run, and checks a saved one again.
//
// The run goes by real time: each sleep here is the length of a fault, or the pace of a client.
//
// The seed fixes the requests and the order of the faults, but not their timing,
// so a failure may not happen twice. The saved history is the evidence:
//
//	go test ./cmd/leaderboard -run TestThePromisesHoldUnderFaults -chaos.recheck FILE
package chaos

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

// Config describes a run.
type Config struct {
	Seed uint64
	// The run lasts until it has made so many faults, and so many writes are acknowledged.
	MinFaults, MinWrites int
	// Calm is the time before the first fault, during which no read may be stale, and no write refused.
	Calm time.Duration
	// LongPause is the length of every second pause of an instance. If it is over
	// 8 s, the instance wakes to find that MySQL has released its locks.
	LongPause time.Duration
	// HistoryDir is where a failed run saves its history.
	HistoryDir string

	// Serve starts `leaderboard serve` with these flags, and waits until it listens.
	Serve func(flags ...string) Instance
	// Verify runs `leaderboard verify` with these flags, and fails the test if that fails.
	Verify func(flags ...string)
}

// An Instance is a running process of the service.
type Instance struct {
	testkit.Client
	Process *os.Process
	// Wait waits for the process to end, and returns all that it printed.
	Wait func() (output string)
}

// A run is the state that the traffic and the faults share.
type run struct {
	*deployment
	began time.Time
	calm  atomic.Bool // until the first fault
}

// now is the clock of a history.
func (r *run) now() time.Duration { return time.Since(r.began) }

// Run deploys the service, sends it traffic under faults, and fails the test if
// it broke a promise.
func Run(t *testing.T, config Config) {
	r := &run{deployment: deploy(t, config), began: time.Now()}
	r.calm.Store(true)
	random := rand.New(rand.NewPCG(config.Seed, 0))
	history := &History{Seed: config.Seed}
	// Cleanups run after the deferred calls below have stopped the traffic.
	t.Cleanup(func() { saveIfFailed(t, history, config.HistoryDir) })

	var loads []*traffic
	var summed []string
	for i, p := range plans {
		contest := &Contest{ID: fmt.Sprint("c", i), Partitions: p.partitions}
		history.Contests = append(history.Contests, contest)
		loads = append(loads, newTraffic(r, contest, p, random))
		if p.summed {
			summed = append(summed, contest.ID)
		}
	}
	for _, load := range loads {
		load.start()
		defer load.stop()
	}
	sealer := startSealer(r, summed)
	defer sealer.stop()
	seater := startSeater(r)
	defer seater.stop()

	time.Sleep(config.Calm)
	r.calm.Store(false)
	r.injectFaults(history, random, func() bool {
		writes := 0
		for _, load := range loads {
			writes += load.acknowledged()
		}
		return len(history.Faults) >= config.MinFaults && writes >= config.MinWrites
	})

	seater.stop()
	sealer.stop()
	history.Series = sealer.sealed
	for _, load := range loads {
		load.stop()
		load.readLog(random)
		require.Equal(t, load.seals, slices.ContainsFunc(load.contest.Reads, func(r Read) bool { return r.Final }), "whether a board was read as final")
	}
	history.Leagues = seater.readSeats()
	for _, trim := range r.trimmings {
		r.readTrimmed(trim)
		history.Trimmings = append(history.Trimmings, trim)
	}
	t.Log(history.Summary())
	require.NoError(t, history.Check(), "a promise was broken")
	require.True(t, slices.ContainsFunc(history.Trimmings, (*Trimming).wasKilledMidway), "no trimming was killed midway")
	config.Verify("--mysql", r.dsn, "--redis", "redis://"+r.redis.Addr())
}
