package controller_test

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/testenv/client"
)

var loadSpec = sync.OnceValues(func() (*openapi3.T, error) {
	openapi3filter.RegisterBodyDecoder("text/event-stream", openapi3filter.JSONBodyDecoder) // the client gives one event
	openapi3filter.RegisterBodyDecoder("text/csv", openapi3filter.PlainBodyDecoder)
	return openapi3.NewLoader().LoadFromFile("openapi.yaml")
})

// findRoute matches on the escaped path, as the server does.
func findRoute(spec *openapi3.T, r *http.Request) (*routers.Route, map[string]string) {
	sent := strings.Split(r.URL.EscapedPath(), "/")
	for path, item := range spec.Paths.Map() {
		params := map[string]string{}
		matches := slices.EqualFunc(strings.Split(path, "/"), sent, func(pattern, segment string) bool {
			name, isParam := strings.CutPrefix(pattern, "{")
			params[strings.TrimSuffix(name, "}")] = segment
			return isParam || pattern == segment
		})
		if operation := item.Operations()[r.Method]; matches && operation != nil {
			return &routers.Route{Spec: spec, Path: path, PathItem: item, Method: r.Method, Operation: operation}, params
		}
	}
	return nil, nil
}

// Validating costs more than serving, so each kind of exchange is validated
// only its first so many times in a test.
const checksOfAKind = 3

var checked sync.Map

// specChecker holds every reply to the OpenAPI file, and every request that
// the server accepted.
func specChecker(t *testing.T) func(*http.Request, string, client.Reply) error {
	spec, err := loadSpec()
	require.NoError(t, err)
	return func(r *http.Request, body string, reply client.Reply) error {
		route, params := findRoute(spec, r)
		if route == nil {
			if reply.Status < http.StatusBadRequest && r.Method != http.MethodOptions && r.Method != http.MethodHead {
				return fmt.Errorf("%s %s is not in openapi.yaml", r.Method, r.URL.Path)
			}
			return nil
		}
		test, _, _ := strings.Cut(t.Name(), "/")
		kind := fmt.Sprint(test, route.Operation.OperationID, reply.Status, slices.Sorted(maps.Keys(r.URL.Query())))
		if n, _ := checked.LoadOrStore(kind, &atomic.Int64{}); n.(*atomic.Int64).Add(1) > checksOfAKind {
			return nil
		}
		r = r.Clone(r.Context())
		r.Body = io.NopCloser(strings.NewReader(body))
		options := &openapi3filter.Options{
			AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, IncludeResponseStatus: true, SkipSettingDefaults: true,
			ExcludeResponseBody: reply.Header.Get("Content-Encoding") != "",
		}
		request := &openapi3filter.RequestValidationInput{Request: r, PathParams: params, Route: route, Options: options}
		if reply.Status < http.StatusBadRequest {
			if err := openapi3filter.ValidateRequest(r.Context(), request); err != nil {
				return err
			}
		}
		return openapi3filter.ValidateResponse(r.Context(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: request, Status: reply.Status, Header: reply.Header,
			Body: io.NopCloser(strings.NewReader(reply.Body)), Options: options,
		})
	}
}

func TestTheOpenAPIFileHasExactlyTheRoutes(t *testing.T) {
	s := sqliteSite(t)
	spec, err := openapi3.NewLoader().LoadFromData([]byte(s.Public().Get("/openapi.yaml").Expect(http.StatusOK).Body))
	require.NoError(t, err)
	require.NoError(t, spec.Validate(t.Context()))
	var served, described []string
	for _, route := range s.router.Routes() {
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
	reply := client.Reply{Status: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Body: `{"user_id":"A"}`}
	require.NoError(t, specChecker(t)(request, "", reply))
	reply.Body = `{"user_id":"A","nick":"x"}`
	require.ErrorContains(t, specChecker(t)(request, "", reply), "nick")
}
