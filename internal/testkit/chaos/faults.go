package chaos

import (
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

const (
	// Outage is how long most faults last. It is longer than maxStaleness, so
	// that a cache which ignored the fault would be caught.
	Outage = 1300 * time.Millisecond
	// promotionGap is how long the manual asks a switchover to leave no primary.
	promotionGap = 200 * time.Millisecond
)

// FaultKinds is the length of a round, in which each kind of fault happens once.
const FaultKinds = len(faults)

// Each fault has ended when inject returns. Some of them hit only instance i.
var faults = [...]struct {
	name   string
	inject func(d *deployment, i int)
}{
	{"kill an instance", func(d *deployment, i int) {
		d.kill(i)
		d.start(i)
	}},
	{"kill every instance while a log is trimmed", func(d *deployment, _ int) { d.killWhileTrimming() }},
	{"kill MySQL", func(d *deployment, _ int) {
		d.mysql.Primary.Stop(d.t)
		d.mysql.Primary.Start(d.t)
	}},
	{"switch MySQL over", func(d *deployment, _ int) { d.mysql.SwitchOver(d.t, promotionGap) }},
	{"pause an instance", func(d *deployment, i int) {
		process := d.instances[i].Load().Process
		testkit.Pause(d.t, process)
		hold(&d.paused[i], d.nextPause())
		testkit.Resume(d.t, process)
	}},
	{"flush Redis", func(d *deployment, _ int) { require.NoError(d.t, d.admin.FlushAll(d.t.Context()).Err()) }},
	{"make Redis evict", func(d *deployment, _ int) {
		require.NoError(d.t, d.admin.Do(d.t.Context(), "CONFIG", "SET", "maxmemory-policy", "allkeys-random", "maxmemory", "1").Err())
		time.Sleep(Outage / 4)
		require.NoError(d.t, d.admin.Do(d.t.Context(), "CONFIG", "SET", "maxmemory", "0").Err())
	}},
	{"pause Redis", func(d *deployment, _ int) {
		d.redis.Pause(d.t)
		time.Sleep(Outage)
		d.redis.Resume(d.t)
	}},
	{"restart Redis from an old snapshot", func(d *deployment, _ int) {
		require.NoError(d.t, d.admin.Save(d.t.Context()).Err())
		time.Sleep(Outage / 4)
		d.redis.Stop(d.t)
		d.redis.Start(d.t)
	}},
	{"lose what an instance sends to Redis", func(_ *deployment, i int) { hold(&silenced[i], Outage) }},
	{"cut an instance's connections at COMMIT", func(_ *deployment, i int) { hold(&cutAtCommit[i], Outage/2) }},
}

// injectFaults makes one fault after another, each round in a new order, until
// there are enough or the test has failed.
func (r *run) injectFaults(history *History, random *rand.Rand, enough func() bool) {
	var round []int
	for !enough() && !r.t.Failed() {
		if len(round) == 0 {
			round = random.Perm(len(faults))
		}
		fault, instance, began := faults[round[0]], random.IntN(instanceCount), r.now()
		round = round[1:]
		fault.inject(r.deployment, instance)
		history.Faults = append(history.Faults, Fault{Name: fault.name, Instance: instance, Began: began, Ended: r.now()})
		time.Sleep(time.Duration(200+random.IntN(500)) * time.Millisecond)
	}
}

// nextPause alternates between a pause that an instance's locks survive, and the long one.
func (d *deployment) nextPause() time.Duration {
	d.pauses++
	if d.pauses%2 == 1 {
		return Outage
	}
	return d.config.LongPause
}

// hold sets a switch for a while.
func hold(on *atomic.Bool, length time.Duration) {
	on.Store(true)
	time.Sleep(length)
	on.Store(false)
}
