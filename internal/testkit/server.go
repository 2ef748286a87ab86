package testkit

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/servers"
)

const (
	loopback     = servers.Loopback
	startTimeout = 2 * time.Minute
)

// server gives a test the life cycle that MySQL and Redis have in common.
type server struct {
	inner   *servers.Server
	program string
	dir     string // removed with the server
}

// Addr returns the server's address as host:port.
func (s *server) Addr() string { return s.inner.Addr() }

// Stop kills the server as a crash would, and waits until it is gone.
func (s *server) Stop(t testing.TB) {
	t.Helper()
	require.True(t, s.inner.Kill(), "%s is not running", s.program)
}

// Start starts a stopped server on the same port and folder, and waits until
// it answers.
func (s *server) Start(t testing.TB) {
	t.Helper()
	require.NoError(t, s.start())
}

// Pause freezes the server: connections stay open, and nothing answers.
func (s *server) Pause(t testing.TB) {
	t.Helper()
	Pause(t, s.process(t))
}

// Resume thaws a paused server.
func (s *server) Resume(t testing.TB) {
	t.Helper()
	Resume(t, s.process(t))
}

func (s *server) process(t testing.TB) *os.Process {
	t.Helper()
	p := s.inner.Process()
	require.NotNil(t, p, "%s is not running", s.program)
	return p.Process
}

// launch makes a server in a new temporary folder, and starts it.
func (s *server) launch(program string, create func(dir string) (*servers.Server, error)) (err error) {
	s.program = program
	if s.dir, err = os.MkdirTemp("", program+"-"); err != nil {
		return err
	}
	if s.inner, err = create(s.dir); err == nil {
		err = s.start()
	}
	if err != nil {
		s.close()
	}
	return err
}

func (s *server) start() error {
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	return s.inner.Start(ctx)
}

func (s *server) close() {
	if s.inner != nil {
		s.inner.Kill()
	}
	_ = os.RemoveAll(s.dir) // A leftover in the temporary folder fails no test.
}

// FreePort returns a loopback port for a server's second listener.
func FreePort(t testing.TB) int {
	t.Helper()
	port, err := servers.FreePort()
	require.NoError(t, err)
	return port
}
