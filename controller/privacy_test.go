package controller_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/testenv/client"
)

// publicView is all that the public can read of a contest, by every GET route
// that the router has.
func publicView(s *site.Site, contestID string) map[string]string {
	view := map[string]string{}
	for _, route := range s.Router.Routes() {
		// The metrics count requests, and say nothing of any one contest.
		if route.Method != http.MethodGet || route.Path == "/metrics" {
			continue
		}
		for _, user := range []string{"A", "B"} {
			for _, query := range []string{
				"", "?limit=1", "?offset=1", "?around=4", "?tasks=true", "?user_id=A&user_id=B", "?fresh=true",
				"?period=month", "?period=all", "?division=KR", "?division=new&period=month", "?view=live", "?format=ctftime",
			} {
				path := strings.NewReplacer(":id", contestID, ":user_id", user).Replace(route.Path) + query
				if _, seen := view[path]; seen || query != "" && strings.HasSuffix(route.Path, ".yaml") {
					continue
				}
				reply := s.Instance(len(view)).Public().Get(path)
				view[path] = fmt.Sprint(reply.Status, reply.Header.Get("ETag"), reply.Body)
			}
		}
	}
	return view
}

func TestDuringAFreezeNoPublicRouteShowsAWrite(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		const game = "/contests/default" // so that /v1/scores shows it too
		s.SetClock(time.Date(2025, 6, 15, 12, 0, 0, 0, time.UTC))
		s.Put(game, `{"periods":["monthly"],"freeze_at":"2025-06-15T11:00:00Z"}`).Expect(http.StatusCreated)
		s.Put(game+"/entrants/A", `{"divisions":["KR"]}`).Expect(http.StatusNoContent)
		s.Post(game+"/scores/batch", `{"scores":[{"user_id":"A","score":10,"task":"x","at":"2025-06-15T10:00:00Z"},
			{"user_id":"C","score":12,"at":"2025-06-15T10:59:59.999999Z"}]}`).Results()
		s.Put("/contests/series", `{"sources":[{"contest_id":"default","weight":2}]}`).Expect(http.StatusCreated)
		before, seriesBefore := publicView(s, "default"), publicView(s, "series")
		require.Contains(t, before[game+"/leaderboard"], `"total":2`)
		require.Contains(t, seriesBefore["/contests/series/leaderboard"], `"score":24`)

		s.Put(game+"/entrants/B", `{"divisions":["new","KR"]}`).Expect(http.StatusNoContent)
		s.Post(game+"/scores/batch", `{"scores":[{"user_id":"B","score":20},{"user_id":"A","score":5,"task":"x"},
			{"user_id":"A","score":1,"task":"y","at":"2025-06-15T11:00:00Z"}]}`).Results()
		s.FinishJobs()
		require.Equal(t, before, publicView(s, "default"))
		require.Equal(t, seriesBefore, publicView(s, "series"))

		s.Patch(game, `{"freeze_at":null}`).Expect(http.StatusOK)
		require.NotEqual(t, before["/v1/scores"], publicView(s, "default")["/v1/scores"])
	})
}

func TestAPrivateContestNeedsAKey(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{}`)
		s.Score("A", 1)
		s.ExpectBoard("1 A 1")
		s.Patch(site.Contest, `{"private":true}`).Expect(http.StatusOK)
		s.Get(site.Board).Board() // so that a cached copy is there to be leaked
		for path, reply := range publicView(s, "c") {
			if strings.HasPrefix(path, site.Contest) && !strings.HasPrefix(path, site.Contest+"/board") { // the page is an empty shell
				require.True(t, strings.HasPrefix(reply, "401"), "%s: %s", path, reply)
			}
		}
		require.NotContains(t, s.Public().Get("/contests").Body, `"c"`)

		reader := s.With("Authorization", "Bearer "+site.ReadKey)
		for _, path := range []string{site.Contest, site.Board, site.Board + "/A", site.Contest + "/events", site.Contest + "/hidden"} {
			require.Contains(t, reader.Get(path).Expect(http.StatusOK).Header.Get("Cache-Control"), "private")
			s.Public().Get(path + "?key=" + site.ReadKey).Expect(http.StatusOK)
			s.Public().Get(path + "?key=" + client.APIKey).Problem(http.StatusUnauthorized)
		}
		require.Equal(t, 400, s.Put("/contests/series", `{"sources":[{"contest_id":"c","weight":1}]}`).Status)
	})
}
