package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/servers"
)

// serve is `make run`. It serves until Ctrl-C, and keeps the data.
func serve() {
	const database, shellFile = "leaderboard", ".local/env"
	args, isSet := os.LookupEnv("ARGS")
	if !isSet {
		args = "--demo --compare"
	}
	dir := envText("DATA", ".local/run")
	s := startStores(dir, envCount("MYSQL_PORT", 13306), envCount("REDIS_PORT", 16379))
	dsn := s.database(database)
	say("Their data and logs stay in %s. To start afresh, stop with Ctrl-C and delete that folder", dir)

	shell := servers.Shell{
		ProgramDir: must(filepath.Abs(filepath.Dir(currentProgram))),
		ToolsDir:   must(filepath.Abs(".local/tools/bin")),
		MySQLAddr:  s.mysql.Addr(),
		Database:   database,
		RedisAddr:  s.redis.Addr(),
		URL:        "http://" + envText("LEADERBOARD_ADDR", "127.0.0.1:8080"),
	}
	check(os.MkdirAll(filepath.Dir(shellFile), 0o755))
	check(os.WriteFile(shellFile, []byte(shell.Script()), 0o644))
	say("In another terminal, 'source %s' points leaderboard, mysql, redis-cli and k6 at them", shellFile)

	say("Starting leaderboard serve %s", args)
	cmd := exec.Command(currentProgram, strings.Fields("serve "+args)...)
	cmd.Env = append(os.Environ(), "LEADERBOARD_MYSQL="+dsn, "LEADERBOARD_REDIS=redis://"+s.redis.Addr())
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	check(spawn(cmd).Wait())
}
