package main

import (
	"database/sql"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

// A composeProject runs the commands of docker-compose.yml without a container
// engine. A temporary folder stands for the containers' files, and the test's
// own servers for the hosts mysql and redis.
type composeProject struct {
	t        *testing.T
	root     string
	Services map[string]struct {
		Entrypoint, Command []string
		Environment         map[string]*string // nil where the user's is not set
	}
}

func newComposeProject(t *testing.T, mysql *testkit.MySQL, redisURL string, variables ...string) *composeProject {
	p := &composeProject{t: t, root: t.TempDir()}
	resolve := exec.Command("docker-compose", "--project-directory", "../..", "--env-file", os.DevNull, "--profile", "k6", "config", "--format", "json")
	resolve.Env = variables
	config, err := resolve.Output()
	require.NoError(t, err)
	local := strings.NewReplacer("$$", "$", "/secrets", p.root, "mysql:3306", mysql.Addr(), "redis://redis:6379", redisURL)
	require.NoError(t, json.Unmarshal([]byte(local.Replace(string(config))), p))

	dockerfile, err := os.ReadFile("../../Dockerfile")
	require.NoError(t, err)
	require.Contains(t, string(dockerfile), "COPY scripts/container.sh /usr/local/sbin/leaderboard")
	for name, target := range map[string]string{"sbin/leaderboard": "../../scripts/container.sh", "bin/leaderboard": os.Args[0]} {
		target, err := filepath.Abs(target)
		require.NoError(t, err)
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(p.root, name)), 0o700))
		require.NoError(t, os.Symlink(target, filepath.Join(p.root, name)))
	}
	// In place of k6, this prints the key that k6 would be given.
	require.NoError(t, os.WriteFile(filepath.Join(p.root, "bin/k6"), []byte("#!/bin/sh\nprintf %s \"$API_KEY\"\n"), 0o700))
	return p
}

// exec is `docker compose exec`, which gives a command the service's
// environment and passes by its entrypoint.
func (p *composeProject) exec(service string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.t.Context(), "env", args...) // env searches the PATH below
	cmd.Dir = p.root
	cmd.Env = []string{asMain + "=1", "GORACE=atexit_sleep_ms=0", "PATH=" + p.root + "/sbin:" + p.root + "/bin:" + os.Getenv("PATH")}
	for name, value := range p.Services[service].Environment {
		if value != nil {
			cmd.Env = append(cmd.Env, name+"="+*value)
		}
	}
	return cmd
}

// up is what a service's container runs.
func (p *composeProject) up(service string) *exec.Cmd {
	s := p.Services[service]
	if s.Entrypoint == nil && service != "secrets" {
		s.Entrypoint = []string{"leaderboard"} // the Dockerfile's
	}
	return p.exec(service, slices.Concat(s.Entrypoint, s.Command)...)
}

func (p *composeProject) output(cmd *exec.Cmd) string {
	out, err := cmd.CombinedOutput()
	require.NoError(p.t, err, "%s", out)
	return string(out)
}

func (p *composeProject) secret(name string) string {
	text, err := os.ReadFile(filepath.Join(p.root, name))
	require.NoError(p.t, err)
	return strings.TrimSpace(string(text))
}

func (p *composeProject) serve() *server {
	cmd := p.up("leaderboard")
	cmd.Env = append(cmd.Env, "LEADERBOARD_ADDR=127.0.0.1:0")
	return startServer(p.t, cmd)
}

func TestTheCommandsOfTheComposeFile(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("docker-compose"); err != nil {
		t.Skip("needs docker-compose on PATH; .ci/run installs it")
	}
	mysql, redisURL := testkit.SharedMySQL(t), testkit.SharedRedis(t).NewDatabase(t)
	root, err := sql.Open("mysql", mysql.NewDatabase(t)+"?multiStatements=true")
	require.NoError(t, err)
	defer root.Close()
	start := func(t *testing.T, variables ...string) *composeProject {
		p := newComposeProject(t, mysql, redisURL, variables...)
		p.output(p.up("secrets"))
		// The image of MySQL does this on its first start.
		_, err := root.Exec(`DROP DATABASE IF EXISTS leaderboard; DROP USER IF EXISTS leaderboard@'127.0.0.1'; CREATE DATABASE leaderboard;
			CREATE USER leaderboard@'127.0.0.1' IDENTIFIED BY '` + p.secret("mysql-password") + `'; GRANT ALL ON leaderboard.* TO leaderboard@'127.0.0.1'`)
		require.NoError(t, err)
		return p
	}

	t.Run("reach the server's MySQL", func(t *testing.T) {
		p := start(t, "USERS=3")
		s := p.serve()
		p.output(p.exec("leaderboard", "leaderboard", "seed", "--contest", "c", "--users", "5"))
		p.output(p.up("seed"))
		require.Equal(t, 5, s.Get("/contests/c/leaderboard").Board().Total)
		require.Equal(t, 3, s.Get("/contests/k6/leaderboard").Board().Total)
		require.Equal(t, p.secret("api-key"), p.output(p.up("k6")))
		s.With("Authorization", "Bearer "+p.secret("api-key")).Post("/contests/c/scores", `{"user_id":"A","score":1}`).Result()
		require.Contains(t, p.output(p.exec("leaderboard", "leaderboard", "verify")), "Everything agrees")
		require.NoDirExists(t, filepath.Join(p.root, "data"))
		s.stop(t)
	})
	t.Run("take the user's keys", func(t *testing.T) {
		p := start(t, "LEADERBOARD_API_KEY=old,new", "LEADERBOARD_READ_KEY=reader")
		s := p.serve()
		require.Equal(t, "new", p.output(p.up("k6")))
		s.With("Authorization", "Bearer old").Put("/contests/c", `{"private":true}`).Expect(http.StatusCreated)
		s.With("Authorization", "Bearer "+p.secret("api-key")).Get("/contests/c").Expect(http.StatusUnauthorized)
		s.Public().Get("/contests/c?key=reader").Expect(http.StatusOK)
		s.stop(t)
	})
}
