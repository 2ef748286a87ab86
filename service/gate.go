package service

import (
	"sync"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// The gates divide the 16 connections of the read pool. Together they take 14, so
// that the checks of a cached version and the probes, which pass no gate, always
// find one. At each gate a contest gets only a part, and so leaves room for others.
var (
	// snapshotWidths are for ranks, pages, fills and exports.
	snapshotWidths = widths{contest: 7, all: 9}
	// lookupWidths are for single statements: settings, and the profiles of those reads.
	lookupWidths = widths{contest: 2, all: 3}
	// topProfileWidths are for the profiles of a cached top, which would otherwise
	// wait behind those of every rank.
	topProfileWidths = widths{contest: 1, all: 2}
)

// widths say how many reads run at once.
type widths struct{ contest, all int }

// Reads that belong to no contest, or must not wait behind its readers, wait
// under these names, which no contest can have.
const listOfContests, profilesByID, stepsOfSeries = "/contests", "/users", "/series"

// One contest can fill only a part of the room for reads that wait at a gate.
const maxContestReaders, maxTotalReaders = 2000, 8000

// A gate admits reads to the database, and refuses those that would only pile up.
//
// A read waits for its contest's turn and then for the gate's. So however many
// wait for a hot contest, only a few of them are ahead of another contest's read.
type gate struct {
	contestWidth int
	running      chan struct{} // entered in order of arrival

	mu        sync.Mutex
	byContest map[string]*turnstile
	readers   int // running or waiting
}

type turnstile struct {
	running chan struct{} // entered in order of arrival
	readers int
}

func newGate(w widths) *gate {
	return &gate{contestWidth: w.contest, running: make(chan struct{}, w.all), byContest: map[string]*turnstile{}}
}

// enter waits for a turn. Unless it fails, call leave after the read.
func (g *gate) enter(contestID string, patience time.Duration) (leave func(), err error) {
	t, err := g.join(contestID)
	if err != nil {
		return nil, err
	}
	timeout := time.After(patience)
	select {
	case t.running <- struct{}{}:
		select {
		case g.running <- struct{}{}:
			return func() { <-g.running; <-t.running; g.part(contestID) }, nil
		case <-timeout:
			<-t.running
		}
	case <-timeout:
	}
	g.part(contestID)
	return nil, ranking.Unavailable.Errorf("overloaded", "the read waited %v for its turn; try again", patience)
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
		t = &turnstile{running: make(chan struct{}, g.contestWidth)}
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
