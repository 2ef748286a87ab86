package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
)

// A measurement that went wrong has no result, so there is nothing to do with
// an error but stop the servers and report it. The functions here do that from
// any goroutine, and the rest of the program returns no errors.

var (
	// running ends when the program begins to exit.
	running, stopRunning = context.WithCancel(context.Background())

	exitMu   sync.Mutex
	cleanups []func()
)

// atExit adds a cleanup. The newest runs first, and none may call exit.
func atExit(cleanup func()) {
	exitMu.Lock()
	defer exitMu.Unlock()
	cleanups = append(cleanups, cleanup)
}

// exit never unlocks, so the errors that stopping the servers causes in other
// goroutines are not reported.
func exit(status int, message string) {
	exitMu.Lock()
	stopRunning()
	for _, cleanup := range slices.Backward(cleanups) {
		cleanup()
	}
	fmt.Fprint(os.Stderr, message)
	os.Exit(status)
}

// exitOnSignal ignores a second Ctrl-C, which would leave servers behind.
func exitOnSignal() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM)
	exit(128+int((<-signals).(syscall.Signal)), "")
}

// require ends the program with a message unless ok is true.
func require(ok bool, format string, args ...any) {
	if !ok {
		exit(1, "error: "+fmt.Sprintf(format, args...)+"\n")
	}
}

func check(err error) { require(err == nil, "%v", err) }

func must[T any](value T, err error) T {
	check(err)
	return value
}

// say reports progress.
func say(format string, args ...any) { fmt.Fprintf(os.Stderr, "==> "+format+"\n", args...) }
