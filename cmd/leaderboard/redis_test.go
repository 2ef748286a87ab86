package main

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

// refusalToServe returns all that a server printed, which must exit with an
// error before it serves.
func refusalToServe(t *testing.T, args ...string) string {
	cmd := command(t, t.TempDir(), append([]string{"serve", "--addr", "127.0.0.1:0"}, args...)...)
	pipe, err := cmd.StdoutPipe()
	require.NoError(t, err)
	cmd.Stderr = cmd.Stdout
	require.NoError(t, cmd.Start())
	var output bytes.Buffer
	for lines := bufio.NewScanner(io.TeeReader(pipe, &output)); lines.Scan(); {
		require.NotContains(t, lines.Text(), "Serving on", output.String())
	}
	require.Error(t, cmd.Wait(), output.String())
	return output.String()
}

func redisAdmin(t *testing.T, server *testkit.Redis) *redis.Client {
	admin := redis.NewClient(&redis.Options{Addr: server.Addr()})
	t.Cleanup(func() { require.NoError(t, admin.Close()) })
	return admin
}

func TestARedisThatCanNeverWorkFailsTheStart(t *testing.T) {
	t.Parallel()
	server := testkit.StartRedis(t,
		"--user", "no-time", "on", ">hunter2", "~*", "+@all", "-time", "-zrevrank",
		"--user", "other-keys", "on", ">hunter2", "~other:*", "+@all")
	sentinel := testkit.StartSentinel(t, "main", server)
	for cause, url := range map[string]string{
		"TIME, ZREVRANK":           "redis://no-time:hunter2@" + server.Addr(),
		"NOPERM":                   "redis://other-keys:hunter2@" + server.Addr(),
		"WRONGPASS":                "redis://no-time:hunter3@" + server.Addr(),
		"DB index is out of range": "redis://" + server.Addr() + "/99",
		"cluster support disabled": "redis+cluster://" + server.Addr(),
		"master_name":              "redis+sentinel://" + sentinel.Addr() + "?master_name=mistyped",
	} {
		t.Run(cause, func(t *testing.T) {
			out := refusalToServe(t, "--redis", url)
			require.Contains(t, out, cause)
			require.NotContains(t, out, "hunter")
			require.NotContains(t, out, "does not answer")
		})
	}
}

func TestTheLogNamesARedisFaultOnce(t *testing.T) {
	t.Parallel()
	fill := func(t *testing.T, server *testkit.Redis) {
		require.NoError(t, redisAdmin(t, server).ConfigSet(t.Context(), "maxmemory", "1").Err())
	}
	for name, test := range map[string]struct {
		fault   func(*testing.T, *testkit.Redis)
		atStart bool
		want    string
	}{
		"away at the start": {atStart: true, want: "does not answer.*connection refused", fault: func(t *testing.T, server *testkit.Redis) { server.Stop(t) }},
		"full at the start": {atStart: true, want: "out of memory.*OOM", fault: fill},
		"full later":        {want: "out of memory.*OOM", fault: fill},
		"TIME taken away": {want: "(?i)refuses.*(ACL|can't run this command)", fault: func(t *testing.T, server *testkit.Redis) {
			require.NoError(t, redisAdmin(t, server).ACLSetUser(t.Context(), "default", "-time").Err())
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := testkit.StartRedis(t, "--maxmemory-policy", "noeviction")
			if test.atStart {
				test.fault(t, server)
			}
			s := serve(t, t.TempDir(), "--api-key", testkit.APIKey, "--redis", "redis://"+server.Addr())
			if !test.atStart {
				test.fault(t, server)
			}
			// Real time: the breaker goes by the clock. A full Redis takes deletions and refuses
			// fills, so the breaker opens and closes again and again in this time.
			for start := time.Now(); time.Since(start) < 2500*time.Millisecond; time.Sleep(50 * time.Millisecond) {
				s.Put("/contests/c", `{}`).Expect(http.StatusCreated)
				for range 4 {
					s.Get("/contests/c/leaderboard").Board()
				}
				s.Delete("/contests/c").Expect(http.StatusNoContent)
			}
			s.stop(t)

			log := s.output.String()
			beforeServing, _, _ := strings.Cut(log, "Serving on")
			if test.atStart {
				require.Regexp(t, test.want, beforeServing)
			}
			require.Regexp(t, test.want, log)
			// The second line is for a call that a busy machine lets time out.
			require.LessOrEqual(t, strings.Count(log, `msg="Redis`), 2, log)
		})
	}
}
