package chaos

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

const (
	leaguesPath = "/contests/leagues"
	leagueSize  = 5
	// seatingClients are enough for every instance to seat several players in one batch.
	seatingClients = 9
)

// A seater has new players post scores through all the instances. Most players
// post twice at about the same time, with different tiers.
type seater struct {
	*run
	clients sync.WaitGroup
	stopped atomic.Bool
	scores  atomic.Int64

	mu      sync.Mutex
	leagues Leagues
}

func startSeater(r *run) *seater {
	s := &seater{run: r, leagues: Leagues{Size: leagueSize}}
	r.insist(http.MethodPut, leaguesPath, fmt.Sprintf(`{"periods":["daily"],"league_size":%d}`, leagueSize))
	for n := range seatingClients {
		s.clients.Go(func() {
			for random := rand.New(rand.NewPCG(r.config.Seed, uint64(n))); !s.stopped.Load(); {
				s.play(random)
				// The clients wake together, so that they meet at the lock and still leave the cores to others.
				const pace = 250 * time.Millisecond
				time.Sleep(pace - s.now()%pace)
			}
		})
	}
	return s
}

// play does not retry. A score that was not answered may have seated its player, which the log will show.
func (s *seater) play(random *rand.Rand) {
	user := fmt.Sprint("p", s.scores.Add(1)/2)
	body := fmt.Sprintf(`{"user_id":%q,"score":1,"tier":"t%d","at":"%sT12:00:00Z"}`, user, random.IntN(2), sealedDay)
	if reply, ok := s.send(random, http.MethodPost, leaguesPath+"/scores?league=true", body); ok {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.leagues.Told = append(s.leagues.Told, Seat{user, reply.Result().League})
	}
}

func (s *seater) stop() {
	s.stopped.Store(true)
	s.clients.Wait()
}

// readSeats completes the history, once the clients have stopped.
func (s *seater) readSeats() *Leagues {
	type seatEvent struct {
		Seq int64
		Seat
	}
	for after := int64(0); ; {
		reply := s.insist(http.MethodGet, fmt.Sprint(leaguesPath, "/events?kind=seat&limit=1000&after=", after), "")
		events := testkit.Decode[struct{ Events []seatEvent }](reply).Events
		if len(events) == 0 {
			return &s.leagues
		}
		for _, e := range events {
			s.leagues.Logged, after = append(s.leagues.Logged, e.Seat), e.Seq
		}
	}
}
