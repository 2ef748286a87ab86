package controller_test

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/controller"
	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

// A need is the least that a caller must hold, where the contest is private.
type need string

const (
	needsNothing need = "nothing"
	needsView    need = "view"
	needsRead    need = "read"
	needsReadAll need = "read of *"
	needsScore   need = "score"
	needsKeeper  need = "keeper"
	needsAnyKey  need = "any key in the header"
	needsAdmin   need = "admin"
	needsAll     need = "admin of *"
)

// routes has a row for each operation of the OpenAPI file, with a request that succeeds.
var routes = map[string]struct {
	need
	body string
}{
	"getHomePage": {need: needsNothing}, "getBoardPage": {need: needsNothing}, "getAsset": {need: needsNothing},
	"getDeskPage": {need: needsNothing}, "getOwnKey": {need: needsAnyKey},
	"getOpenAPI": {need: needsNothing}, "getMetrics": {need: needsNothing}, "getHealth": {need: needsNothing},
	"getReadiness": {need: needsNothing}, "listContests": {need: needsNothing}, "getUserEntries": {need: needsNothing},

	"getContest": {need: needsView}, "getLeaderboard": {need: needsView}, "getRank": {need: needsView},
	"watchLeaderboard": {need: needsView}, "exportLeaderboard": {need: needsView}, "listDivisions": {need: needsView},
	"getGameTop": {need: needsView}, "getGameRank": {need: needsView}, "searchLeaderboard": {need: needsView},
	"listTasks": {need: needsView}, "getHistory": {need: needsView}, "listLeagues": {need: needsView},

	"listEvents": {need: needsRead}, "listHidden": {need: needsRead},
	"listEntrants": {need: needsRead}, "getEntrant": {need: needsRead},
	"getUser": {need: needsReadAll},

	"addScore":  {needsScore, `{"user_id":"A","score":1}`},
	"addScores": {needsScore, `{"scores":[{"user_id":"A","score":1}]}`},
	"addPoints": {needsScore, `{"user_id":"A","points":1}`},

	"putContest": {needsAdmin, `{}`}, "patchContest": {needsAdmin, `{}`}, "deleteContest": {need: needsAdmin},
	"seal": {need: needsAdmin}, "unseal": {need: needsAdmin},
	"removeEntry": {need: needsAdmin}, "importFile": {needsAdmin, "user_id,score\nB,1"},
	"listKeys": {need: needsAdmin}, "issueKey": {needsAdmin, `{"role":"view","label":"l"}`}, "revokeKey": {need: needsAdmin},
	"disqualifyUser": {need: needsAdmin}, "requalifyUser": {need: needsAdmin},

	"voidScore": {need: needsKeeper}, "unvoidScore": {need: needsKeeper}, "voidEvent": {need: needsKeeper}, "unvoidEvent": {need: needsKeeper},
	"hideUser": {need: needsKeeper}, "unhideUser": {need: needsKeeper},
	"putEntrant": {needsKeeper, `{"name":"n"}`}, "putEntrants": {needsKeeper, `{"entrants":[{"user_id":"A","listed":true}]}`},

	"putUser": {needsAll, `{}`}, "putUsers": {needsAll, `{"users":[{"user_id":"A"}]}`}, "deleteUser": {need: needsAll},
	"exportUser": {need: needsAll},
}

// scopes says what each scoped key may do in the contest "default". Its key is its own text.
var scopes = map[string][]need{
	"view:default": {needsView}, "view:*": {needsView}, "view:other": nil,
	"read:default": {needsView, needsRead}, "read:*": {needsView, needsRead, needsReadAll}, "read:default-*": nil,
	"score:d*t": {needsScore}, "score:*": {needsScore}, "score:Default": nil,
	"keeper:default": {needsView, needsRead, needsScore, needsKeeper}, "keeper:other": nil,
	"admin:def*": {needsView, needsRead, needsScore, needsKeeper, needsAdmin}, "admin:efault": nil,
	"admin:*": {needsView, needsRead, needsReadAll, needsScore, needsKeeper, needsAdmin, needsAll},
}

// issuedRoles has, for each role of an issued key, a scoped key that may do the same.
var issuedRoles = map[string]string{
	"view": "view:default", "read": "read:default", "score": "score:d*t", "keeper": "keeper:default", "admin": "admin:def*",
}

// withKeyID issues a key for a path that needs one.
func withKeyID(s *site.Site, path string) string {
	if before, needsOne := strings.CutSuffix(path, "{key_id}"); needsOne {
		return before + issueKey(s, "default", "view").KeyID
	}
	return path
}

func withScopedKeys(t *testing.T, texts ...string) (*site.Site, func(key string) testkit.Client) {
	s := site.SQLite(t)
	for _, text := range texts {
		grant, err := controller.ParseScopedKey(text)
		require.NoError(t, err)
		s.ScopedKeys = append(s.ScopedKeys, grant)
	}
	in := s.Start()
	return s, func(key string) testkit.Client { return in.With("Authorization", "Bearer "+key) }
}

// resetDefaultContest makes what the requests of [routes] are about.
func resetDefaultContest(s *site.Site) {
	s.Delete("/contests/default")
	s.Put("/contests/default", `{"private":true,"periods":["monthly"],"league_size":2}`).Expect(http.StatusCreated)
	s.Post("/contests/default/scores", `{"user_id":"A","score":1,"event_id":"e"}`).Result()
	s.Put("/contests/default/entrants/A", `{"name":"a"}`).Expect(http.StatusNoContent)
	s.Put("/users/A", `{"nickname":"a"}`).Expect(http.StatusNoContent)
}

func TestEveryRouteWithEveryRole(t *testing.T) {
	var texts []string
	for scope := range scopes {
		texts = append(texts, scope+":"+scope)
	}
	s, holding := withScopedKeys(t, texts...)
	resetDefaultContest(s)
	spec, err := site.Spec()
	require.NoError(t, err)
	s.Put("/contests/other", `{}`).Expect(http.StatusCreated)
	ofOtherContest := issueKey(s, "other", "admin").Key
	var tried []string
	for pattern, item := range spec.Paths.Map() {
		path := strings.NewReplacer("{id}", "default", "{user_id}", "A", "{event_id}", "e", "{seq}", fmt.Sprint(s.FirstSeq("A")), "{file}", "base.css").Replace(pattern)
		for method, operation := range item.Operations() {
			route, listed := routes[operation.OperationID]
			require.True(t, listed, "%s needs a row in this test", operation.OperationID)
			tried = append(tried, operation.OperationID)
			try := func(c testkit.Client, query string, may []need, refusal int) {
				if strings.HasSuffix(path, "/events") {
					query = cmp.Or(query, "?") + "&partition=0"
				}
				if strings.HasSuffix(path, "/entries") {
					query = cmp.Or(query, "?") + "&board=default"
				}
				if strings.Contains(path, "/disqualified/") {
					s.Put("/contests/default/sealed", "").Expect(http.StatusNoContent)
					defer s.Delete("/contests/default/sealed")
				}
				path := withKeyID(s, path)
				reply, call := c.Do(method, path+query, route.body), fmt.Sprint(method, " ", path, query, " ", c.Header)
				if isKnown := may != nil || refusal == http.StatusForbidden; route.need == needsAnyKey {
					assert.Equal(t, isKnown && query == "", reply.Status == http.StatusOK, call)
					return
				}
				if route.need != needsNothing && !slices.Contains(may, route.need) {
					assert.Equal(t, refusal, reply.Status, call)
					return
				}
				assert.True(t, reply.Status < http.StatusMultipleChoices || isRefusedForPartitions(s, reply), "%s: %d %s", call, reply.Status, reply.Body)
				if method != http.MethodGet {
					resetDefaultContest(s)
				}
			}
			try(holding("").Public(), "", nil, http.StatusUnauthorized)
			try(holding("unknown"), "", nil, http.StatusUnauthorized)
			try(holding(site.ReadKey), "", scopes["read:*"], http.StatusUnauthorized)
			try(holding(testkit.APIKey), "", scopes["admin:*"], 0)
			tryKey := func(role, key string, may []need) {
				if (role == "view" || role == "read") && method == http.MethodGet && route.need != needsAll && route.need != needsAdmin {
					try(holding("").Public(), "?key="+key, may, http.StatusForbidden)
				} else {
					try(holding("").Public(), "?key="+key, nil, http.StatusUnauthorized)
				}
				try(holding(key), "", may, http.StatusForbidden) // This comes last, since a write ends the contest's keys.
			}
			for scope, may := range scopes {
				role, _, _ := strings.Cut(scope, ":")
				tryKey(role, scope, may)
			}
			for role, like := range issuedRoles {
				tryKey(role, issueKey(s, "default", role).Key, scopes[like])
			}
			tryKey("admin", ofOtherContest, nil)
		}
	}
	require.ElementsMatch(t, slices.Collect(maps.Keys(routes)), tried)
}

func TestScopedKeysCannotReachFurtherThroughABody(t *testing.T) {
	s, holding := withScopedKeys(t, "score:c:game", "admin:team-*:team", "read:shared:team")
	s.Create(`{"freeze_at":"2025-01-01T00:00:00Z"}`)
	s.Put("/contests/shared", `{}`).Expect(http.StatusCreated)
	game, team := holding("game"), holding("team")
	game.Post(site.Scores, `{"user_id":"A","score":1,"event_id":"e"}`).Result()
	require.Empty(t, game.Get(site.Board).Board().Entries, "it reads what the public does")
	team.Put("/contests/team-sum", `{"sources":[{"contest_id":"shared","weight":1}]}`).Expect(http.StatusCreated)

	const replacing, outside = `{"user_id":"A","score":0,"replaces":"e"}`, `{"private":true,"sources":[{"contest_id":"c","weight":1}]}`
	for _, reply := range []testkit.Reply{
		game.Post(site.Scores, replacing), game.Post(site.Scores+"/batch", site.BatchJSON([]string{replacing})),
		game.Get(site.Board + "?view=live"), team.Delete("/users/A?erase=true"),
		team.Put("/contests/team-spy", outside), team.Patch("/contests/team-sum", outside),
	} {
		require.Equal(t, "forbidden", reply.Problem(http.StatusForbidden).Code)
	}
	s.ExpectFeed("", "[{1 score}]")
}
