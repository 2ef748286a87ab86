package controller_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestAViewKeyReadsAPrivateContestAsThePublicReadsAPublicOne(t *testing.T) {
	t.Parallel()
	s, holding := withScopedKeys(t, "view:c:guest")
	s.SetClock(time.Date(2025, 6, 15, 12, 0, 0, 0, time.UTC))
	s.Create(`{"starts_at":"2025-06-15T10:00:00Z","freeze_at":"2025-06-15T11:00:00Z","task_boards":true}`)
	s.Post(site.Scores+"/batch", `{"scores":[{"user_id":"A","score":1,"task":"x","at":"2025-06-15T10:10:00Z"},
		{"user_id":"cheat","score":5,"at":"2025-06-15T10:20:00Z"},{"user_id":"B","score":9,"task":"x"}]}`).Results()
	s.Put(site.Contest+"/entrants/B", `{"divisions":["late"]}`).Expect(http.StatusNoContent)
	s.Put(site.Contest+"/hidden/cheat", "").Expect(http.StatusNoContent)

	public := map[string]string{}
	for _, path := range []string{
		"/leaderboard?", "/leaderboard?task=x&tasks=true", "/leaderboard/A?around=4", "/leaderboard/B?", "/stream?", "/divisions?",
		"/export?", "/export?format=ctftime", "/search?q=B", "/search?q=cheat", "/tasks?", "/history?",
		"/leaderboard?as_of=2025-06-16T00:00:00Z",
	} {
		public[site.Contest+path] = s.Public().Get(site.Contest + path).Body
	}
	require.Contains(t, public[site.Board+"?"], `"total":1`)
	s.Patch(site.Contest, `{"private":true}`).Expect(http.StatusOK)

	guest := holding("guest")
	for path, want := range public {
		assert.Equal(t, want, guest.Get(path).Body, path)
		linked := guest.Public().Get(path + "&key=guest")
		assert.Equal(t, want, linked.Body, path)
		assert.Contains(t, []string{"private, no-cache", "no-store"}, linked.Header.Get("Cache-Control"), path)
		assert.Equal(t, http.StatusUnauthorized, guest.Public().Get(path).Status, path)
		if live := guest.Get(path + "&view=live"); !isRefusedForPartitions(s, live) {
			assert.Equal(t, http.StatusForbidden, live.Status, path)
		}
	}
}

func TestAViewKeySeesNoTasksBeforeTheStart(t *testing.T) {
	t.Parallel()
	s, holding := withScopedKeys(t, "view:c:guest")
	site.Needs(t, site.TaskList)
	s.Create(`{"private":true,"starts_at":"2999-01-01T00:00:00Z","tasks":[{"id":"A","title":"Secret"}],"task_order":["Secret"]}`)
	require.NotContains(t, holding("guest").Get("/contests?private=true").Expect(http.StatusOK).Body, "Secret")
	for _, path := range []string{"", "/tasks", "/export?format=ctftime"} {
		require.NotContains(t, holding("guest").Get(site.Contest+path).Expect(http.StatusOK).Body, "Secret")
	}
}

func TestAViewKeyMakesNoSeriesOverItsContest(t *testing.T) {
	t.Parallel()
	s, holding := withScopedKeys(t, "view:c:key", "admin:mine:key")
	s.Create(`{"private":true}`)
	reply := holding("key").Put("/contests/mine", `{"private":true,"sources":[{"contest_id":"c","weight":1}]}`)
	require.Contains(t, reply.Problem(http.StatusForbidden).Detail, "sources")
}
