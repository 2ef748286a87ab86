package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

// documented returns what the group of a pattern matches in the operations manual.
func documented(t *testing.T, pattern string) string {
	page, err := os.ReadFile("../../docs/operations.md")
	require.NoError(t, err)
	match := regexp.MustCompile(pattern).FindSubmatch(page)
	require.NotNil(t, match, "the manual no longer has %s", pattern)
	return string(match[1])
}

func documentedGrants(t *testing.T) string { return documented(t, `GRANT (.*) ON leaderboard\.\*`) }

// refusesToServe returns what an instance prints as it fails to start.
func refusesToServe(t *testing.T, dsn string) string {
	cmd := command(t, t.TempDir(), "serve", "--addr", "127.0.0.1:0", "--mysql", dsn)
	var out strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &out
	require.NoError(t, cmd.Start())
	patience, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	context.AfterFunc(patience, func() { _ = cmd.Process.Kill() }) // it fails only if the process has ended
	require.Error(t, cmd.Wait())
	require.NotContains(t, out.String(), "Serving on")
	return out.String()
}

func TestAMissingGrantFailsTheStart(t *testing.T) {
	t.Parallel()
	server := testkit.SharedMySQL(t)
	root := server.NewDatabase(t)
	succeeds(t, t.TempDir(), "migrate", "--mysql", root)
	for missing, granted := range map[string]string{
		"INSERT": "SELECT, UPDATE, DELETE", "UPDATE": "SELECT, INSERT, DELETE", "DELETE": "SELECT, INSERT, UPDATE",
	} {
		require.Contains(t, refusesToServe(t, server.NewUser(t, root, granted)), missing+" command denied")
	}
	serve(t, t.TempDir(), "--mysql", server.NewUser(t, root, "SELECT, INSERT, UPDATE, DELETE")).stop(t)
}

func TestTheLogNamesWhyMySQLRefusesAWrite(t *testing.T) {
	t.Parallel()
	// Every table is in one file that cannot grow, which is a disk that soon fills.
	server := testkit.StartMySQL(t, "--log-bin=binlog", "--server-id=1", "--sync-binlog=0", "--binlog-format=STATEMENT",
		"--innodb-file-per-table=OFF", "--innodb-data-file-path=ibdata1:12M:autoextend:max:13M")
	dsn := server.NewUser(t, server.NewDatabase(t), "ALL")
	require.Contains(t, refusesToServe(t, dsn), "set binlog_format to ROW")

	server.Exec(t, "SET GLOBAL binlog_format = 'ROW'")
	s := serve(t, t.TempDir(), "--api-key", testkit.APIKey, "--mysql", dsn)
	var reply testkit.Reply
	for batch := 0; batch < 100 && reply.Status != http.StatusServiceUnavailable; batch++ {
		users := make([]string, 400)
		for i := range users {
			users[i] = fmt.Sprintf(`{"user_id":"%d-%d","avatar_url":"https://example.com/%s"}`, batch, i, strings.Repeat("a", 2000))
		}
		reply = s.Post("/users/batch", `{"users":[`+strings.Join(users, ",")+`]}`)
	}
	require.NotContains(t, reply.Problem(http.StatusServiceUnavailable).Detail, "did not answer")

	config, err := mysql.ParseDSN(dsn)
	require.NoError(t, err)
	server.Exec(t, "REVOKE DELETE ON "+config.DBName+".* FROM "+config.User+"@'127.0.0.1'")
	// A session keeps the privileges that it began with.
	for _, id := range strings.Split(server.Value(t, "SELECT GROUP_CONCAT(id) FROM information_schema.processlist WHERE user = '"+config.User+"'"), ",") {
		server.Exec(t, "KILL "+id)
	}
	require.NotContains(t, s.Delete("/users/A").Problem(http.StatusServiceUnavailable).Detail, "did not answer")
	s.stop(t)
	require.Regexp(t, "disk .*is full", s.output.String())
	require.Regexp(t, "lacks a grant.*DELETE command denied", s.output.String())
}

func TestTheDocumentedBackupAndRestoreWorkWithGTIDs(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "mysql")
	testkit.Program(t, "mysqldump")
	server, dir := testkit.StartMySQLWithGTIDs(t), t.TempDir()
	server.Exec(t, "CREATE DATABASE leaderboard")
	dsn := server.NewUser(t, "root@tcp("+server.Addr()+")/leaderboard", documentedGrants(t))
	config, err := mysql.ParseDSN(dsn)
	require.NoError(t, err)
	host, port, _ := strings.Cut(config.Addr, ":")
	// The manual leaves the account to an option file, which these functions replace.
	shell := func(commands string) {
		t.Helper()
		login := fmt.Sprintf("--no-defaults --host=%s --port=%s --user=%s", host, port, config.User)
		cmd := exec.CommandContext(t.Context(), "bash", "-ec", fmt.Sprintf(`
			mysql() { command mysql %[1]s "$@"; }
			mysqldump() { command mysqldump %[1]s "$@"; }
			leaderboard() { %[2]s=1 %[3]q "$@"; }
			%[4]s`, login, asMain, os.Args[0], commands))
		cmd.Dir = dir
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "LEADERBOARD_MYSQL=" + dsn, "LEADERBOARD_REDIS=" + testkit.SharedRedis(t).NewDatabase(t)}
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	export := func() string { return succeeds(t, dir, "export", "--contest", "c", "--mysql", dsn) }

	succeeds(t, dir, "seed", "--contest", "c", "--users", "300", "--mysql", dsn)
	before := export()
	backup := documented(t, "(?s)```bash\n(mysqldump .*?)```")
	if server.IsMariaDB() {
		backup = strings.Replace(backup, documented(t, "On MariaDB, leave out `(.*?)`"), "", 1)
	}
	shell(backup)
	succeeds(t, dir, "seed", "--contest", "c", "--users", "400", "--mysql", dsn)
	require.NotEqual(t, before, export())
	shell(documented(t, "(?s)```bash\n(mysql .*?)```"))
	require.Equal(t, before, export())
}
