package controller_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/testenv/client"
)

func (s *site) freezeNow() {
	s.Patch(contest, fmt.Sprintf(`{"freeze_at":%q}`, s.now().Format(time.RFC3339Nano))).Expect(http.StatusOK)
}

func TestAFreezeHoldsUntilItIsThawed(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{}`)
		s.score("A", 10)
		s.expectBoard("1 A 10")
		s.freezeNow()
		require.Equal(t, 1, s.Post(scores+"?rank=true", scoreJSON("B", 20)).Result().Entry.Rank)
		s.expectBoard("1 A 10")
		require.Equal(t, 1, s.read(board+"/A").Total)
		s.Get(board + "/B").Problem(http.StatusNotFound)
		require.Equal(t, "1 B 20, 2 A 10", s.read(board+"?view=live&key="+readKey).Entries.String())

		s.Patch(contest, `{"title":"Finals"}`).Expect(http.StatusOK)
		s.Put(contest, `{}`).Expect(http.StatusOK)
		s.Put(contest, `{"freeze_at":null}`).Problem(http.StatusConflict)
		s.expectBoard("1 A 10")

		s.Patch(contest, `{"freeze_at":null}`).Expect(http.StatusOK)
		s.expectBoard("1 B 20, 2 A 10")
		require.Regexp(t, `\n1,B,,20,0,.*\n2,A,,10,0,`, s.Public().Get(contest+"/export").Body)
		s.finishJobs()
		require.Zero(t, s.count("board_scores"), "the frozen board is pruned")
	})
}

// publicView is all that the public can read of a contest, by every GET route
// that the router has.
func (s *site) publicView(contestID string) map[string]string {
	view := map[string]string{}
	for _, route := range s.router.Routes() {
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
				reply := s.instance(len(view)).Public().Get(path)
				view[path] = fmt.Sprint(reply.Status, reply.Header.Get("ETag"), reply.Body)
			}
		}
	}
	return view
}

func TestDuringAFreezeNoPublicRouteShowsAWrite(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		const game = "/contests/default" // so that /v1/scores shows it too
		s.setClock(time.Date(2025, 6, 15, 12, 0, 0, 0, time.UTC))
		s.Put(game, `{"periods":["monthly"],"freeze_at":"2025-06-15T11:00:00Z"}`).Expect(http.StatusCreated)
		s.Put(game+"/entrants/A", `{"divisions":["KR"]}`).Expect(http.StatusNoContent)
		s.Post(game+"/scores/batch", `{"scores":[{"user_id":"A","score":10,"task":"x","at":"2025-06-15T10:00:00Z"},
			{"user_id":"C","score":12,"at":"2025-06-15T10:59:59.999999Z"}]}`).Results()
		s.Put("/contests/series", `{"sources":[{"contest_id":"default","weight":2}]}`).Expect(http.StatusCreated)
		before, seriesBefore := s.publicView("default"), s.publicView("series")
		require.Contains(t, before[game+"/leaderboard"], `"total":2`)
		require.Contains(t, seriesBefore["/contests/series/leaderboard"], `"score":24`)

		s.Put(game+"/entrants/B", `{"divisions":["new","KR"]}`).Expect(http.StatusNoContent)
		s.Post(game+"/scores/batch", `{"scores":[{"user_id":"B","score":20},{"user_id":"A","score":5,"task":"x"},
			{"user_id":"A","score":1,"task":"y","at":"2025-06-15T11:00:00Z"}]}`).Results()
		s.finishJobs()
		require.Equal(t, before, s.publicView("default"))
		require.Equal(t, seriesBefore, s.publicView("series"))

		s.Patch(game, `{"freeze_at":null}`).Expect(http.StatusOK)
		require.NotEqual(t, before["/v1/scores"], s.publicView("default")["/v1/scores"])
	})
}

func TestAPrivateContestNeedsAKey(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{}`)
		s.score("A", 1)
		s.expectBoard("1 A 1")
		s.Patch(contest, `{"private":true}`).Expect(http.StatusOK)
		s.Get(board).Board() // so that a cached copy is there to be leaked
		for path, reply := range s.publicView("c") {
			if strings.HasPrefix(path, contest) && !strings.HasPrefix(path, contest+"/board") { // the page is an empty shell
				require.True(t, strings.HasPrefix(reply, "401"), "%s: %s", path, reply)
			}
		}
		require.NotContains(t, s.Public().Get("/contests").Body, `"c"`)

		reader := s.With("Authorization", "Bearer "+readKey)
		for _, path := range []string{contest, board, board + "/A", contest + "/events", contest + "/hidden"} {
			require.Contains(t, reader.Get(path).Expect(http.StatusOK).Header.Get("Cache-Control"), "private")
			s.Public().Get(path + "?key=" + readKey).Expect(http.StatusOK)
			s.Public().Get(path + "?key=" + client.APIKey).Problem(http.StatusUnauthorized)
		}
		require.Equal(t, 400, s.Put("/contests/series", `{"sources":[{"contest_id":"c","weight":1}]}`).Status)
	})
}

func TestDivisionsAreListedAsTheReaderSeesThem(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{"periods":["daily"]}`)
		s.Put(contest+"/entrants/A", `{"divisions":["KR","학생"]}`).Expect(http.StatusNoContent)
		s.Put(contest+"/entrants/B", `{"divisions":["late"]}`).Expect(http.StatusNoContent)
		s.score("A", 1)
		s.freezeNow()
		s.score("B", 1)
		require.JSONEq(t, `{"divisions":["KR","학생"]}`, s.Public().Get(contest+"/divisions").Body)
		require.JSONEq(t, `{"divisions":["KR","late","학생"]}`, s.Get(contest+"/divisions?view=live").Body)
	})
}
