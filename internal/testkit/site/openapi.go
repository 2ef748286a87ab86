package site

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

// Spec returns controller/openapi.yaml.
var Spec = sync.OnceValues(func() (*openapi3.T, error) {
	openapi3filter.RegisterBodyDecoder("text/event-stream", openapi3filter.JSONBodyDecoder) // the client gives one event
	openapi3filter.RegisterBodyDecoder("text/html", openapi3filter.PlainBodyDecoder)
	openapi3filter.RegisterBodyDecoder("text/csv", openapi3filter.PlainBodyDecoder)
	openapi3filter.RegisterBodyDecoder("application/jsonl", openapi3filter.PlainBodyDecoder)
	return openapi3.NewLoader().LoadFromFile(filepath.Join(moduleRoot(), "controller", "openapi.yaml"))
})

// moduleRoot climbs from the folder of the package under test to that of go.mod.
func moduleRoot() string {
	dir, _ := os.Getwd() // A wrong folder shows as a missing file.
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// FindRoute returns the operation of a request and its path parameters. It
// matches on the escaped path, as the server does.
func FindRoute(spec *openapi3.T, r *http.Request) (*routers.Route, map[string]string) {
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

// SpecChecker returns a check for a client. It validates replies against the
// OpenAPI file, and also the requests that the server accepted.
func SpecChecker(t testing.TB) func(*http.Request, string, testkit.Reply) error {
	spec, err := Spec()
	require.NoError(t, err)
	return func(r *http.Request, body string, reply testkit.Reply) error {
		route, params := FindRoute(spec, r)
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
