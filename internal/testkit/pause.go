package testkit

import (
	"errors"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/servers"
)

// Pause freezes a process: its connections stay open, and it sends nothing. On
// a system that cannot do that, the test is skipped.
func Pause(t testing.TB, p *os.Process) {
	t.Helper()
	switch err := servers.Pause(p); {
	case errors.Is(err, errors.ErrUnsupported):
		t.Skip("this system cannot pause a process")
	case err != nil:
		t.Fatalf("pause process %d: %v", p.Pid, err)
	}
}

// Resume thaws a paused process.
func Resume(t testing.TB, p *os.Process) {
	t.Helper()
	require.NoError(t, servers.Resume(p), "resume process %d", p.Pid)
}
