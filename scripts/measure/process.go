package main

import (
	"context"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/servers"
)

// start starts a server that lasts until the program exits. It is patient,
// because MySQL can take minutes to recover a large database.
func start(server *servers.Server) *servers.Server {
	atExit(func() { server.Terminate() })
	ctx, cancel := context.WithTimeout(running, 10*time.Minute)
	defer cancel()
	check(server.Start(ctx))
	return server
}

// spawn starts a command that does not outlive the program.
func spawn(cmd *exec.Cmd) *servers.Process {
	process := must(servers.Spawn(cmd))
	atExit(process.Terminate)
	return process
}

// output runs a command that must succeed, and returns what it printed.
func output(cmd *exec.Cmd) string {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := spawn(cmd).Wait()
	require(err == nil, "%s: %v\n%s", cmd, err, &stderr)
	return strings.TrimSpace(stdout.String())
}

// repeat calls f in the background, with a pause after each call. The function
// that it returns ends the loop, and waits for the last call.
func repeat(pause time.Duration, f func()) (stop func()) {
	ctx, cancel := context.WithCancel(running)
	var loop sync.WaitGroup
	loop.Go(func() {
		for f(); ctx.Err() == nil; f() {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
		}
	})
	return func() {
		cancel()
		loop.Wait()
	}
}

// await polls until done is true, and ends the program once the limit has passed.
func await(what string, limit, pause time.Duration, done func() bool) {
	for began := time.Now(); !done(); time.Sleep(pause) {
		require(time.Since(began) < limit, "waited %v for %s", limit, what)
	}
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}
