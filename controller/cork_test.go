package controller_test

import (
	"net"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/controller"
	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestACorkedConnectionCarriesRepliesOfEverySize(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{}`)
	s.Ladder(900)
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	server := &http.Server{Handler: s.Router}
	go func() { _ = controller.Serve(server, listener) }() // it ends with Close
	defer server.Close()

	corked := testkit.NewClient(t, "http://"+listener.Addr().String()).With("Accept-Encoding", "identity")
	for _, query := range []string{"", "?limit=1", "?limit=40", "?limit=900", ""} {
		require.Equal(t, s.Get(site.Board+query).Body, corked.Get(site.Board+query).Body, query)
		require.Empty(t, corked.Do(http.MethodHead, site.Board+query, "").Expect(http.StatusOK).Body)
	}
}
