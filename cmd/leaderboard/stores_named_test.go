package main

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

// standardError runs a command that must succeed, and returns what it wrote there.
func standardError(t *testing.T, dir, input string, args ...string) string {
	t.Helper()
	cmd, stderr := command(t, dir, args...), &bytes.Buffer{}
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), stderr
	stdout, err := cmd.Output()
	require.NoError(t, err, "%s%s", stdout, stderr)
	require.NotContains(t, string(stdout), "Using")
	return stderr.String()
}

func TestEachCommandNamesItsStores(t *testing.T) {
	t.Parallel()
	const feed = `{"type":"contest","data":{"start_time":"2025-01-01T10:00:00Z","duration":"2:00:00"}}
{"type":"state","data":{"finalized":"2025-01-01T13:00:00Z"}}`
	dir := t.TempDir()
	want := fmt.Sprintf("Using the SQLite file %s, and no cache.\n", filepath.Join("data", "leaderboard.db"))
	for _, step := range []struct{ command, input string }{
		{command: "migrate"},
		{command: "seed --contest c --users 3"},
		{command: "import - --contest c", input: "user_id,score\nmary,1\n"},
		{command: "clics - --contest judged", input: feed},
		{command: "copy --contest c --to wide --partitions 2"},
		{command: "rebuild --contest c"},
	} {
		require.Contains(t, standardError(t, dir, step.input, strings.Fields(step.command)...), want, step.command)
	}
}

func TestStoresAreNamedWithoutTheirPasswords(t *testing.T) {
	t.Parallel()
	database, cache := testkit.SharedMySQL(t), testkit.StartRedis(t)
	config, err := mysql.ParseDSN(database.NewUser(t, database.NewDatabase(t), "ALL"))
	require.NoError(t, err)
	config.Passwd = "hunter2@/"
	database.Exec(t, fmt.Sprintf("ALTER USER %s@'127.0.0.1' IDENTIFIED BY '%s'", config.User, config.Passwd))
	redisURL := "redis://default:hunter2@" + cache.Addr() + "/3?client_name=hunter2"
	args := []string{"migrate", "--mysql", config.FormatDSN(), "--redis", redisURL}

	want := fmt.Sprintf("Using MySQL at %s/%s, and Redis at %s/3.", database.Addr(), config.DBName, cache.Addr())
	require.Equal(t, want+"\n", standardError(t, t.TempDir(), "", args...))
	logged := standardError(t, t.TempDir(), "", append(args, "--log-format", "json")...)
	require.Regexp(t, `^\{"time":"[^"]+","level":"INFO","msg":"\Q`+want+`\E"\}\n$`, logged)
}
