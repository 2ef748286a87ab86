package service

import (
	"sync"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

const (
	// So many of a contest's reads run at once. Together they are below the size
	// of the read pool, so a hot contest always leaves connections for the
	// others. Profiles have a gate of their own, or a cached top would wait for
	// them behind every rank.
	maxContestSnapshots    = 12
	maxContestProfileReads = 2
	// One contest can fill only a part of the room for reads that wait.
	maxContestReaders = 2000
	maxTotalReaders   = 8000
)

// A gate admits reads to the database, and refuses those that would only pile up.
type gate struct {
	width int // reads of one contest that run at once

	mu        sync.Mutex
	byContest map[string]*turnstile
	readers   int // running or waiting
}

type turnstile struct {
	running chan struct{} // entered in order of arrival
	readers int
}

func newGate(width int) *gate { return &gate{width: width, byContest: map[string]*turnstile{}} }

// enter waits for a turn. Unless it fails, call leave after the read.
func (g *gate) enter(contestID string, patience time.Duration) (leave func(), err error) {
	t, err := g.join(contestID)
	if err != nil {
		return nil, err
	}
	select {
	case t.running <- struct{}{}:
		return func() { <-t.running; g.part(contestID) }, nil
	case <-time.After(patience):
		g.part(contestID)
		return nil, ranking.Unavailable.Errorf("overloaded", "the read waited %v for its turn; try again", patience)
	}
}

func (g *gate) join(contestID string) (*turnstile, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	t := g.byContest[contestID]
	switch {
	case t != nil && t.readers >= maxContestReaders:
		return nil, ranking.Busy.Errorf("contest_busy", "%d reads already wait for this contest; slow down", t.readers)
	case g.readers >= maxTotalReaders:
		return nil, ranking.Unavailable.Errorf("overloaded", "%d reads already wait in this instance; slow down", g.readers)
	case t == nil:
		t = &turnstile{running: make(chan struct{}, g.width)}
		g.byContest[contestID] = t
	}
	t.readers++
	g.readers++
	return t, nil
}

func (g *gate) part(contestID string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.readers--
	t := g.byContest[contestID]
	if t.readers--; t.readers == 0 {
		delete(g.byContest, contestID)
	}
}

// crowd is how many reads run or wait.
func (g *gate) crowd() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.readers
}
