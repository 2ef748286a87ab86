package testkit

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/servers"
)

const (
	redisProgram = servers.RedisProgram
	// Redis visits even an empty database when it looks for expired keys, so more would cost CPU.
	redisDatabases = 1024
)

// Redis is a Redis server that saves nothing by itself: after Stop and Start
// it is empty, or as it was at the test's last SAVE.
type Redis struct {
	server
	databases atomic.Int64
}

// NewDatabase returns the redis:// URL of a database that no other test has
// used.
func (r *Redis) NewDatabase(t testing.TB) string {
	t.Helper()
	number := r.databases.Add(1)
	require.Less(t, number, int64(redisDatabases), "all Redis databases are used")
	return fmt.Sprintf("redis://%s/%d", r.Addr(), number)
}

// StartClusterNode starts a Redis that is ready to join a cluster.
func StartClusterNode(t testing.TB) *Redis {
	t.Helper()
	return StartRedis(t, "--cluster-enabled", "yes", "--cluster-port", strconv.Itoa(FreePort(t)))
}

// StartSentinel starts a Sentinel that replaces a master by itself.
func StartSentinel(t testing.TB, name string, master *Redis) *Redis {
	t.Helper()
	config := filepath.Join(t.TempDir(), "sentinel.conf")
	text := fmt.Sprintf("sentinel monitor %[1]s %[2]s %[3]d 1\nsentinel down-after-milliseconds %[1]s 2000\nsentinel failover-timeout %[1]s 3000\n",
		name, loopback, master.inner.Port)
	require.NoError(t, os.WriteFile(config, []byte(text), 0o600))
	return private(t, func() (*Redis, error) { return launchRedis(config, "--sentinel") })
}

// launchRedis puts args first, where a configuration file must be.
func launchRedis(args ...string) (*Redis, error) {
	r := &Redis{}
	err := r.launch(redisProgram, func(dir string) (*servers.Server, error) { return servers.Redis(dir, args...), nil })
	return r, err
}
