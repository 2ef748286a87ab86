package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"

	json "github.com/go-json-experiment/json/v1"
)

// No client uses a proxy, whatever the environment says.
var (
	// likeCurl opens a connection for each request, and asks for no compression.
	likeCurl = &http.Client{
		Timeout:   10 * time.Minute,
		Transport: &http.Transport{DisableKeepAlives: true, DisableCompression: true},
	}
	// likeBrowser keeps its connections, and accepts gzip.
	likeBrowser = &http.Client{
		Transport: &http.Transport{MaxIdleConnsPerHost: 64, ResponseHeaderTimeout: 2 * time.Minute},
	}
	// impatient hangs up after 2 seconds.
	impatient = &http.Client{Timeout: 2 * time.Second, Transport: likeCurl.Transport}
)

// An api makes requests for the paths below one URL of an instance.
type api struct {
	url, key string
	client   *http.Client
}

type reply struct {
	request string
	status  int
	header  http.Header
	body    string
	took    time.Duration
	err     error
}

// try makes a request that may fail.
func (a api) try(method, path, body string) reply {
	request := must(http.NewRequest(method, a.url+path, strings.NewReader(body)))
	if a.key != "" {
		request.Header.Set("Authorization", "Bearer "+a.key)
	}
	r, began := reply{request: method + " " + a.url + path}, time.Now()
	response, err := a.client.Do(request)
	if r.err = err; err == nil {
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		r.status, r.header, r.body, r.err = response.StatusCode, response.Header, string(text), err
	}
	r.took = time.Since(began)
	return r
}

// failure is nil for a whole reply with a status of 2xx.
func (r reply) failure() error {
	if r.err == nil && r.status/100 != 2 {
		return fmt.Errorf("%s answered %d: %s", r.request, r.status, r.body)
	}
	return r.err
}

func (r reply) isCacheHit() bool { return strings.EqualFold(r.header.Get("X-Cache"), "hit") }

// call makes a request that must succeed.
func (a api) call(method, path, body string) reply {
	r := a.try(method, path, body)
	check(r.failure())
	return r
}

// public returns a client without the key.
func (a api) public() api { return api{url: a.url, client: a.client} }

// get reads as the public does, and must succeed.
func (a api) get(path string) reply { return a.public().call(http.MethodGet, path, "") }

// awaitText waits for a public reply that has the text.
func (a api) awaitText(path, text string) {
	await(text+" at "+a.url+path, 10*time.Minute, 20*time.Millisecond, func() bool {
		return strings.Contains(a.public().try(http.MethodGet, path, "").body, text)
	})
}

// metrics returns a function that looks up one figure of a reading of /metrics.
func (a api) metrics() func(name string) float64 {
	text := a.get("/metrics").body
	return func(name string) float64 {
		_, rest, found := strings.Cut(text, "\n"+name+" ")
		require(found, "/metrics has no %s", name)
		figure, _, _ := strings.Cut(rest, "\n")
		return must(strconv.ParseFloat(figure, 64))
	}
}

// A contest is the API below /contests/ID, for a contest with the users u1 to uN.
type contest struct {
	api
	instance instance
	id       string
	users    int
}

func (i instance) contest(id string, users int) contest {
	return contest{api{i.url + "/contests/" + id, i.key, i.client}, i, id, users}
}

func (c contest) create(settings string) contest {
	c.call(http.MethodPut, "", settings)
	return c
}

func (c contest) randomUser() string { return fmt.Sprint("u", 1+rand.IntN(c.users)) }

// addScore returns the reply unchecked.
func (c contest) addScore(user string, points int) reply {
	return c.try(http.MethodPost, "/scores", fmt.Sprintf(`{"user_id":%q,"score":%d}`, user, points))
}

// These are values of cache_size, in JSON.
const cacheTop, cacheAll = `50`, `"all"`

// useCache returns once a cache of that size answers.
func (c contest) useCache(size string) {
	c.call(http.MethodPatch, "", `{"cache_size":`+size+`}`)
	path := "/leaderboard"
	if size == cacheAll {
		path += "/u1"
	}
	await("the cache to be filled", time.Hour, 500*time.Millisecond, func() bool { return c.get(path).isCacheHit() })
}

// warmUp reads a rank, and returns once the instance holds whatever that makes it hold in memory.
// It returns how long that took.
func (c contest) warmUp() time.Duration {
	return timed(func() {
		c.get("/leaderboard/" + c.randomUser())
		await("the board to be in memory", 10*time.Minute, 50*time.Millisecond, func() bool {
			fills := submatch(`\nleaderboard_memory_fills (\d+)`, c.instance.get("/metrics").body)
			return fills == "" || fills == "0" // A base may have no such metric.
		})
	})
}

// A standing is the reply to a read of a page or of one user's rank.
type standing struct {
	Total              int
	Entry              entry
	Entries, Neighbors []entry
}

type entry struct {
	Rank   int
	UserID string `json:"user_id"`
}

func (r reply) standing() (s standing) {
	check(json.Unmarshal([]byte(r.body), &s))
	return s
}

// size returns the number of users that the service reports.
func (c contest) size() int { return c.get("/leaderboard?limit=1").standing().Total }
