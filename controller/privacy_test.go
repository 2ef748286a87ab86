package controller_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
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
				"?format=clics", "?task=x&tasks=true", "?metadata=true", "?q=B", "?q=D", "?state=true", "?as_of=2025-06-15T11:30:00Z&tasks=true",
			} {
				path := strings.NewReplacer(":id", contestID, ":user_id", user).Replace(route.Path) + query
				if _, seen := view[path]; seen || query != "" && !strings.Contains(route.Path, ":id") && !strings.HasPrefix(route.Path, "/v1") {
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

// frozenTwins gives the public view of two sites that differ only in the scores after a freeze.
func frozenTwins(t *testing.T, settings string, afterFreeze [2][]string) (views [2]map[string]string) {
	var live [2]string
	for i, s := range []*site.Site{site.Cached(t), site.Cached(t)} {
		s.Create(`{"starts_at":"2025-06-15T10:00:00Z","freeze_at":"2025-06-15T11:00:00Z","ends_at":"2025-06-15T12:00:00Z","task_boards":true,` + settings + `}`)
		s.Post(site.Contest+"/entrants/batch", `{"entrants":[{"user_id":"A","divisions":["KR"]},{"user_id":"B","listed":true}]}`).Expect(http.StatusNoContent)
		s.Post(site.Scores+"/batch", `{"scores":[{"user_id":"A","score":1,"task":"x","at":"2025-06-15T10:10:00Z"},
			{"user_id":"C","score":0,"task":"y","at":"2025-06-15T10:20:00Z"}]}`).Results()
		for n, score := range afterFreeze[i] {
			s.Post(site.Scores, fmt.Sprintf(`{%s,"event_id":"e%d","at":"2025-06-15T11:10:00Z"}`, score, n)).Result()
		}
		views[i], live[i] = publicView(s, "c"), s.Get(site.Board+"?view=live").Body
	}
	require.NotEqual(t, live[0], live[1])
	return views
}

func TestPendingScoresDoNotShowTheirVerdicts(t *testing.T) {
	for name, rules := range map[string]string{
		"icpc":              `"operator":"icpc"`,
		"icpc with a list":  `"operator":"icpc","tasks":[{"id":"x"},{"id":"y"}]`,
		"values that decay": `"tasks":[{"id":"x","values":[9,5]},{"id":"y","values":[7,3]}]`,
	} {
		t.Run(name, func(t *testing.T) {
			if strings.Contains(rules, `"tasks"`) {
				site.Needs(t, site.TaskList)
			}
			const a, b, c, d = `"user_id":"A","task":"y",`, `"user_id":"B","task":"x",`, `"user_id":"C","task":"y",`, `"user_id":"D","task":"x",`
			views := frozenTwins(t, `"show_pending":true,`+rules, [2][]string{
				{a + `"score":1`, a + `"score":0`, b + `"score":1,"metadata":{}`, c + `"pending":true`, c + `"score":1,"replaces":"e3"`, d + `"score":1`},
				{a + `"score":0`, a + `"ignored":true`, b + `"pending":true`, c + `"pending":true`, c + `"ignored":true,"replaces":"e3"`, d + `"score":0`},
			})
			require.Equal(t, views[0], views[1])
			require.Contains(t, views[0][site.Board+"/A?tasks=true"], `"y":{"score":0,"penalty":0,"attempts":0,"pending":2}`)
		})
	}
}

func TestAFreezeHidesDecay(t *testing.T) {
	site.Needs(t, site.TaskList)
	views := frozenTwins(t, `"tasks":[{"id":"x","values":[9,5,1]},{"id":"y","values":[7,3]}]`, [2][]string{{
		`"user_id":"B","task":"x","score":1`, `"user_id":"D","task":"x","score":1`, `"user_id":"C","task":"y","score":1`, `"user_id":"A","task":"y","pending":true`,
	}})
	require.Equal(t, views[0], views[1])
	require.Contains(t, views[0][site.Contest+"/tasks"], `"solved":1,"attempts":1,"first":"A","value":9`)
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
			path += "?partition=0"
			require.Contains(t, reader.Get(path).Expect(http.StatusOK).Header.Get("Cache-Control"), "private")
			s.Public().Get(path + "&key=" + site.ReadKey).Expect(http.StatusOK)
			s.Public().Get(path + "&key=" + testkit.APIKey).Problem(http.StatusUnauthorized)
		}
		require.Equal(t, 400, s.Put("/contests/series", `{"sources":[{"contest_id":"c","weight":1}]}`).Status)
	})
}

func TestTasksAreSecretBeforeTheStart(t *testing.T) {
	site.Needs(t, site.TaskList)
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.SetClock(time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC))
		s.Create(`{"starts_at":"2025-01-02T00:00:00Z","tasks":[{"id":"A","title":"Secret"}]}`)
		for _, path := range []string{"", "/tasks", "/export?format=ctftime"} {
			require.NotContains(t, s.Public().Get(site.Contest+path).Expect(http.StatusOK).Body, "Secret")
			require.Contains(t, s.Get(site.Contest+path).Body, "Secret")
		}
		require.NotContains(t, s.Public().Get("/contests").Body, "Secret")
	})
}
