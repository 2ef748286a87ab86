package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

// The test binary stands in for the real one when this variable is set.
const asMain = "TEST_RUN_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(asMain) != "" {
		main()
		return
	}
	testkit.Main(m)
}

func command(t *testing.T, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Dir = dir
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "LEADERBOARD_") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	cmd.Env = append(cmd.Env, asMain+"=1", "GORACE=atexit_sleep_ms=0")
	return cmd
}

// succeeds runs a command and returns its standard output.
func succeeds(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd, stderr := command(t, dir, args...), &bytes.Buffer{}
	cmd.Stderr = stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s%s", out, stderr)
	return string(out)
}

// fails runs a command that must not succeed, and returns all it printed.
func fails(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, err := command(t, dir, args...).CombinedOutput()
	require.Error(t, err, "%s", out)
	return string(out)
}

type server struct {
	testkit.Client
	cmd    *exec.Cmd
	output *bytes.Buffer // whole once stop returns
	ended  chan struct{}
}

func serve(t *testing.T, dir string, args ...string) *server {
	return startServer(t, command(t, dir, append([]string{"serve", "--addr", "127.0.0.1:0"}, args...)...))
}

// startServer starts a command that serves, and waits until it does.
func startServer(t *testing.T, cmd *exec.Cmd) *server {
	s := &server{cmd: cmd, output: &bytes.Buffer{}, ended: make(chan struct{})}
	pipe, err := s.cmd.StdoutPipe()
	require.NoError(t, err)
	s.cmd.Stderr = s.cmd.Stdout
	require.NoError(t, s.cmd.Start())
	lines := bufio.NewReader(io.TeeReader(pipe, s.output))
	for {
		line, err := lines.ReadString('\n')
		require.NoError(t, err, s.output.String())
		if url, ok := strings.CutPrefix(strings.TrimSpace(line), "Serving on "); ok {
			s.Client = testkit.NewClient(t, url)
			break
		}
	}
	go func() {
		_, _ = io.Copy(io.Discard, lines)
		close(s.ended)
	}()
	return s
}

func (s *server) stop(t *testing.T) {
	require.NoError(t, s.cmd.Process.Signal(syscall.SIGTERM))
	<-s.ended
	require.NoError(t, s.cmd.Wait(), s.output.String())
}

func TestTheDemoKeepsItsKeyAndItsData(t *testing.T) {
	dir := t.TempDir()
	first := serve(t, dir, "--demo", "--log-level", "debug")
	keyFile := filepath.Join(dir, "data", "api-key")
	info, err := os.Stat(keyFile)
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode().Perm())
	text, err := os.ReadFile(keyFile)
	require.NoError(t, err)
	key := strings.TrimSpace(string(text))
	require.Len(t, first.Get("/contests/1/leaderboard").Board().Entries, 50)
	succeeds(t, dir, "health", "--addr", strings.TrimPrefix(first.URL, "http://"))
	reply := first.With("Authorization", "Bearer "+key).Post("/contests/1/scores", `{"user_id":"mary","score":99999}`)
	reply.Result()
	first.stop(t)
	require.Contains(t, first.output.String(), "request_id="+reply.Header.Get("X-Request-Id"))
	require.NotContains(t, first.output.String(), key)

	second := serve(t, dir, "--demo")
	second.With("Authorization", "Bearer "+key).Post("/contests/1/scores", `{"user_id":"mary","score":1}`).Result()
	require.Equal(t, "mary", second.Get("/contests/1/leaderboard").Board().Entries[0].UserID)
	second.stop(t)
	fails(t, dir, "health", "--addr", strings.TrimPrefix(second.URL, "http://"))
}

func TestAScopedKeyWorksAndIsNotLogged(t *testing.T) {
	s := serve(t, t.TempDir(), "--scoped-key", "admin:team-*:hunter:2", "--log-level", "debug")
	team := s.With("Authorization", "Bearer hunter:2")
	team.Put("/contests/team-1", `{}`).Expect(201)
	team.Put("/contests/other", `{}`).Problem(403)
	s.stop(t)
	require.Contains(t, s.output.String(), "code=forbidden")
	require.NotContains(t, s.output.String(), "hunter")
}

func TestTheDemoLeavesARealContestAlone(t *testing.T) {
	dir := t.TempDir()
	succeeds(t, dir, "seed", "--contest", "1", "--users", "3")
	s := serve(t, dir, "--demo")
	require.Equal(t, 3, s.Get("/contests/1/leaderboard").Board().Total)
	s.stop(t)
	require.Contains(t, s.output.String(), "left alone")
}

func TestBadFlagsNameTheirCauseAndNoSecret(t *testing.T) {
	for mentions, args := range map[string][]string{
		"--api-key":   {"serve", "--addr", "0.0.0.0:0"},
		"--addr":      {"serve", "--addr", "8080"},
		"empty":       {"serve", "--api-key", " "},
		"two colons":  {"serve", "--scoped-key", "hunter2"},
		"its role":    {"serve", "--scoped-key", "hunter2:admin:*"},
		"its pattern": {"serve", "--scoped-key", "admin:[hunter2]:x"},
		"number 2":    {"serve", "--scoped-key", "read:*:hunter2,read:*:"},
		"MySQL DSN":   {"migrate", "--mysql", "mysql://root:hunter2@localhost/db?x"},
		"Redis URL":   {"migrate", "--redis", "redis://:hunter2@host:port"},
		"master_name": {"migrate", "--redis", "redis+sentinel://:hunter2@127.0.0.1:1"},
		"--users":     {"seed", "--contest", "c", "--users", "0"},
		"contest_id":  {"seed", "--contest", "a b", "--users", "1"},
	} {
		out := fails(t, t.TempDir(), args...)
		require.Contains(t, out, mentions)
		require.NotContains(t, out, "hunter2")
		require.NotContains(t, out, "run it again")
	}
}

func TestShutdownAnswersEveryWriteThatItTook(t *testing.T) {
	dir := t.TempDir()
	stores := []string{"--mysql", testkit.SharedMySQL(t).NewDatabase(t), "--redis", testkit.SharedRedis(t).NewDatabase(t)}
	succeeds(t, dir, append([]string{"seed", "--contest", "c", "--users", "100"}, stores...)...)
	args := append([]string{"--api-key", "old", "--api-key", testkit.APIKey}, stores...)
	s := serve(t, dir, args...)

	var answered atomic.Int64
	var writers sync.WaitGroup
	busy := make(chan struct{})
	for range 32 {
		writers.Go(func() {
			for range 10_000 {
				if r, err := s.Try("POST", "/contests/c/scores", `{"user_id":"A","score":1000}`); err != nil || r.Status != 200 {
					return
				}
				if answered.Add(1) == 200 {
					close(busy)
				}
			}
		})
	}
	<-busy
	s.stop(t)
	writers.Wait()

	s = serve(t, dir, args...)
	page := s.Get("/contests/c/leaderboard?limit=1").Board()
	require.Equal(t, fmt.Sprint("1 A ", 1000*answered.Load()), page.Entries.String())
	require.Equal(t, 101, page.Total)
	s.stop(t)
}
