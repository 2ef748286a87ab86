package controller_test

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestTheOpenAPIFileHasExactlyTheRoutes(t *testing.T) {
	s := site.SQLite(t)
	spec, err := openapi3.NewLoader().LoadFromData([]byte(s.Public().Get("/openapi.yaml").Expect(http.StatusOK).Body))
	require.NoError(t, err)
	require.NoError(t, spec.Validate(t.Context()))
	var served, described []string
	for _, route := range s.Router.Routes() {
		if route.Method != http.MethodHead {
			served = append(served, route.Method+" "+regexp.MustCompile(`:(\w+)`).ReplaceAllString(route.Path, "{$1}"))
		}
	}
	for path, item := range spec.Paths.Map() {
		for method := range item.Operations() {
			described = append(described, method+" "+path)
		}
	}
	require.ElementsMatch(t, served, described)
}

func TestTheSpecCheckCatchesAWrongReply(t *testing.T) {
	request, err := http.NewRequest(http.MethodGet, "/users/A", http.NoBody)
	require.NoError(t, err)
	reply := testkit.Reply{Status: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Body: `{"user_id":"A"}`}
	require.NoError(t, site.SpecChecker(t)(request, "", reply))
	reply.Body = `{"user_id":"A","nick":"x"}`
	require.ErrorContains(t, site.SpecChecker(t)(request, "", reply), "nick")
}
