// Package limit bounds how much work runs at once, in such a way that one busy
// or stalled contest cannot starve the others.
package limit

import (
	"sync"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// One contest can take only a part of the room for reads that wait at a gate.
const maxContestReaders, maxTotalReaders = 2000, 8000

// A Gate limits how many reads run at once, for each contest and in all. It
// refuses a read when too many are waiting already.
//
// A read first waits for one of its contest's slots, and then for one of the
// gate's. So however many reads wait for a hot contest, only a few of them are
// ahead of another contest's read.
type Gate struct {
	perContest int
	slots      chan struct{} // A channel serves those who wait in order of arrival.

	mu        sync.Mutex
	byContest map[string]*contestSlots
	readers   int // running or waiting
}

type contestSlots struct {
	slots   chan struct{}
	readers int // running or waiting
}

// NewGate returns a gate that runs up to total reads at once, and up to
// perContest for one contest.
func NewGate(perContest, total int) *Gate {
	return &Gate{perContest: perContest, slots: make(chan struct{}, total), byContest: map[string]*contestSlots{}}
}

// Enter waits up to maxWait for a slot. Unless it fails, call leave after the read.
func (g *Gate) Enter(contestID string, maxWait time.Duration) (leave func(), err error) {
	contest, err := g.addReader(contestID)
	if err != nil {
		return nil, err
	}
	timeout := time.After(maxWait)
	select {
	case contest.slots <- struct{}{}:
		select {
		case g.slots <- struct{}{}:
			return func() { <-g.slots; <-contest.slots; g.removeReader(contestID) }, nil
		case <-timeout:
			<-contest.slots
		}
	case <-timeout:
	}
	g.removeReader(contestID)
	return nil, ranking.Unavailable.Errorf("overloaded", "the read waited %v for its turn; try again", maxWait)
}

func (g *Gate) addReader(contestID string) (*contestSlots, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	contest := g.byContest[contestID]
	switch {
	case contest != nil && contest.readers >= maxContestReaders:
		return nil, ranking.Busy.Errorf("contest_busy", "%d reads already wait for this contest; slow down", contest.readers)
	case g.readers >= maxTotalReaders:
		return nil, ranking.Unavailable.Errorf("overloaded", "%d reads already wait in this instance; slow down", g.readers)
	case contest == nil:
		contest = &contestSlots{slots: make(chan struct{}, g.perContest)}
		g.byContest[contestID] = contest
	}
	contest.readers++
	g.readers++
	return contest, nil
}

func (g *Gate) removeReader(contestID string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	contest := g.byContest[contestID]
	contest.readers--
	g.readers--
	if contest.readers == 0 {
		delete(g.byContest, contestID)
	}
}

// Readers returns how many reads run or wait.
func (g *Gate) Readers() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.readers
}
