// Package servers runs private servers on loopback: MySQL, Redis or any other
// program that listens on a port. The tests use it through testkit, and
// `make run` and the measurements through scripts/measure. The service itself
// never does.
package servers

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Loopback is the only address that a server listens on.
const Loopback = "127.0.0.1"

const (
	// Ports come from below the range that systems hand to outgoing
	// connections, so that none takes the port of a server while it is stopped.
	firstPort, portCount = 12000, 20000

	launchAttempts = 5
	probeTimeout   = 2 * time.Second
	probeInterval  = 20 * time.Millisecond
	logLines       = 40 // quoted when a server does not start
)

var errExited = errors.New("exited before it was ready")

// Server is a program that can be stopped, and started again on the same port.
type Server struct {
	// Command gives the command line for the current Port.
	Command func() *exec.Cmd
	// Probe succeeds once this server, and not another on its port, answers.
	Probe func(ctx context.Context, pid int) error
	// Log is the file that takes the server's output.
	Log string
	// Port is where the server listens. The first Start replaces 0 with a free port.
	Port int

	mu      sync.Mutex
	process *Process // nil while stopped
}

// Addr returns the server's address as host:port.
func (s *Server) Addr() string {
	return net.JoinHostPort(Loopback, strconv.Itoa(s.Port))
}

// Process returns the server's process, or nil while it is stopped.
func (s *Server) Process() *Process {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.process
}

// Start starts the server and waits until it answers. The context bounds only
// that wait.
func (s *Server) Start(ctx context.Context) (err error) {
	if s.Port != 0 {
		return s.start(ctx)
	}
	// Another program can take a free port before the server binds it.
	for range launchAttempts {
		if s.Port, err = FreePort(); err != nil {
			return err
		}
		if err = s.start(ctx); !errors.Is(err, errExited) {
			break
		}
	}
	return err
}

func (s *Server) start(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	cmd := s.Command()
	if s.process != nil {
		return fmt.Errorf("%s is already running", cmd.Args[0])
	}
	log, err := os.Create(s.Log)
	if err != nil {
		return err
	}
	defer log.Close()

	cmd.Stdout, cmd.Stderr = log, log
	p, err := Spawn(cmd)
	if err != nil {
		return fmt.Errorf("start %s: %w", cmd.Args[0], err)
	}
	if err := s.awaitReady(ctx, p); err != nil {
		p.Kill()
		return fmt.Errorf("start %s: %w\n%s", cmd.Args[0], err, s.endOfLog())
	}
	s.process = p
	return nil
}

func (s *Server) awaitReady(ctx context.Context, p *Process) error {
	for {
		attempt, cancel := context.WithTimeout(ctx, probeTimeout)
		err := s.Probe(attempt, p.Pid)
		cancel()
		if err == nil {
			return nil
		}
		select {
		case <-p.exited:
			return errExited
		case <-ctx.Done():
			return fmt.Errorf("not ready (%w): %w", ctx.Err(), err)
		case <-time.After(probeInterval):
		}
	}
}

func (s *Server) endOfLog() string {
	output, _ := os.ReadFile(s.Log)
	lines := strings.SplitAfter(string(output), "\n")
	return strings.Join(lines[max(0, len(lines)-logLines):], "")
}

// Kill ends the server as a crash would, and reports whether it was running.
func (s *Server) Kill() bool { return s.end((*Process).Kill) }

// Terminate shuts the server down in order, and reports whether it was running.
func (s *Server) Terminate() bool { return s.end((*Process).Terminate) }

func (s *Server) end(how func(*Process)) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.process == nil {
		return false
	}
	how(s.process)
	s.process = nil
	return true
}

// FreePort returns a loopback port that nothing listens on.
func FreePort() (port int, err error) {
	for range 100 {
		port = firstPort + rand.IntN(portCount)
		var listener net.Listener
		if listener, err = net.Listen("tcp", net.JoinHostPort(Loopback, strconv.Itoa(port))); err == nil {
			return port, listener.Close()
		}
	}
	return 0, fmt.Errorf("find a free port: %w", err)
}
