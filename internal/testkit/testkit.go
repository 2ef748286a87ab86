// Package testkit gives tests a real MySQL and a real Redis.
//
// The servers are the mysqld (MySQL or MariaDB) and redis-server on PATH, each
// on a free loopback port with its data in a temporary folder. A package that
// uses them hands its TestMain to [Main]:
//
//	func TestMain(m *testing.M) { testkit.Main(m) }
//
// Most tests take a database of their own on a server that the whole test
// binary shares:
//
//	dsn := testkit.SharedMySQL(t).BorrowDatabase(t)
//
// A test that stops or pauses a server starts a private one with [StartMySQL]
// or [StartRedis]. [StartReplicatedMySQL] gives a primary and a replica that can
// change places.
//
// A test whose server is not installed is skipped, or fails when
// LEADERBOARD_TEST_SERVERS is "required", as it is under `make test`. With
// -short, every test that needs a server is skipped.
package testkit

import (
	"flag"
	"os"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	sharedMySQL = shared[*MySQL]{launch: func() (*MySQL, error) { return launchMySQL() }}
	sharedRedis = shared[*Redis]{launch: func() (*Redis, error) { return launchRedis("--databases", strconv.Itoa(redisDatabases)) }}
)

// Main runs the tests, stops the shared servers and exits.
func Main(m *testing.M) {
	flag.Parse()
	hasServers := installed(mysqlProgram) && installed(redisProgram)
	if !hasServers && !testing.Short() {
		disableResultCache()
	}
	code := m.Run()
	sharedMySQL.close()
	sharedRedis.close()
	skipped.announce()
	os.Exit(code)
}

// Effort returns the size of a seeded run: a third of the full one with -short, and if
// LEADERBOARD_TEST_EFFORT is "third", as it is under `make test`. Call it from a test,
// since flags are not yet parsed when a package is initialised.
func Effort(full int) int {
	if os.Getenv("LEADERBOARD_TEST_EFFORT") == "third" || testing.Short() {
		return full / 3
	}
	return full
}

// SharedMySQL returns the MySQL of this test binary, starting it on first use.
func SharedMySQL(t testing.TB) *MySQL {
	t.Helper()
	Program(t, mysqlProgram)
	return sharedMySQL.get(t)
}

// SharedRedis returns the Redis of this test binary, starting it on first use.
func SharedRedis(t testing.TB) *Redis {
	t.Helper()
	Program(t, redisProgram)
	return sharedRedis.get(t)
}

// StartMySQL starts a MySQL that lives until the end of the test.
func StartMySQL(t testing.TB, args ...string) *MySQL {
	t.Helper()
	Program(t, mysqlProgram)
	return private(t, func() (*MySQL, error) { return launchMySQL(args...) })
}

// StartRedis starts a Redis that lives until the end of the test.
func StartRedis(t testing.TB, args ...string) *Redis {
	t.Helper()
	Program(t, redisProgram)
	return private(t, func() (*Redis, error) { return launchRedis(args...) })
}

type closer interface{ close() }

func private[S closer](t testing.TB, launch func() (S, error)) S {
	t.Helper()
	server, err := launch()
	require.NoError(t, err)
	t.Cleanup(server.close)
	return server
}

// shared is a server that starts when the first test asks for it.
type shared[S closer] struct {
	launch func() (S, error)

	once    sync.Once
	server  S
	err     error
	running bool
}

func (s *shared[S]) get(t testing.TB) S {
	t.Helper()
	s.once.Do(func() {
		s.server, s.err = s.launch()
		s.running = s.err == nil
	})
	require.NoError(t, s.err)
	return s.server
}

func (s *shared[S]) close() {
	if s.running {
		s.server.close()
	}
}
