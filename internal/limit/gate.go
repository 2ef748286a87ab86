// Package limit bounds how much work runs at once, in such a way that one busy
// or stalled contest cannot starve the others.
package limit

import (
	"sync/atomic"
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

	byContest Turns
	readers   atomic.Int64 // running or waiting
}

// NewGate returns a gate that runs up to total reads at once, and up to
// perContest for one contest.
func NewGate(perContest, total int) *Gate {
	return &Gate{perContest: perContest, slots: make(chan struct{}, total)}
}

// Enter waits up to maxWait for a slot. Unless it fails, call leave after the read.
func (g *Gate) Enter(contestID string, maxWait time.Duration) (leave func(), err error) {
	contestSlots, ofContest, leaveContest := g.byContest.Join(contestID, g.perContest)
	if ofContest > maxContestReaders { // It must not count towards the total, even for a moment.
		leaveContest()
		return nil, ranking.Busy.Errorf("contest_busy", "%d reads already wait for this contest; slow down", maxContestReaders)
	}
	depart := func() { leaveContest(); g.readers.Add(-1) }
	switch {
	case g.readers.Add(1) > maxTotalReaders:
		err = ranking.Unavailable.Errorf("overloaded", "%d reads already wait in this instance; slow down", maxTotalReaders)
	case !takeBoth(contestSlots, g.slots, time.After(maxWait)):
		err = ranking.Unavailable.Errorf("overloaded", "the read waited %v for its turn; try again", maxWait)
	default:
		return func() { <-g.slots; <-contestSlots; depart() }, nil
	}
	depart()
	return nil, err
}

// takeBoth takes a slot of each semaphore in turn, or else of neither.
func takeBoth(first, second chan struct{}, timeout <-chan time.Time) bool {
	select {
	case first <- struct{}{}:
		select {
		case second <- struct{}{}:
			return true
		case <-timeout:
			<-first
		}
	case <-timeout:
	}
	return false
}

// Readers returns how many reads run or wait.
func (g *Gate) Readers() int { return int(g.readers.Load()) }
