package read_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestThePastEqualsAFreshContestWithOnlyTheEarlierScores(t *testing.T) {
	site.Needs(t, site.ThePast)
	const times = `"starts_at":"2025-01-01T00:00:00Z","freeze_at":"2025-01-01T00:40:00Z"`
	minute := func(n int) string { return time.Date(2025, 1, 1, 0, n, 0, 0, time.UTC).Format(time.RFC3339) }
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		for seed, settings := range []string{
			`{"operator":"icpc","show_pending":true,"ties":"earliest_shared","tasks":[{"id":"t0"},{"id":"t1"}],` + times + `}`,
			`{"tasks":[{"id":"t0","values":[50,40,30,5]},{"id":"t1","decay":{"function":"linear","initial":9,"minimum":1,"decay":2}}],` + times + `}`,
			`{"operator":"set","order":"asc",` + times + `}`,
		} {
			random := rand.New(rand.NewPCG(uint64(seed), 7))
			minutes, scores := make([]int, 60), make([]string, 60)
			for i := range scores {
				minutes[i] = random.IntN(50)
				scores[i] = fmt.Sprintf(`{"user_id":"u%d","task":"t%d","score":%d,"at":%q}`, random.IntN(8), random.IntN(3), random.IntN(2), minute(minutes[i]))
			}
			create := func(before int) string {
				path := fmt.Sprint("/contests/", seed, "-", before)
				s.Put(path, settings).Expect(http.StatusCreated)
				var earlier []string
				for i, score := range scores {
					if minutes[i] < before {
						earlier = append(earlier, score)
					}
				}
				if earlier != nil {
					s.Post(path+"/scores/batch", site.BatchJSON(earlier)).Results()
				}
				return path
			}
			whole := create(99)
			for _, before := range []int{0, 1 + random.IntN(20), 21 + random.IntN(19), 40, 45} {
				fresh := create(before)
				for _, route := range []string{"/leaderboard?tasks=true", "/leaderboard/u1?around=2", "/tasks?", "/export?", "/export?format=ctftime", "/history?"} {
					for _, view := range []string{"&view=public", "&view=live"} {
						want := strings.ReplaceAll(s.Get(fresh+route+view).Body, `"`+fresh[len("/contests/"):]+`"`, `"`+whole[len("/contests/"):]+`"`)
						require.Equal(t, want, s.Instance(1).Get(whole+route+view+"&as_of="+minute(before)).Body, "%s%s as of minute %d", route, view, before)
					}
				}
			}
		}
	})
}

func TestThePastFollowsWritesAndErasures(t *testing.T) {
	site.Needs(t, site.ThePast)
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{}`)
		const asOf = "?as_of=2025-01-02T09:00:00+09:00" // as people type it, which the OpenAPI file does not allow
		expect := func(want string) {
			t.Helper()
			for _, in := range s.Instances {
				require.Equal(t, want, testkit.NewClient(t, in.URL).Get(site.Board+asOf).Board().Entries.String())
			}
		}
		s.ScoreAt("A", 1, "2025-01-01T00:00:00Z")
		s.ScoreAt("A", 5, "2025-01-02T00:00:00Z")
		expect("1 A 1")
		s.ScoreAt("B", 2, "2025-01-01T00:00:00Z")
		expect("1 B 2, 2 A 1")
		s.Delete("/users/B?erase=true").Expect(http.StatusNoContent)
		expect("1 A 1")
		s.Delete(site.Contest).Expect(http.StatusNoContent)
		s.Create(`{}`)
		s.ScoreAt("C", 3, "2025-01-01T00:00:00Z")
		expect("1 C 3")
	})
}

func TestThePastOfALongLogOrOfASeriesIsRefused(t *testing.T) {
	site.Needs(t, site.ThePast)
	s := site.SQLite(t)
	s.Create(`{}`)
	s.Score("A", 1)
	s.Put("/contests/series", `{"sources":[{"contest_id":"c","weight":1}]}`).Expect(http.StatusCreated)
	s.Alter("UPDATE contests SET seq = 500001, version = version + 1 WHERE contest_id = 'c'")
	const asOf = "?as_of=2025-01-01T00:00:00Z"
	require.Equal(t, "log_too_long", s.Get(site.Board+asOf).Problem(http.StatusRequestEntityTooLarge).Code)
	require.Contains(t, s.Get(site.Contest+"/history").Body, `"score":1`)
	s.ExpectRefusals([]site.Refusal{
		{"GET", "/contests/series/leaderboard" + asOf, "", 400, "series"},
		{"GET", "/contests/series/history", "", 400, "series"},
		{"GET", site.Contest + "/history?" + strings.Repeat("user_id=A&", 21), "", 400, "at most 20"},
	})
}
