package controller_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

// sendChunked makes a request whose body has no stated length, and returns its status and error code.
func sendChunked(s *site.Site, method, path, body string) (status int, code string) {
	request, err := http.NewRequestWithContext(s.T.Context(), method, s.URL+path, io.MultiReader(strings.NewReader(body)))
	require.NoError(s.T, err)
	request.Header, request.TransferEncoding = s.Header.Clone(), []string{"chunked"}
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.T, err)
	defer response.Body.Close()
	var problem testkit.Problem
	if response.StatusCode >= http.StatusBadRequest {
		require.NoError(s.T, json.NewDecoder(response.Body).Decode(&problem))
	}
	return response.StatusCode, problem.Code
}

// The routes come from the router, and the body that each takes from the table of roles.
func TestNoWriteDropsAParameterOrABody(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	s.Check = nil
	spec, err := site.Spec()
	require.NoError(t, err)
	state := func() string {
		return s.Get("/contests/default").Body + s.Get("/contests/default/events?user_id=A").Body +
			s.Get("/contests/default/leaderboard").Body + s.Get("/users/A").Body
	}
	fill := strings.NewReplacer(":id", "default", ":user_id", "A", ":event_id", "e", ":key_id", "{key_id}", ":seq", fmt.Sprint(s.FirstSeq("A")))
	writes := 0
	for _, route := range s.Router.Routes() {
		if route.Method == http.MethodGet || route.Method == http.MethodHead {
			continue
		}
		writes++
		method, path := route.Method, fill.Replace(route.Path)
		described, _ := site.FindRoute(spec, httptest.NewRequest(method, path, http.NoBody))
		require.NotNil(t, described, "%s %s is not in openapi.yaml", method, route.Path)
		row, listed := routes[described.Operation.OperationID]
		require.True(t, listed, "%s needs a row in the table of routes", described.Operation.OperationID)

		resetDefaultContest(s)
		path = withKeyID(s, path)
		before := state()
		surplus := strings.Replace(`{"surplus":1,`+cmp.Or(row.body, "{}")[1:], ",}", "}", 1)
		for _, slip := range []struct{ query, body, code string }{
			{"?surplus=1", row.body, "unknown_parameter"},
			{"?surplus=", row.body, "unknown_parameter"},
			{"?surplus", row.body, "unknown_parameter"},
			{"?surplus=%zz", row.body, "malformed_query"},
			{"", surplus, ""},
			{"", "surplus=1", ""},
			{"", "[]", ""},
		} {
			call := fmt.Sprint(method, " ", path, slip.query, " ", slip.body)
			plain := s.Do(method, path+slip.query, slip.body)
			status, code := sendChunked(s, method, path+slip.query, slip.body)
			assert.Equal(t, http.StatusBadRequest, plain.Status, call)
			assert.Equal(t, http.StatusBadRequest, status, "chunked %s", call)
			assert.Contains(t, plain.Body, slip.code, call)
			assert.Contains(t, code, slip.code, "chunked %s", call)
		}
		for _, header := range []string{"If-Match", "If-None-Match", "If-Unmodified-Since"} {
			reply := s.With(header, "*").Do(method, path, row.body)
			assert.Equal(t, http.StatusBadRequest, reply.Status, "%s %s with %s", method, path, header)
		}
		if described.Operation.Parameters.GetByInAndName("header", "Idempotency-Key") == nil {
			reply := s.With("Idempotency-Key", "k").Do(method, path, row.body)
			assert.Equal(t, http.StatusBadRequest, reply.Status, "%s %s with an Idempotency-Key", method, path)
		}
		assert.Equal(t, before, state(), "%s %s", method, path)

		if s.Partitions <= 1 { // Without a slip it works, and an empty object is as good as no body.
			status, code := sendChunked(s, method, path, cmp.Or(row.body, " {}\n"))
			assert.NotEqual(t, http.StatusBadRequest, status, "%s %s: %s", method, path, code)
		}
	}
	require.Greater(t, writes, 15)
}

func TestASlipInAWriteIsNamedAndDestroysNothing(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	s.Create(`{"periods":["weekly"],"task_boards":true}`)
	s.Post(site.Scores, `{"user_id":"kim","score":1,"task":"L1","event_id":"e"}`).Result()
	s.Put("/users/kim", `{"nickname":"Kim"}`).Expect(http.StatusNoContent)
	s.ExpectRefusals([]site.Refusal{
		{"DELETE", site.Contest + "?period=2026-W51", "", 400, `"period" is not a parameter of this route, which takes none`},
		{"DELETE", site.Board + "/kim?task=L1", "", 400, `"task"`},
		{"DELETE", "/users/kim?erased=true", "", 400, "which takes only erase"},
		{"DELETE", "/users/kim?Erase=true", "", 400, `"Erase"`},
		{"DELETE", "/users/kim?erase=", "", 400, "erase needs a value"},
		{"DELETE", "/users/kim?erase", "", 400, "erase needs a value"},
		{"DELETE", "/users/kim?erase=yes", "", 400, "true or false"},
		{"DELETE", "/users/kim?erase=false&erase=true", "", 400, "once"},
		{"DELETE", "/users/kim", `{"erase":true}`, 400, "takes no body"},
		{"DELETE", "/users/kim", `erase=true`, 400, "takes no body"},
		{"PUT", site.Scores + "/e/void", `{"task":"L1"}`, 400, ""},
	})
	status, _ := sendChunked(s, http.MethodPut, site.Contest+"/sealed", `{"period":"2025-W36"}`)
	require.Equal(t, http.StatusBadRequest, status)
	for _, keys := range [][]string{{"k1", "k2"}, {""}} {
		twice := s.With("Idempotency-Key", "")
		twice.Header["Idempotency-Key"] = keys
		twice.Post(site.Scores, site.ScoreJSON("kim", 1)).Problem(http.StatusBadRequest)
	}
	s.ExpectFeed("", "[{1 score}]")
	require.Equal(t, "Kim", s.Get(site.Board).Board().Entries[0].Nickname)

	require.Zero(t, s.Post(site.Scores+"?rank=&period=", site.ScoreJSON("kim", 1)).Result().Entry.Rank, "these only shape the reply")
	s.Delete("/users/kim?erase=1").Expect(http.StatusNoContent)
	s.ExpectBoard("")
}
