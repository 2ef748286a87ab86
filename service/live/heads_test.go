package live_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestLongRequestsForStreamsShareABudgetThatShortOnesDoNotNeed(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	s.Create(`{}`)
	padding := strings.Repeat("x", 1_000_000)
	open := func() *http.Response {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+site.Contest+"/stream", nil)
		require.NoError(t, err)
		request.Header.Set("X-Padding", padding)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		t.Cleanup(func() { response.Body.Close() })
		return response
	}
	first := open()
	streams := 1
	for ; open().StatusCode == http.StatusOK; streams++ { //nolint:bodyclose // open closes it.
		require.Less(t, streams, 140, "streams hold 140 MB of requests")
	}
	require.Greater(t, streams, 100)
	refusal := s.Public().With("X-Padding", padding).Get(site.Contest + "/stream")
	require.Equal(t, "too_many_watchers", refusal.Problem(http.StatusTooManyRequests).Code)
	s.Public().Get(site.Contest + "/stream").Expect(http.StatusOK)
	s.With("X-Padding", padding).Get(site.Contest + "/stream").Expect(http.StatusOK)

	first.Body.Close()
	site.Await(t, "the room of a closed stream", func() bool {
		return s.Public().With("X-Padding", padding).Get(site.Contest+"/stream").Status == http.StatusOK
	})
}
