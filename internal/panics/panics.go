// Package panics turns a panic into an error. A panic that leaves its goroutine ends the
// process, so a fault in the work for one contest would stop every other contest too.
package panics

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// ErrPanicked is wrapped by the error that [Catch] makes of a panic.
var ErrPanicked = errors.New("panic")

// Catch returns the error of work. If work panics, the error has the cause and the stack, for the log.
// Work must release its locks in deferred calls, since the process goes on.
func Catch(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v\n%s", ErrPanicked, cause, debug.Stack())
		}
	}()
	return work()
}

// Caught returns a function that calls work through [Catch], such as for an errgroup.
func Caught(work func() error) func() error {
	return func() error { return Catch(work) }
}
