package testenv

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"
)

const (
	loopback = "127.0.0.1"

	// Ports come from below the range that systems hand to outgoing
	// connections, so that none takes the port of a server while it is stopped.
	firstPort, portCount = 12000, 20000

	launchAttempts = 5
	startTimeout   = 2 * time.Minute
	probeTimeout   = 2 * time.Second
	probeInterval  = 20 * time.Millisecond
)

var errExited = errors.New("exited before it was ready")

// server is the life cycle that MySQL and Redis have in common.
type server struct {
	program string
	// args gives the command line for the current port.
	args func() []string
	// probe succeeds once this server, and not another on its port, answers.
	probe func(ctx context.Context, pid int) error

	dir  string
	port int

	mu      sync.Mutex
	process *process // nil while stopped
}

// Addr returns the server's address as host:port.
func (s *server) Addr() string {
	return net.JoinHostPort(loopback, strconv.Itoa(s.port))
}

// Stop kills the server as a crash would, and waits until it is gone.
func (s *server) Stop(t testing.TB) {
	t.Helper()
	if !s.stop() {
		t.Fatalf("%s is not running", s.program)
	}
}

// Start starts a stopped server on the same port and folder, and waits until
// it answers.
func (s *server) Start(t testing.TB) {
	t.Helper()
	if err := s.start(); err != nil {
		t.Fatal(err)
	}
}

// Pause freezes the server: connections stay open, and nothing answers.
func (s *server) Pause(t testing.TB) {
	t.Helper()
	s.signal(t, Pause)
}

// Resume thaws a paused server.
func (s *server) Resume(t testing.TB) {
	t.Helper()
	s.signal(t, Resume)
}

func (s *server) signal(t testing.TB, send func(testing.TB, *os.Process)) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.process == nil {
		t.Fatalf("%s is not running", s.program)
	}
	send(t, s.process.Process)
}

// launch starts the server for the first time. Another test binary can take a
// free port before the server binds it, hence the retries.
func (s *server) launch() (err error) {
	for range launchAttempts {
		if s.port, err = freePort(); err != nil {
			return err
		}
		if err = s.start(); !errors.Is(err, errExited) {
			break
		}
	}
	return err
}

func (s *server) start() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.process != nil {
		return fmt.Errorf("%s is already running", s.program)
	}
	log, err := os.Create(filepath.Join(s.dir, "server.log"))
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := exec.Command(s.program, s.args()...)
	cmd.Stdout, cmd.Stderr = log, log
	p, err := spawn(cmd)
	if err != nil {
		return fmt.Errorf("start %s: %w", s.program, err)
	}
	if err := s.awaitReady(p); err != nil {
		p.kill()
		output, _ := os.ReadFile(log.Name())
		return fmt.Errorf("start %s: %w\n%s", s.program, err, output)
	}
	s.process = p
	return nil
}

func (s *server) awaitReady(p *process) error {
	deadline := time.After(startTimeout)
	for {
		ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
		err := s.probe(ctx, p.Pid)
		cancel()
		if err == nil {
			return nil
		}
		select {
		case <-p.exited:
			return errExited
		case <-deadline:
			return fmt.Errorf("not ready after %v: %w", startTimeout, err)
		case <-time.After(probeInterval):
		}
	}
}

// stop reports whether the server was running.
func (s *server) stop() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.process == nil {
		return false
	}
	s.process.kill()
	s.process = nil
	return true
}

func (s *server) close() {
	s.stop()
	_ = os.RemoveAll(s.dir) // A leftover in the temporary folder fails no test.
}

// FreePort returns a loopback port for a server's second listener.
func FreePort(t testing.TB) int {
	t.Helper()
	port, err := freePort()
	if err != nil {
		t.Fatal(err)
	}
	return port
}

func freePort() (port int, err error) {
	for range 100 {
		port = firstPort + rand.IntN(portCount)
		var listener net.Listener
		if listener, err = net.Listen("tcp", net.JoinHostPort(loopback, strconv.Itoa(port))); err == nil {
			return port, listener.Close()
		}
	}
	return 0, fmt.Errorf("find a free port: %w", err)
}
