package controller_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTop50AgreesWithTheModelAfterEveryWrite(t *testing.T) {
	for name, newSite := range map[string]func(*testing.T) *site{"mysql+redis": cachedSite, "sqlite": sqliteSite} {
		for i, operator := range []string{"add", "best", "set"} {
			for j, order := range []string{"desc", "asc"} {
				t.Run(name+"/"+operator+"/"+order, func(t *testing.T) {
					runModel(t, newSite(t), &naiveContest{order: order, operator: operator}, uint64(2*i+j))
				})
			}
		}
	}
}

func runModel(t *testing.T, s *site, model *naiveContest, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 1))
	s.create(fmt.Sprintf(`{"order":%q,"operator":%q}`, model.order, model.operator))
	start, hits := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC), 0
	const steps = 150
	for step := range steps {
		writer, user := s.instance(random.IntN(2)), func() string { return fmt.Sprint("u", random.IntN(80)) }
		if random.IntN(10) == 0 {
			gone := user()
			writer.Delete(board + "/" + gone).Expect(http.StatusNoContent)
			model.remove(gone)
		} else {
			var items []string
			first := len(model.events)
			for range 1 + random.IntN(4) {
				// Few values, for many ties; the times overlap, for late events.
				e := naiveEvent{
					user: user(), score: random.Int64N(9) - 3, penalty: random.Int64N(2),
					at: start.Add(time.Duration(step-random.IntN(30)) * time.Second),
				}
				model.events = append(model.events, e)
				items = append(items, fmt.Sprintf(`{"user_id":%q,"score":%d,"penalty":%d,"at":%q}`, e.user, e.score, e.penalty, e.at.Format(time.RFC3339)))
			}
			for i, r := range writer.Post(scores+"/batch", batchJSON(items)).Results() {
				model.events[first+i].seq = int(r.Seq)
			}
		}

		want, reply := model.standing(), s.instance(random.IntN(2)).Get(board)
		require.Equal(t, want[:min(50, len(want))], reply.Board().Entries, "step %d", step)
		require.Equal(t, len(want), reply.Board().Total)
		if reply.Header.Get("X-Cache") == "hit" {
			hits++
		}
	}
	require.Equal(t, model.standing(), s.read(board+"?limit=1000").Entries)
	if s.redisURL != "" {
		require.Greater(t, hits, steps/4, "the reads must test the cache, not go around it")
	}
}
