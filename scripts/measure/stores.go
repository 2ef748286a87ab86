package main

import (
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/servers"
)

// stores are a durable MySQL and a Redis that keep their files in one folder.
type stores struct {
	dir          string
	tuning       servers.Tuning
	mysql, redis *servers.Server
	root         *sql.DB // has no default database
}

// startStores takes a port of 0 for any free one.
func startStores(dir string, mysqlPort, redisPort int) stores {
	s := stores{dir: must(filepath.Abs(dir)), tuning: servers.Tuning{
		BufferPool: envText("BUFFER_POOL", "1G"),
		RedoLog:    envText("REDO_LOG", "1G"),
		LogThreads: envText("LOG_THREADS", "OFF"),
	}}
	check(os.MkdirAll(s.dir, 0o755))
	say("Starting MySQL and Redis in %s, which takes longest the first time", dir)
	mysqld := must(servers.FindMysqld())
	s.mysql, s.redis = must(mysqld.Server(s.dir, mysqld.Durable(s.tuning)...)), servers.Redis(s.dir)
	s.mysql.Port, s.redis.Port = mysqlPort, redisPort
	start(s.mysql)
	start(s.redis)
	say("MySQL is at %s, and Redis at %s", s.mysql.Addr(), s.redis.Addr())
	s.root = must(sql.Open("mysql", servers.RootDSN(s.mysql.Addr(), "")))
	return s
}

// database creates a database unless it exists, and returns its DSN.
func (s stores) database(name string) string {
	must(s.root.Exec("CREATE DATABASE IF NOT EXISTS " + name))
	return servers.RootDSN(s.mysql.Addr(), name)
}

func (s stores) redisCLI(args ...string) string {
	return output(exec.Command("redis-cli", append([]string{"-u", "redis://" + s.redis.Addr()}, args...)...))
}

// redisKeys lists the keys of a contest whose names match a pattern, such as "head" or "*".
func (s stores) redisKeys(contestID, pattern string) []string {
	keys := strings.Fields(s.redisCLI("--scan", "--pattern", "leaderboard:*{"+contestID+"}:"+pattern))
	require(len(keys) > 0, "Redis has no key %s of contest %s", pattern, contestID)
	return keys
}

func (s stores) queryInt(query string, args ...any) (n int) {
	check(s.root.QueryRow(query, args...).Scan(&n))
	return n
}

// statementsDuring counts all the statements that MySQL gets during some work.
func (s stores) statementsDuring(work func()) int {
	before := s.status("Questions")
	work()
	return s.status("Questions") - before
}

// rowsWritten counts all that InnoDB has inserted, updated or deleted.
func (s stores) rowsWritten() int {
	return s.status("Innodb_rows_inserted") + s.status("Innodb_rows_updated") + s.status("Innodb_rows_deleted")
}

func (s stores) status(name string) (value int) {
	check(s.root.QueryRow("SHOW GLOBAL STATUS LIKE '"+name+"'").Scan(&name, &value))
	return value
}

// settle waits until MySQL has been seen idle for a second. The servers still
// finish the requests that a load generator hung up on, which would otherwise
// slow whatever is measured next.
func (s stores) settle() {
	const countBusy = "SELECT COUNT(*) FROM information_schema.processlist WHERE db IS NOT NULL AND command <> 'Sleep'"
	lastBusy := time.Now()
	await("MySQL to fall idle", 5*time.Minute, 50*time.Millisecond, func() bool {
		if s.queryInt(countBusy) > 0 {
			lastBusy = time.Now()
		}
		return time.Since(lastBusy) >= time.Second
	})
}
