package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/testenv/client"
)

var (
	chaosSeed   = flag.Uint64("chaos.seed", 1, "seed of the faults and the requests")
	chaosFaults = flag.Int("chaos.faults", len(faults), "the fewest faults")
	chaosWrites = flag.Int("chaos.writes", 1000, "the fewest acknowledged writes")
	chaosCalm   = flag.Duration("chaos.calm", 2*time.Second, "time before the first fault")
	chaosPause  = flag.Duration("chaos.pause", outage, "length of every second pause of an instance")
)

const (
	// Each contest has so many.
	chaosUsers, chaosWriters, chaosReaders = 100, 24, 3
	// chaosTop is both the page that is read and all that a shallow cache holds.
	chaosTop = 10
	// writePatience bounds the retries of one write, and is not a measure of speed.
	writePatience = 3 * time.Minute
)

// A chaosRun sends traffic to one contest and records what it is told.
type chaosRun struct {
	*deployment
	contest string // its path
	began   time.Time
	calm    *atomic.Bool
	done    atomic.Bool

	mu sync.Mutex
	history
}

func TestThePromisesHoldUnderFaults(t *testing.T) {
	d, calm, random := deploy(t), new(atomic.Bool), rand.New(rand.NewPCG(*chaosSeed, 0))
	calm.Store(true)
	var runs []*chaosRun
	for i, size := range []string{fmt.Sprint(chaosTop), `"all"`} {
		c := &chaosRun{deployment: d, contest: fmt.Sprint("/contests/c", i), began: time.Now(), calm: calm}
		c.anyInstance(random).Put(c.contest, `{"cache_size":`+size+`}`).Expect(http.StatusCreated)
		for user := range chaosUsers {
			c.write(random, fmt.Sprint("first-", user), user)
		}
		runs = append(runs, c)
	}
	stops := []func(){runs[0].startTraffic(), runs[1].startTraffic()}
	defer stops[0]()
	defer stops[1]()

	time.Sleep(*chaosCalm)
	calm.Store(false)
	made := 0
	// Each round has every fault once, in an order of its own.
	for order := []int(nil); (made < *chaosFaults || runs[0].acked()+runs[1].acked() < *chaosWrites) && !t.Failed(); made++ {
		if len(order) == 0 {
			order = random.Perm(len(faults))
		}
		faults[order[0]](d, random.IntN(len(d.instances)))
		order = order[1:]
		time.Sleep(time.Duration(200+random.IntN(500)) * time.Millisecond)
	}

	for i, c := range runs {
		stops[i]()
		t.Logf("%s, %d faults: %s", c.contest, made, &c.history)
		log := c.readLog(c.anyInstance(random))
		require.NoError(t, c.checkWrites(log), "a promise was broken")
		require.NoError(t, c.checkReads(log), "a promise was broken")
		require.NoError(t, c.checkLinearizable(), "a promise was broken")
	}
	succeeds(t, d.dir, "verify", "--mysql", d.dsn, "--redis", "redis://"+d.redis.Addr())
}

func (c *chaosRun) acked() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.writes)
}

func (c *chaosRun) startTraffic() (stop func()) {
	var clients sync.WaitGroup
	for n := range chaosWriters + chaosReaders {
		clients.Go(func() {
			random := rand.New(rand.NewPCG(*chaosSeed, uint64(1+n)))
			for i := 0; !c.done.Load(); i++ {
				if n < chaosWriters {
					c.write(random, fmt.Sprint(n, "-", i), random.IntN(chaosUsers))
				} else {
					c.read(random)
				}
			}
		})
	}
	return func() {
		c.done.Store(true)
		clients.Wait()
	}
}

// call reports whether there was an answer. Under faults a client may be
// refused or cut off, but never told that its request is wrong.
func (c *chaosRun) call(random *rand.Rand, method, path, body string) (client.Reply, bool) {
	reply, err := c.anyInstance(random).Try(method, c.contest+path, body)
	if err == nil && reply.Status == http.StatusOK {
		return reply, true
	}
	if err == nil {
		assert.Contains(c.t, []int{http.StatusTooManyRequests, http.StatusServiceUnavailable}, reply.Status, reply.Body)
	}
	time.Sleep(50 * time.Millisecond)
	return reply, false
}

// write takes points away as often as it adds them, so that leaders fall.
func (c *chaosRun) write(random *rand.Rand, eventID string, user int) {
	w := write{eventID: eventID, user: fmt.Sprint("u", user), points: (1 + random.Int64N(50)) * (1 - 2*random.Int64N(2))}
	body := fmt.Sprintf(`{"user_id":%q,"score":%d,"event_id":%q}`, w.user, w.points, w.eventID)
	for w.sent = time.Since(c.began); time.Since(c.began) < w.sent+writePatience; {
		if reply, ok := c.call(random, http.MethodPost, "/scores", body); ok {
			w.answered, w.Result = time.Since(c.began), reply.Result()
			c.mu.Lock()
			defer c.mu.Unlock()
			c.writes = append(c.writes, w)
			return
		}
	}
	c.t.Errorf("write %s was never acknowledged", eventID)
}

func (c *chaosRun) read(random *rand.Rand) {
	r := read{path: fmt.Sprint("/leaderboard?limit=", chaosTop), fresh: random.IntN(4) == 0}
	if random.IntN(4) == 0 {
		r.user = fmt.Sprint("u", random.IntN(chaosUsers))
		r.path = "/leaderboard/" + r.user + "?around=1"
	}
	r.sent = time.Since(c.began)
	reply, ok := c.call(random, http.MethodGet, fmt.Sprint(r.path, "&fresh=", r.fresh), "")
	if !ok {
		return
	}
	r.answered, r.calm = time.Since(c.began), c.calm.Load()
	page := reply.Board()
	r.total, r.hit = page.Total, reply.Header.Get("X-Cache") == "hit"
	for _, e := range append(page.Entries, page.Neighbors...) {
		r.lines = append(r.lines, lineOf(e))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reads = append(c.reads, r)
}

func (c *chaosRun) readLog(api client.Client) (log []event) {
	for after := int64(0); ; after = log[len(log)-1].Seq {
		page := client.Decode[struct{ Events []event }](api.Get(fmt.Sprint(c.contest, "/events?limit=1000&after=", after)).Expect(http.StatusOK))
		if log = append(log, page.Events...); len(page.Events) == 0 {
			return log
		}
	}
}
