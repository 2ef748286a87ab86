package controller_test

import (
	"net"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/controller"
	"github.com/leaderboard-dev/leaderboard/testenv/client"
)

func TestACorkedConnectionCarriesRepliesOfEverySize(t *testing.T) {
	s := sqliteSite(t)
	s.create(`{}`)
	s.ladder(900)
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	server := &http.Server{Handler: s.router}
	go func() { _ = controller.Serve(server, listener) }() // it ends with Close
	defer server.Close()

	corked := client.New(t, "http://"+listener.Addr().String()).With("Accept-Encoding", "identity")
	for _, query := range []string{"", "?limit=1", "?limit=40", "?limit=900", ""} {
		require.Equal(t, s.Get(board+query).Body, corked.Get(board+query).Body, query)
		require.Empty(t, corked.Do(http.MethodHead, board+query, "").Expect(http.StatusOK).Body)
	}
}
