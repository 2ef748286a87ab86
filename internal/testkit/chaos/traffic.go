package chaos

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

const (
	// Each contest has so many users.
	users = 100
	// smallContests are enough for their batches to share commits.
	smallContests = 8
	// topSize is both the page that is read and all that a shallow cache holds.
	topSize = 10
	// writePatience bounds the retries of one write, and is not a measure of speed.
	writePatience = 3 * time.Minute
)

// A plan says what a contest is like.
type plan struct {
	settings         string
	writers, readers int
	// seals dates every score on sealedDay, which one more client seals and unseals.
	seals      bool
	partitions int // as in the settings
	// summed makes it a source of every series. One that seals would not do, since each
	// unseal has a series read the whole log again.
	summed bool
	// isSticky sends most writes to one instance, which then works its batches out from
	// memory, and is now and then overtaken by another.
	isSticky bool
}

const sealedDay = "2025-01-01"

var plans = append([]plan{
	{settings: cachedTop(""), writers: 24, readers: 3, summed: true},
	{settings: `{"cache_size":"all"}`, writers: 24, readers: 3},
	{settings: cachedTop(`,"periods":["daily"]`), writers: 3, readers: 3, seals: true},
	{settings: cachedTop(`,"periods":["daily"],"partitions":4`), writers: 6, readers: 3, seals: true, partitions: 4},
	{settings: cachedTop(`,"partitions":2`), writers: 2, readers: 3, partitions: 2, summed: true},
}, slices.Repeat([]plan{{settings: cachedTop(""), writers: 1, readers: 1, isSticky: true}}, smallContests)...)

func cachedTop(more string) string { return fmt.Sprintf(`{"cache_size":%d%s}`, topSize, more) }

// traffic is the clients of one contest.
type traffic struct {
	*run
	plan
	path    string
	clients sync.WaitGroup
	stopped atomic.Bool

	mu      sync.Mutex
	contest *Contest
}

// newTraffic creates a contest and gives each user a score, so that every user has a rank to read.
func newTraffic(r *run, contest *Contest, p plan, random *rand.Rand) *traffic {
	tr := &traffic{run: r, plan: p, path: "/contests/" + contest.ID, contest: contest}
	tr.anyInstance(random).Put(tr.path, p.settings).Expect(http.StatusCreated)
	for user := range users {
		first := tr.someWrite(random, fmt.Sprint("first-", user), user)
		if tr.partitions > 0 {
			first.Points += int64(user)
		}
		tr.write(random, first)
	}
	return tr
}

func (tr *traffic) start() {
	if tr.seals {
		tr.clients.Go(tr.sealAndUnseal)
	}
	for n := range tr.writers + tr.readers {
		tr.clients.Go(func() {
			random := rand.New(rand.NewPCG(tr.config.Seed, uint64(1+n)))
			for i := 0; !tr.stopped.Load(); i++ {
				if n < tr.writers {
					tr.write(random, tr.someWrites(random, fmt.Sprint(n, "-", i))...)
				} else {
					tr.read(random)
					if tr.isSticky {
						time.Sleep(20 * time.Millisecond) // The cores are for the other contests too.
					}
				}
			}
		})
	}
}

// stop lets each writer retry until it is answered, so no write is left in doubt.
func (tr *traffic) stop() {
	tr.stopped.Store(true)
	tr.clients.Wait()
}

func (tr *traffic) acknowledged() int {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return len(tr.contest.Writes)
}

// call is [run.send] for a path within the contest.
func (tr *traffic) call(random *rand.Rand, method, path, body string) (testkit.Reply, bool) {
	if tr.isSticky && method == http.MethodPost && random.IntN(20) > 0 {
		return tr.sendTo(tr.instanceFrom(0), method, tr.path+path, body)
	}
	return tr.send(random, method, tr.path+path, body)
}

// send reports whether there was an answer. Under faults a client may be
// refused or cut off, but never told that its request is wrong.
func (r *run) send(random *rand.Rand, method, path, body string) (testkit.Reply, bool) {
	return r.sendTo(r.anyInstance(random), method, path, body)
}

func (r *run) sendTo(instance testkit.Client, method, path, body string) (testkit.Reply, bool) {
	reply, err := instance.Try(method, path, body)
	if err == nil && reply.Status < http.StatusMultipleChoices {
		return reply, true
	}
	if err == nil {
		assert.Contains(r.t, []int{http.StatusTooManyRequests, http.StatusServiceUnavailable}, reply.Status, reply.Body)
	}
	time.Sleep(50 * time.Millisecond)
	return reply, false
}

// someWrite takes points away as often as it adds them, so that leaders fall. With partitions
// a score always leaves the user's number as its remainder, so that no tie has to be broken.
func (tr *traffic) someWrite(random *rand.Rand, eventID string, user int) Write {
	w := Write{EventID: eventID, User: fmt.Sprint("u", user), Points: (1 + random.Int64N(50)) * (1 - 2*random.Int64N(2))}
	if tr.partitions > 0 {
		w.Points *= users
	}
	return w
}

// someWrites is one write, or with partitions sometimes a batch, of which a fault may let only some commit.
func (tr *traffic) someWrites(random *rand.Rand, eventID string) (writes []Write) {
	count := 1
	if tr.partitions > 0 && random.IntN(4) == 0 {
		count = 3
	}
	for i, user := range random.Perm(users)[:count] {
		writes = append(writes, tr.someWrite(random, fmt.Sprint(eventID, "-", i), user))
	}
	return writes
}

// write sends one request, all of it again and again, until it is acknowledged.
func (tr *traffic) write(random *rand.Rand, writes ...Write) {
	at := "null"
	if tr.seals {
		at = `"` + sealedDay + `T12:00:00Z"`
	}
	var items []string
	for _, w := range writes {
		items = append(items, fmt.Sprintf(`{"user_id":%q,"score":%d,"event_id":%q,"at":%s}`, w.User, w.Points, w.EventID, at))
	}
	path, body, results := "/scores", items[0], func(r testkit.Reply) []testkit.Result { return []testkit.Result{r.Result()} }
	if len(items) > 1 {
		path, body, results = "/scores/batch", `{"scores":[`+strings.Join(items, ",")+`]}`, testkit.Reply.Results
	}
	for sent := tr.now(); tr.now() < sent+writePatience; {
		reply, ok := tr.call(random, http.MethodPost, path, body)
		if !ok {
			assert.False(tr.t, tr.calm.Load(), "a write was refused before any fault: %s", reply.Body)
			continue
		}
		answered := tr.now()
		for i, result := range results(reply) {
			w := &writes[i]
			w.Sent, w.Answered, w.Seq, w.Duplicate, w.Score = sent, answered, result.Seq, result.Duplicate, entryOf(*result.Entry).Score
		}
		tr.mu.Lock()
		tr.contest.Writes = append(tr.contest.Writes, writes...)
		tr.mu.Unlock()
		return
	}
	tr.t.Errorf("write %s was never acknowledged", writes[0].EventID)
}

// sealAndUnseal leaves the day sealed for most of the time, while late scores go on.
func (tr *traffic) sealAndUnseal() {
	random := rand.New(rand.NewPCG(tr.config.Seed, 0))
	succeeds := func(method string) bool {
		for !tr.stopped.Load() {
			if _, ok := tr.call(random, method, "/sealed?period="+sealedDay, ""); ok {
				return true
			}
		}
		return false
	}
	for succeeds(http.MethodPut) {
		tr.contest.Seals++ // Nothing else uses it until the traffic has stopped.
		time.Sleep(3 * time.Second)
		if succeeds(http.MethodDelete) {
			time.Sleep(time.Second)
		}
	}
}

func (tr *traffic) read(random *rand.Rand) {
	r, path := Read{Fresh: random.IntN(4) == 0}, fmt.Sprint("/leaderboard?limit=", topSize)
	if random.IntN(3) == 0 {
		r.User = fmt.Sprint("u", random.IntN(users))
		path = "/leaderboard/" + r.User + "?around=1"
		if r.Alone = tr.partitions > 0 && random.IntN(2) == 0; r.Alone { // It has its own way over the partitions.
			path = "/leaderboard/" + r.User + "?around=0"
		}
	}
	if r.OfDay = tr.seals && random.IntN(4) > 0; r.OfDay {
		path += "&period=" + sealedDay
	}
	r.Sent = tr.now()
	reply, ok := tr.call(random, http.MethodGet, fmt.Sprint(path, "&fresh=", r.Fresh), "")
	if !ok {
		return
	}
	r.Answered, r.Calm = tr.now(), tr.calm.Load()
	page := reply.Board()
	r.Total, r.Final, r.Hit = page.Total, page.Final, reply.Header.Get("X-Cache") == "hit"
	for _, e := range append(page.Entries, page.Neighbors...) {
		r.Entries = append(r.Entries, entryOf(e))
	}
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.contest.Reads = append(tr.contest.Reads, r)
}

func entryOf(e testkit.Entry) Entry {
	score, _ := e.Score.Int64() // The contest has no decimals.
	return Entry{e.Rank, e.UserID, score}
}

// readLog completes the contest's history, once the traffic has stopped.
func (tr *traffic) readLog(random *rand.Rand) {
	api, log := tr.anyInstance(random), []Event{}
	for p := range max(1, tr.partitions) {
		for after := int64(0); ; after = log[len(log)-1].Seq {
			reply := api.Get(fmt.Sprint(tr.path, "/events?limit=1000&partition=", p, "&after=", after)).Expect(http.StatusOK)
			page := testkit.Decode[struct{ Events []Event }](reply)
			if len(page.Events) == 0 {
				break
			}
			log = append(log, page.Events...)
		}
	}
	tr.contest.Log = log
}
