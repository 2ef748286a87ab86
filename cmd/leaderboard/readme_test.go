package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/servers"
)

// Each line of the walk-through is a command. Its comment must be one whole line of its
// output, with … for any text. A command without a comment must print nothing.
func TestSeeItHappenPrintsWhatTheREADMESays(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"curl", "mysql", "redis-cli", "k6"} {
		testkit.Program(t, program)
	}
	readme, err := os.ReadFile("../../README.md")
	require.NoError(t, err)
	block := regexp.MustCompile("(?s)## See it happen.*?```sh\n(.*?)\n```").FindSubmatch(readme)
	require.NotNil(t, block)
	lines := strings.Split(string(block[1]), "\n")

	dir, service := likeMakeRun(t)
	defer service.stop(t)
	const separator = "end of the output"
	script := strings.Join(lines, "\necho '"+separator+"'\n")
	shell, stderr := exec.CommandContext(t.Context(), "bash", "-e", "-o", "pipefail", "-c", script), &bytes.Buffer{}
	shell.Dir, shell.Stderr = dir, stderr
	shell.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GORACE=atexit_sleep_ms=0", asMain + "=1"}
	stdout, err := shell.Output()
	require.NoError(t, err, "%s%s", stdout, stderr)

	outputs := strings.Split(string(stdout), separator+"\n")
	require.Len(t, outputs, len(lines))
	for i, line := range lines {
		_, comment, prints := strings.Cut(line, " # ")
		if !prints {
			require.Empty(t, outputs[i], line)
			continue
		}
		pattern := `(?m)^ *` + strings.ReplaceAll(regexp.QuoteMeta(comment), "…", ".*") + `\r?$`
		require.Regexp(t, pattern, outputs[i], line)
	}
}

// likeMakeRun starts the service as `make run` does, and returns a folder that has what the README uses of a clone.
func likeMakeRun(t *testing.T) (dir string, service *server) {
	dir = t.TempDir()
	dsn, redis := testkit.SharedMySQL(t).NewDatabase(t), testkit.StartRedis(t)
	service = serve(t, dir, "--compare", "--mysql", dsn, "--redis", "redis://"+redis.Addr())
	config, err := mysql.ParseDSN(dsn)
	require.NoError(t, err)
	shell := servers.Shell{
		ProgramDir: t.TempDir(),
		ToolsDir:   t.TempDir(),
		MySQLAddr:  config.Addr,
		Database:   config.DBName,
		RedisAddr:  redis.Addr(),
		URL:        service.URL,
	}
	require.NoError(t, os.Mkdir(filepath.Join(dir, ".local"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, ".local", "env"), []byte(shell.Script()), 0o600))

	program, err := os.Executable()
	require.NoError(t, err)
	require.NoError(t, os.Symlink(program, filepath.Join(shell.ProgramDir, "leaderboard")))
	require.NoError(t, os.CopyFS(filepath.Join(dir, "k6"), os.DirFS("../../k6")))
	return dir, service
}
