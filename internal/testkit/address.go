package testkit

import (
	"io"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// A movableAddress stands in for a DNS name or a load balancer in front of a
// server. Moving it affects new connections only: the open ones stay with the
// server that they were made to.
type movableAddress struct {
	net.Listener
	target atomic.Pointer[string]
}

func newMovableAddress(t testing.TB, target string) *movableAddress {
	t.Helper()
	listener, err := net.Listen("tcp", net.JoinHostPort(loopback, "0"))
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	a := &movableAddress{Listener: listener}
	a.moveTo(target)
	go func() {
		for {
			client, err := a.Accept()
			if err != nil {
				return
			}
			go a.forward(client)
		}
	}()
	return a
}

func (a *movableAddress) moveTo(target string) { a.target.Store(&target) }

// forward copies both ways until either side closes, and then closes the other.
// That is all a client learns of a failure, as it would behind a real proxy.
func (a *movableAddress) forward(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", *a.target.Load())
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, client)
	}()
	_, _ = io.Copy(client, server)
}
