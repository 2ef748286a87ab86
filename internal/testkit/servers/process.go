package servers

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// Process is a running child. On Linux it is killed when its parent dies, so
// that not even a crash leaves it behind.
type Process struct {
	*os.Process
	exited chan struct{}
	err    error // how it ended; read only after exited is closed
}

// Spawn starts a command.
func Spawn(cmd *exec.Cmd) (*Process, error) {
	dieWithParent(cmd)
	p := &Process{exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// To Linux the parent is the thread that forked, not the process, so
		// that thread has to last as long as the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.exited)

		err := cmd.Start()
		started <- err
		if err == nil {
			p.err = cmd.Wait()
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	p.Process = cmd.Process
	return p, nil
}

// Exited is closed once the process has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Wait waits for the process to end, and tells how it did.
func (p *Process) Wait() error {
	<-p.exited
	return p.err
}

// Kill ends the process as a crash would, and waits until it is gone.
func (p *Process) Kill() {
	_ = p.Process.Kill() // It fails only if the child has already ended.
	<-p.exited
}

// Terminate asks the process to end, and waits until it is gone.
func (p *Process) Terminate() {
	if p.Signal(syscall.SIGTERM) != nil {
		p.Kill() // It has already ended, or the system has no such signal.
	}
	_ = Resume(p.Process) // A paused process would never see the signal.
	<-p.exited
}
