package service_test

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
	"github.com/leaderboard-dev/leaderboard/service/read"
)

// A faultyClock puts one panic into the service, at its first reading from within a function.
type faultyClock struct {
	within   string // part of that function's name
	readings atomic.Int64
}

// onePartition keeps the readings within the function, since several partitions are read in other goroutines.
const onePartition = `{"partitions":1}`

func (c *faultyClock) now() time.Time {
	if bytes.Contains(debug.Stack(), []byte(c.within)) && c.readings.Add(1) == 1 {
		panic("on purpose")
	}
	return time.Now()
}

func withFaultyClock(s *site.Site, within string) (*service.Service, *faultyClock) {
	clock := &faultyClock{within: within}
	svc := service.New(service.Config{DB: s.Instance(0).DB, Log: slog.New(slog.DiscardHandler), Now: clock.now})
	s.T.Cleanup(svc.Close)
	return svc, clock
}

func runUntilTheEnd(t *testing.T, run func(context.Context)) {
	var running sync.WaitGroup
	running.Go(func() { run(t.Context()) })
	t.Cleanup(running.Wait)
}

func TestJobsGoOnAfterAPanic(t *testing.T) {
	t.Parallel()
	for _, within := range []string{"sweepJob.sweepUsers", "(*Runner).Due"} {
		t.Run(within, func(t *testing.T) {
			t.Parallel()
			s := site.SQLite(t)
			s.Create(`{}`)
			s.Score("A", 1)
			s.CommitSettings("c", ranking.Patch{"periods": []byte(`["daily"]`)})
			svc, clock := withFaultyClock(s, within)
			runUntilTheEnd(t, svc.Jobs.Run)
			site.Await(t, "the sweep", func() bool { return s.Get(site.Board+"?period=day").Status == http.StatusOK })
			require.Positive(t, clock.readings.Load())
			s.ExpectPeriod("day", "1 A 1")
		})
	}
}

func TestAPageCanBeWatchedAfterAPanicInItsStream(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	s.Create(onePartition)
	s.Score("A", 1)
	svc, clock := withFaultyClock(s, "readTopic")
	watch := func(pages int) error {
		for page, err := range svc.Streams.Watch(t.Context(), read.Query{ContestID: "c"}, ranking.Window{Limit: 1}) {
			if err != nil {
				return err
			}
			require.Equal(t, "A", page.Rows[0].UserID)
			if pages--; pages == 0 {
				break
			}
		}
		return nil
	}
	// A watcher passes over the readings that began before its first page, so the first may miss the error.
	if err := watch(2); err != nil {
		require.ErrorContains(t, err, "on purpose")
	}
	require.Positive(t, clock.readings.Load())
	require.NoError(t, watch(2))
}

func TestTheDemoGoesOnAfterAPanic(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	s.Put("/contests/1", onePartition).Expect(http.StatusCreated)
	svc, clock := withFaultyClock(s, "(*Demo).play")
	runUntilTheEnd(t, svc.Demo.Run)
	site.Await(t, "its next turn", func() bool { return clock.readings.Load() > 1 })
}
