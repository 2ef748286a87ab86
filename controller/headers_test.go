package controller_test

import (
	"compress/gzip"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/controller"
	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/service"
)

func TestHeaders(t *testing.T) {
	s := site.Cached(t)
	s.Create(`{"cache_size":1}`)
	s.Score("A", 2)
	first := s.With("X-Request-Id", "from-a-proxy").Get(site.Board)
	require.Equal(t, "from-a-proxy", first.Header.Get("X-Request-Id"))
	require.Equal(t, "*", first.Header.Get("Access-Control-Allow-Origin"))
	require.Regexp(t, `^redis;dur=[\d.]*[1-9]\d*, db;dur=[\d.]*[1-9]\d*, total;dur=[\d.]+$`, first.Header.Get("Server-Timing"))
	require.Regexp(t, `^[0-9a-f]{16}$`, s.With("X-Request-Id", "two words").Get(site.Board).Header.Get("X-Request-Id"))

	s.Score("A", 0) // a new version, and the same body
	holder := s.Instance(1).With("If-None-Match", `"other", W/`+first.Header.Get("ETag"))
	require.Empty(t, holder.Get(site.Board).Expect(http.StatusNotModified).Body)
	s.Score(s.UserBeside("A"), 1)
	require.Equal(t, "bypass", holder.Get(site.Board).Expect(http.StatusOK).Header.Get("X-Cache"))

	preflight := s.Public().With("Origin", "https://example.com").Do("OPTIONS", site.Board, "").Expect(http.StatusNoContent)
	require.Contains(t, preflight.Header.Get("Access-Control-Allow-Headers"), "If-None-Match")
}

func TestGzipIsForClientsThatAsk(t *testing.T) {
	s := site.Cached(t)
	s.Create(`{}`)
	s.Ladder(400)
	for _, path := range []string{site.Board, site.Contest + "/events?partition=0", site.Contest + "/export"} {
		plain, zipped := s.With("Accept-Encoding", "gzip;q=0, br").Get(path), s.With("Accept-Encoding", "br, gzip; q=0.5").Get(path)
		require.Empty(t, plain.Header.Get("Content-Encoding"))
		require.Equal(t, "gzip", zipped.Header.Get("Content-Encoding"))
		require.Equal(t, "Accept-Encoding", plain.Header.Get("Vary"))
		reader, err := gzip.NewReader(strings.NewReader(zipped.Body))
		require.NoError(t, err)
		text, err := io.ReadAll(reader)
		require.NoError(t, err)
		require.Equal(t, plain.Body, string(text))
	}

	tag := s.With("Accept-Encoding", "identity").Get(site.Board).Header.Get("ETag")
	zipping := s.With("Accept-Encoding", "gzip")
	require.Equal(t, "W/"+tag, zipping.Get(site.Board).Header.Get("ETag"), "other bytes must not have the same strong tag")
	same := zipping.With("If-None-Match", "W/"+tag).Get(site.Board).Expect(http.StatusNotModified).Header
	require.Equal(t, []string{"W/" + tag, "Accept-Encoding"}, []string{same.Get("ETag"), same.Get("Vary")})
}

// The routes come from the router, so that a new one cannot be left out.
func TestEveryReplySaysHowItMayBeCachedAndWhatItVariesBy(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{}`)
	s.Ladder(50)
	s.Put("/users/u1", `{"nickname":"Ann"}`).Expect(http.StatusNoContent)
	s.Post("/v1/scores", `{"user_id":"u1","points":1}`).Result()
	s.Put("/contests/spare", `{}`).Expect(http.StatusCreated)
	s.Check = nil // one body serves for every route

	routes := append(s.Router.Routes(), gin.RouteInfo{Method: "GET", Path: "/nowhere"}, gin.RouteInfo{Method: "OPTIONS", Path: site.Board},
		gin.RouteInfo{Method: "PUT", Path: site.Board}, gin.RouteInfo{Method: "GET", Path: "/contests/nope"})
	statuses := map[int]bool{}
	for _, route := range routes {
		reads := route.Method == http.MethodGet || route.Method == http.MethodHead
		path := strings.NewReplacer(":id", "c", ":user_id", "u1", ":seq", "1", ":file", "api.js").Replace(route.Path)
		if !reads {
			path = strings.NewReplacer("/c/", "/spare/", "/contests/c", "/contests/new", "u1", "u2").Replace(path)
		}
		for _, caller := range []testkit.Client{s.Public(), s.Client, s.With("If-None-Match", "*")} {
			caller = caller.With("Accept-Encoding", "identity")
			plain := caller.Do(route.Method, path, `{}`)
			statuses[plain.Status] = true
			assert.Regexp(t, `^(no-store|(private, )?no-cache)$`, plain.Header.Get("Cache-Control"), "%s %s: %d", route.Method, path, plain.Status)
			if !reads {
				continue
			}
			for name, value := range map[string]string{
				"Origin": "https://example.com", "Accept-Encoding": "gzip",
				"Accept": "application/vnd.google.protobuf;proto=io.prometheus.client.MetricFamily;encoding=delimited",
			} {
				other := caller.With(name, value).Do(route.Method, path, "")
				assert.Equal(t, plain.Header.Get("Vary"), other.Header.Get("Vary"), path)
				if !slices.Contains(strings.Split(plain.Header.Get("Vary"), ", "), name) {
					assert.Equal(t, lastingHeaders(plain), lastingHeaders(other), "%s varies by %s", path, name)
				}
			}
		}
	}
	require.Subset(t, slices.Collect(maps.Keys(statuses)), []int{200, 201, 204, 304, 400, 401, 404, 405})
}

// lastingHeaders leaves out those that may differ between two equal requests.
func lastingHeaders(r testkit.Reply) http.Header {
	header := r.Header.Clone()
	for _, name := range []string{"Date", "Server-Timing", "X-Request-Id"} {
		header.Del(name)
	}
	return header
}

func TestAPanicInAHandlerIsAnsweredAndEachRequestCountedOnce(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{}`)
	svc := service.New(service.Config{DB: s.Instance(0).DB})
	t.Cleanup(svc.Close)
	svc.Contests = nil // Any use of it panics.
	server := httptest.NewServer(controller.New(controller.Config{Service: svc, Log: slog.New(slog.DiscardHandler)}))
	t.Cleanup(server.Close)
	api := testkit.NewClient(t, server.URL)

	reply := api.Get("/contests")
	assert.Equal(t, "internal", reply.Problem(http.StatusInternalServerError).Code)
	assert.NotEmpty(t, reply.Header.Get("X-Request-Id"))
	api.Get("/nowhere").Problem(http.StatusNotFound)
	assert.Contains(t, api.Get("/metrics").Body, `_count{method="other",route="other",status="404"} 1`+"\n")
}
