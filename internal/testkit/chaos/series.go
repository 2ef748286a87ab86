package chaos

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

// A sealer creates one series after another, and seals each while its sources take writes.
// It unseals none, since a seal that it had given up on could then still take effect.
type sealer struct {
	*run
	sources []string
	random  *rand.Rand
	client  sync.WaitGroup
	stopped atomic.Bool
	sealed  []*Series // complete once it has stopped
}

func startSealer(r *run, sources []string) *sealer {
	s := &sealer{run: r, sources: sources, random: rand.New(rand.NewPCG(r.config.Seed, 0))}
	s.client.Go(func() {
		for s.sealOne() && !s.stopped.Load() {
			time.Sleep(time.Second)
		}
	})
	return s
}

// stop waits for the series that is under way, so every run seals at least one.
func (s *sealer) stop() {
	s.stopped.Store(true)
	s.client.Wait()
}

// sealOne reports false if the service stopped answering.
func (s *sealer) sealOne() bool {
	series := &Series{ID: fmt.Sprint("series-", len(s.sealed)), Sources: s.sources}
	var sources []string
	for _, id := range s.sources {
		sources = append(sources, fmt.Sprintf(`{"contest_id":%q,"weight":1}`, id))
	}
	path := "/contests/" + series.ID
	board := fmt.Sprint(path, "/leaderboard?fresh=true&limit=", users)

	var reply testkit.Reply
	succeeds := func(method, path, body string) (ok bool) {
		for began := s.now(); s.now() < began+writePatience; {
			if reply, ok = s.send(s.random, method, path, body); ok {
				return true
			}
		}
		s.t.Errorf("%s %s never succeeded", method, path)
		return false
	}
	if !succeeds(http.MethodPut, path, `{"sources":[`+strings.Join(sources, ",")+`]}`) ||
		!succeeds(http.MethodGet, board, "") {
		return false
	}
	// The sources get ahead again, and the seal meets the steps of all instances at any phase.
	time.Sleep(time.Duration(s.random.IntN(500)) * time.Millisecond)
	series.Sent = s.now()
	if !succeeds(http.MethodPut, path+"/sealed", "") {
		return false
	}
	series.Answered = s.now()
	if !succeeds(http.MethodGet, board, "") {
		return false
	}
	page := reply.Board()
	series.Final = page.Final
	for _, e := range page.Entries {
		series.Entries = append(series.Entries, entryOf(e))
	}
	s.sealed = append(s.sealed, series)
	return true
}
