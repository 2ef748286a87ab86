package main

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/servers"
)

// measureLambda times the function's first and second read of a cached top 50, under AWS's emulator.
func measureLambda() {
	const starts = 20
	const event = `{"version":"2.0","rawPath":"/contests/lambda/leaderboard",` +
		`"requestContext":{"http":{"method":"GET"}}}`
	b := setUp("lambda", "report.md")
	b.serveSeeded("lambda").useCache(cacheTop)
	program := filepath.Join(b.dir, "bootstrap")
	output(exec.Command("env", "CGO_ENABLED=0",
		"go", "build", "-trimpath", "-ldflags", "-s -w", "-o", program, "./cmd/lambda"))
	env := []string{
		"LEADERBOARD_MYSQL=" + b.dsn,
		"LEADERBOARD_REDIS=redis://" + b.redis.Addr(),
		"LEADERBOARD_API_KEY=unused",
	}

	var times [2][]time.Duration
	for range starts {
		emulator := start(servers.Lambda(b.out, must(servers.FreePort()), env, program))
		function := api{url: "http://" + emulator.Addr(), client: likeCurl}
		for i := range times {
			r := function.call(http.MethodPost, servers.LambdaPath, event)
			require(strings.Contains(r.body, `\"rank\":50`), "the function gave no top 50: %s", r.body)
			times[i] = append(times[i], r.took)
		}
		emulator.Terminate()
	}
	b.printf("# The Lambda function, started %d times", starts)
	b.table("The top 50 | Median (ms) | Longest")
	for i, name := range []string{"With a cold start", "The next time"} {
		s := summarize(times[i], 0)
		b.printf("| %s | %.1f | %.1f |", name, s.P50, s.Max)
	}
	b.finish()
}
