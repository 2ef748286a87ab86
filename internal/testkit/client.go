package testkit

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The client calls the HTTP API as an outside program would. It shares no types
// with the service, so it notices when a reply changes.

// APIKey is the key that tests give their servers.
const APIKey = "test-api-key"

// Compression is slow under the race detector, so a test that wants it sends Accept-Encoding itself.
var transport = &http.Client{
	Timeout:   time.Minute,
	Transport: &http.Transport{MaxIdleConnsPerHost: 256, DisableCompression: true},
}

// A Client calls one server. Its methods fail the test, so from another
// goroutine use Try.
type Client struct {
	T      testing.TB
	URL    string
	Header http.Header
	// Check, if set, sees every exchange, and its error fails the call.
	Check func(request *http.Request, body string, reply Reply) error
	// Adapt, if set, gives the body to send in place of each.
	Adapt func(method, path, body string) string
}

// NewClient returns a client that holds the API key.
func NewClient(t testing.TB, url string) Client {
	return Client{T: t, URL: url}.With("Authorization", "Bearer "+APIKey)
}

// With returns a client that also sends a header.
func (c Client) With(name, value string) Client {
	if c.Header = c.Header.Clone(); c.Header == nil {
		c.Header = http.Header{}
	}
	c.Header.Set(name, value)
	return c
}

// Public returns a client with no key.
func (c Client) Public() Client { return Client{T: c.T, URL: c.URL, Check: c.Check, Adapt: c.Adapt} }

// A Reply is a response that has been read.
type Reply struct {
	t      testing.TB
	call   string
	Status int
	Header http.Header
	Body   string
}

// NextEvent returns the data of a stream's next leaderboard event.
func NextEvent(stream *bufio.Reader) ([]byte, error) {
	for previous := ""; ; {
		line, err := stream.ReadString('\n')
		if err != nil {
			return nil, err
		}
		if data, ok := strings.CutPrefix(line, "data: "); ok && previous == "event: leaderboard\n" {
			return []byte(data), nil
		}
		previous = line
	}
}

// Try makes a request and leaves the test alone. Of a stream it reads the first event.
func (c Client) Try(method, path, body string) (Reply, error) {
	if c.Adapt != nil {
		body = c.Adapt(method, path, body)
	}
	request, err := http.NewRequest(method, c.URL+path, strings.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	if c.Header != nil {
		request.Header = c.Header.Clone()
	}
	if body != "" && request.Header.Get("Content-Type") == "" {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := transport.Do(request)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	var text []byte
	if response.Header.Get("Content-Type") == "text/event-stream" {
		text, err = NextEvent(bufio.NewReader(response.Body))
	} else {
		text, err = io.ReadAll(response.Body)
	}
	call := fmt.Sprintf("%s %.200s %.300s", method, path, body)
	reply := Reply{t: c.T, call: call, Status: response.StatusCode, Header: response.Header, Body: string(text)}
	if err == nil && c.Check != nil {
		err = c.Check(request, body, reply)
	}
	return reply, err
}

// Do makes a request.
func (c Client) Do(method, path, body string) Reply {
	c.T.Helper()
	r, err := c.Try(method, path, body)
	require.NoError(c.T, err, r.call)
	return r
}

// Get makes a GET request.
func (c Client) Get(path string) Reply { c.T.Helper(); return c.Do(http.MethodGet, path, "") }

// Put makes a PUT request.
func (c Client) Put(path, body string) Reply { c.T.Helper(); return c.Do(http.MethodPut, path, body) }

// Post makes a POST request.
func (c Client) Post(path, body string) Reply { c.T.Helper(); return c.Do(http.MethodPost, path, body) }

// Patch makes a PATCH request.
func (c Client) Patch(path, body string) Reply {
	c.T.Helper()
	return c.Do(http.MethodPatch, path, body)
}

// Delete makes a DELETE request.
func (c Client) Delete(path string) Reply { c.T.Helper(); return c.Do(http.MethodDelete, path, "") }

// Expect fails the test unless the reply has this status.
func (r Reply) Expect(status int) Reply {
	r.t.Helper()
	require.Equal(r.t, status, r.Status, "%s\n%.500s", r.call, r.Body)
	return r
}

// Decode reads a reply's JSON.
func Decode[T any](r Reply) T {
	r.t.Helper()
	var value T
	require.NoError(r.t, json.Unmarshal([]byte(r.Body), &value), "%s\n%.500s", r.call, r.Body)
	return value
}

// Board reads a 200 reply from a leaderboard route.
func (r Reply) Board() Board { r.t.Helper(); return Decode[Board](r.Expect(http.StatusOK)) }

// Result reads a 200 reply to a score.
func (r Reply) Result() Result { r.t.Helper(); return Decode[Result](r.Expect(http.StatusOK)) }

// Results reads a 200 reply to a batch of scores.
func (r Reply) Results() []Result {
	r.t.Helper()
	return Decode[struct{ Results []Result }](r.Expect(http.StatusOK)).Results
}

// Problem reads an error that must have this status.
func (r Reply) Problem(status int) Problem {
	r.t.Helper()
	require.Equal(r.t, "application/problem+json", r.Expect(status).Header.Get("Content-Type"), r.call)
	return Decode[Problem](r)
}
