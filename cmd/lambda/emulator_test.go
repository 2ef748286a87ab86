package main

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/servers"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

// The test binary stands in for the function when this variable is set.
const asMain = "TEST_RUN_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(asMain) != "" {
		main()
		return
	}
	testkit.Main(m)
}

// An emulated is the function under AWS's emulator.
type emulated struct {
	t       *testing.T
	url     string
	pidFile string
}

// emulate puts the function on the stores of a site, whose instance has migrated them.
func emulate(t *testing.T, s *site.Site, env ...string) *emulated {
	if runtime.GOOS != "linux" {
		t.Skip("AWS's emulator runs only on Linux")
	}
	testkit.Program(t, servers.LambdaProgram)
	program, err := os.Executable()
	require.NoError(t, err)
	dir := t.TempDir()
	e := &emulated{t: t, pidFile: filepath.Join(dir, "pid")}
	env = append(env, asMain+"=1", "LEADERBOARD_MYSQL="+s.DSN, "LEADERBOARD_REDIS="+s.Redis.URL, "LEADERBOARD_API_KEY=other,"+testkit.APIKey)
	server := servers.Lambda(dir, testkit.FreePort(t), env, "/bin/sh", "-c", `echo $$ >"$1"; exec "$0"`, program, e.pidFile)
	require.NoError(t, server.Start(t.Context()))
	t.Cleanup(func() {
		if _, err := os.Stat(e.pidFile); err == nil {
			_ = e.process().Kill() // It fails only if the function has ended.
		}
		server.Kill()
		log, _ := os.ReadFile(server.Log)
		require.NotRegexp(t, "DATA RACE|panic|"+testkit.APIKey, string(log))
	})
	e.url = "http://" + server.Addr() + servers.LambdaPath
	return e
}

func (e *emulated) process() *os.Process {
	text, err := os.ReadFile(e.pidFile)
	require.NoError(e.t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	require.NoError(e.t, err)
	process, err := os.FindProcess(pid)
	require.NoError(e.t, err)
	return process
}

// invoke may be called from any goroutine.
func invoke[Event any](e *emulated, event Event) string {
	payload, err := json.Marshal(event)
	assert.NoError(e.t, err)
	response, err := http.Post(e.url, "application/json", bytes.NewReader(payload))
	if !assert.NoError(e.t, err) {
		return ""
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	assert.NoError(e.t, err)
	return string(reply)
}

// A format invokes the function as one of AWS's front ends would for a request.
type format func(e *emulated, r *http.Request, body []byte) string

func asRESTAPI(e *emulated, r *http.Request, body []byte) string {
	return invoke(e, events.APIGatewayProxyRequest{
		Resource: "/{proxy+}", Path: r.URL.EscapedPath(), HTTPMethod: r.Method, MultiValueHeaders: r.Header, MultiValueQueryStringParameters: r.URL.Query(),
		Body: string(body), RequestContext: events.APIGatewayProxyRequestContext{Stage: "prod"},
	})
}

func asFunctionURL(e *emulated, r *http.Request, body []byte) string {
	return invoke(e, events.LambdaFunctionURLRequest{
		Version: "2.0", RawPath: r.URL.EscapedPath(), RawQueryString: r.URL.RawQuery, Headers: lowerCase(r.Header),
		Body: base64.StdEncoding.EncodeToString(body), IsBase64Encoded: true,
		RequestContext: events.LambdaFunctionURLRequestContext{
			DomainName: functionURLDomain, HTTP: events.LambdaFunctionURLRequestContextHTTPDescription{Method: r.Method},
		},
	})
}

func lowerCase(header http.Header) map[string]string {
	values := map[string]string{}
	for name, list := range header {
		values[strings.ToLower(name)] = strings.Join(list, ",")
	}
	return values
}

// behind returns a client of a gateway in front of the function. Its replies are checked against the OpenAPI file.
func (e *emulated) behind(send format) testkit.Client {
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(e.t, err)
		var reply events.APIGatewayV2HTTPResponse
		text := send(e, r, body)
		if !assert.NoError(e.t, json.Unmarshal([]byte(text), &reply), "%.300s", text) || !assert.NotZero(e.t, reply.StatusCode, "%.300s", text) {
			reply.StatusCode = http.StatusBadGateway
		}
		for name, value := range reply.Headers {
			w.Header().Set(name, value)
		}
		if body = []byte(reply.Body); reply.IsBase64Encoded {
			body, err = base64.StdEncoding.DecodeString(reply.Body)
			assert.NoError(e.t, err)
		}
		w.WriteHeader(reply.StatusCode)
		_, _ = w.Write(body) // The client reports what it misses.
	}))
	e.t.Cleanup(gateway.Close)
	c := testkit.NewClient(e.t, gateway.URL)
	c.Check = site.SpecChecker(e.t)
	return c
}
