//go:build unix

package testenv

import (
	"errors"
	"os"
	"syscall"
	"time"
)

const suspendTimeout = 30 * time.Second

func suspend(p *os.Process) error {
	if err := p.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	// Threads stop one by one, and a late one could still answer a query.
	for deadline := time.Now().Add(suspendTimeout); stopping(p.Pid); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			return errors.New("it did not stop")
		}
	}
	return nil
}

func resume(p *os.Process) error { return p.Signal(syscall.SIGCONT) }
