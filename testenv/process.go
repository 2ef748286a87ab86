package testenv

import (
	"os"
	"os/exec"
	"runtime"
)

// process is a running child that dies with the test binary where the system
// allows it.
type process struct {
	*os.Process
	exited chan struct{}
	err    error // how it ended; read only after exited is closed
}

func spawn(cmd *exec.Cmd) (*process, error) {
	dieWithParent(cmd)
	p := &process{exited: make(chan struct{})}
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

func (p *process) wait() error {
	<-p.exited
	return p.err
}

func (p *process) kill() {
	_ = p.Kill() // It fails only if the child has already ended.
	<-p.exited
}
