package testkit

import (
	"errors"
	"fmt"
	"os"
	"runtime"
)

// openConsole opens an output that reaches whoever ran `go test` without being
// captured by it.
func openConsole() (*os.File, error) {
	if runtime.GOOS == "windows" {
		return os.OpenFile("CONOUT$", os.O_WRONLY, 0)
	}
	if stderr, err := openGoCommandStderr(); err == nil {
		return stderr, nil
	}
	return os.OpenFile("/dev/tty", os.O_WRONLY, 0)
}

// openGoCommandStderr works on Linux only, but there it also serves CI jobs
// and pipelines, which have no terminal.
func openGoCommandStderr() (*os.File, error) {
	parent := fmt.Sprintf("/proc/%d/", os.Getppid())
	if name, err := os.ReadFile(parent + "comm"); err != nil || string(name) != "go\n" {
		return nil, errors.New("not started by the go command")
	}
	stdout, outErr := os.Stat(parent + "fd/1")
	stderr, errErr := os.Stat(parent + "fd/2")
	if err := errors.Join(outErr, errErr); err != nil {
		return nil, err
	}
	// The go command keeps its own offset in a file, and would write its
	// results over whatever we appended.
	if stderr.Mode().IsRegular() && os.SameFile(stdout, stderr) {
		return nil, errors.New("the go command writes its results to the same file")
	}
	return os.OpenFile(parent+"fd/2", os.O_WRONLY|os.O_APPEND, 0)
}
