//go:build unix

package servers

import (
	"errors"
	"os"
	"syscall"
	"time"
)

const pauseTimeout = 30 * time.Second

// Pause freezes a process: its connections stay open, and it sends nothing.
func Pause(p *os.Process) error {
	if err := p.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	// Threads stop one by one, and a late one could still answer a query.
	for deadline := time.Now().Add(pauseTimeout); stopping(p.Pid); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			return errors.New("it did not stop")
		}
	}
	return nil
}

// Resume thaws a paused process.
func Resume(p *os.Process) error { return p.Signal(syscall.SIGCONT) }
