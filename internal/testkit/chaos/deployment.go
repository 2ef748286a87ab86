package chaos

import (
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

const instanceCount = 3

// A deployment is a replicated MySQL, a Redis and the instances, all of them real
// processes. Each instance reaches the stores through proxies of its own, so that
// a network fault can hit one instance alone.
type deployment struct {
	t         *testing.T
	config    Config
	dsn       string
	mysql     *testkit.ReplicatedMySQL
	redis     *testkit.Redis
	admin     *redis.Client // goes around the proxies
	flags     [instanceCount][]string
	instances [instanceCount]atomic.Pointer[Instance]
	paused    [instanceCount]atomic.Bool
	pauses    int // how many there have been
	trimmings []*Trimming
}

func deploy(t *testing.T, config Config) *deployment {
	d := &deployment{t: t, config: config, mysql: testkit.StartReplicatedMySQL(t), redis: testkit.StartRedis(t)}
	d.admin = redis.NewClient(&redis.Options{Addr: d.redis.Addr()})
	t.Cleanup(func() { require.NoError(t, d.admin.Close()) })
	d.dsn = d.mysql.NewDatabase(t)
	for i := range d.instances {
		d.flags[i] = []string{
			"--api-key", testkit.APIKey,
			"--mysql", strings.Replace(d.dsn, d.mysql.Addr(), startProxy(t, d.mysql.Addr(), "commit", i), 1),
			"--redis", "redis://" + startProxy(t, d.redis.Addr(), "silence", i),
		}
		if i == instanceCount-1 { // The database then answers its ranks.
			d.flags[i] = append(d.flags[i], "--board-memory", "0")
		}
		d.start(i)
		t.Cleanup(func() { d.kill(i) })
	}
	return d
}

func (d *deployment) start(i int) {
	instance := d.config.Serve(d.flags[i]...)
	d.instances[i].Store(&instance)
}

func (d *deployment) kill(i int) {
	instance := d.instances[i].Load()
	_ = instance.Process.Kill() // It fails only if the process has ended.
	require.NotRegexp(d.t, "DATA RACE|panic", instance.Wait())
}

func (d *deployment) anyInstance(random *rand.Rand) testkit.Client {
	return d.instanceFrom(random.IntN(len(d.instances)))
}

// instanceFrom passes over a paused instance, as a load balancer soon would.
// Otherwise every client would end up waiting for it, and nothing would change
// while it was paused.
func (d *deployment) instanceFrom(i int) testkit.Client {
	if d.paused[i].Load() {
		i = (i + 1) % len(d.instances)
	}
	return d.instances[i].Load().Client
}

// insist sends a request that is safe to repeat, until it succeeds.
func (d *deployment) insist(method, path, body string) testkit.Reply {
	for i, began := 0, time.Now(); ; i++ {
		reply, err := d.instanceFrom(i%instanceCount).Try(method, path, body)
		if err == nil && reply.Status < http.StatusMultipleChoices {
			return reply
		}
		require.Less(d.t, time.Since(began), writePatience, "%s %s never succeeded: %v %s", method, path, err, reply.Body)
		time.Sleep(50 * time.Millisecond)
	}
}
