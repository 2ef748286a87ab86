package controller_test

import (
	"compress/gzip"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestHeaders(t *testing.T) {
	s := cachedSite(t)
	s.create(`{"cache_size":1}`)
	s.score("A", 2)
	first := s.With("X-Request-Id", "from-a-proxy").Get(board)
	require.Equal(t, "from-a-proxy", first.Header.Get("X-Request-Id"))
	require.Equal(t, "*", first.Header.Get("Access-Control-Allow-Origin"))
	require.Regexp(t, `^redis;dur=[\d.]*[1-9]\d*, db;dur=[\d.]*[1-9]\d*, total;dur=[\d.]+$`, first.Header.Get("Server-Timing"))
	require.Regexp(t, `^[0-9a-f]{16}$`, s.With("X-Request-Id", "two words").Get(board).Header.Get("X-Request-Id"))

	s.score("A", 0) // a new version, and the same body
	holder := s.instance(1).With("If-None-Match", `"other", W/`+first.Header.Get("ETag"))
	require.Empty(t, holder.Get(board).Expect(http.StatusNotModified).Body)
	s.score("B", 1)
	require.Equal(t, "bypass", holder.Get(board).Expect(http.StatusOK).Header.Get("X-Cache"))

	preflight := s.Public().With("Origin", "https://example.com").Do("OPTIONS", board, "").Expect(http.StatusNoContent)
	require.Contains(t, preflight.Header.Get("Access-Control-Allow-Headers"), "If-None-Match")
}

func TestGzipIsForClientsThatAsk(t *testing.T) {
	s := cachedSite(t)
	s.create(`{}`)
	s.ladder(50)
	for _, path := range []string{board, contest + "/events", contest + "/export"} {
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

	tag := s.With("Accept-Encoding", "identity").Get(board).Header.Get("ETag")
	zipping := s.With("Accept-Encoding", "gzip")
	require.Equal(t, "W/"+tag, zipping.Get(board).Header.Get("ETag"), "other bytes must not have the same strong tag")
	same := zipping.With("If-None-Match", "W/"+tag).Get(board).Expect(http.StatusNotModified).Header
	require.Equal(t, []string{"W/" + tag, "Accept-Encoding"}, []string{same.Get("ETag"), same.Get("Vary")})
}
