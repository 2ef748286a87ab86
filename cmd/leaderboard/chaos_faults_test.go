package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/toxics"
	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/testenv"
	"github.com/leaderboard-dev/leaderboard/testenv/client"
)

const chaosInstances = 3

// A deployment is real processes, each instance behind proxies of its own.
type deployment struct {
	t         *testing.T
	dir, dsn  string
	mysql     *testenv.ReplicatedMySQL
	redis     *testenv.Redis
	admin     *redis.Client
	flags     [chaosInstances][]string
	instances [chaosInstances]atomic.Pointer[server]
	paused    [chaosInstances]atomic.Bool
	pauses    int // so far
}

func deploy(t *testing.T) *deployment {
	d := &deployment{t: t, dir: t.TempDir(), mysql: testenv.StartReplicatedMySQL(t), redis: testenv.StartRedis(t)}
	d.admin = redis.NewClient(&redis.Options{Addr: d.redis.Addr()})
	t.Cleanup(func() { require.NoError(t, d.admin.Close()) })
	d.dsn = d.mysql.NewDatabase(t)
	for i := range d.instances {
		d.flags[i] = []string{
			"--api-key", client.APIKey,
			"--mysql", strings.Replace(d.dsn, d.mysql.Addr(), startProxy(t, d.mysql.Addr(), "commit", i), 1),
			"--redis", "redis://" + startProxy(t, d.redis.Addr(), "silence", i),
		}
		d.instances[i].Store(serve(t, d.dir, d.flags[i]...))
		t.Cleanup(func() { d.kill(i) })
	}
	return d
}

// anyInstance passes over a paused instance, as a load balancer soon would.
// Otherwise every client would end up waiting for it, and nothing would happen
// behind its back.
func (d *deployment) anyInstance(random *rand.Rand) client.Client {
	i := random.IntN(len(d.instances))
	if d.paused[i].Load() {
		i = (i + 1) % len(d.instances)
	}
	return d.instances[i].Load().Client
}

func (d *deployment) kill(i int) {
	s := d.instances[i].Load()
	_ = s.cmd.Process.Kill() // it fails only if the process has ended
	<-s.ended
	_ = s.cmd.Wait()
	require.NotRegexp(d.t, "DATA RACE|panic", s.output.String())
}

// outage is longer than a reply may be old.
const outage = 1300 * time.Millisecond

// promotionGap is how long the manual asks a switchover to leave no primary.
const promotionGap = 200 * time.Millisecond

// nextPause alternates between two lengths. An instance wakes from the short one
// with its locks. From one of over 8 s it wakes to find that MySQL has taken them.
func (d *deployment) nextPause() time.Duration {
	d.pauses++
	if d.pauses%2 == 1 {
		return outage
	}
	return *chaosPause
}

// Each fault begins and ends. It may single out the instance i.
var faults = []func(d *deployment, i int){
	func(d *deployment, i int) {
		d.kill(i)
		d.instances[i].Store(serve(d.t, d.dir, d.flags[i]...))
	},
	func(d *deployment, _ int) {
		d.mysql.Primary.Stop(d.t)
		d.mysql.Primary.Start(d.t)
	},
	func(d *deployment, _ int) { d.mysql.SwitchOver(d.t, promotionGap) },
	func(d *deployment, i int) {
		process := d.instances[i].Load().cmd.Process
		testenv.Pause(d.t, process)
		hold(&d.paused[i], d.nextPause())
		testenv.Resume(d.t, process)
	},
	func(d *deployment, _ int) { require.NoError(d.t, d.admin.Do(d.t.Context(), "FLUSHALL").Err()) },
	func(d *deployment, _ int) {
		require.NoError(d.t, d.admin.Do(d.t.Context(), "CONFIG", "SET", "maxmemory-policy", "allkeys-random", "maxmemory", "1").Err())
		time.Sleep(outage / 4)
		require.NoError(d.t, d.admin.Do(d.t.Context(), "CONFIG", "SET", "maxmemory", "0").Err())
	},
	func(d *deployment, _ int) {
		d.redis.Pause(d.t)
		time.Sleep(outage)
		d.redis.Resume(d.t)
	},
	func(d *deployment, _ int) { // a restart from an old snapshot
		require.NoError(d.t, d.admin.Do(d.t.Context(), "SAVE").Err())
		time.Sleep(outage / 4)
		d.redis.Stop(d.t)
		d.redis.Start(d.t)
	},
	func(_ *deployment, i int) { hold(&silenced[i], outage) },
	func(_ *deployment, i int) { hold(&cutAtCommit[i], outage/2) },
}

// The toxics stay in place, and these switch them on for one instance.
var silenced, cutAtCommit [chaosInstances]atomic.Bool

func hold(fault *atomic.Bool, d time.Duration) {
	fault.Store(true)
	time.Sleep(d)
	fault.Store(false)
}

func init() {
	toxics.Register("silence", new(silenceToxic))
	toxics.Register("commit", new(commitToxic))
}

// silenceToxic loses what an instance sends.
type silenceToxic struct{ Instance int }

func (x *silenceToxic) Pipe(stub *toxics.ToxicStub) {
	defer stub.Close()
	for chunk := range stub.Input {
		if !silenced[x.Instance].Load() {
			stub.Output <- chunk
		}
	}
}

// commitToxic cuts a connection just before or just after it passes on a COMMIT.
type commitToxic struct{ Instance int }

func (x *commitToxic) Pipe(stub *toxics.ToxicStub) {
	defer stub.Close()
	for chunk := range stub.Input {
		cut := cutAtCommit[x.Instance].Load() && bytes.HasSuffix(chunk.Data, []byte("COMMIT"))
		if !cut || rand.IntN(2) == 0 {
			stub.Output <- chunk
		}
		if cut {
			return
		}
	}
}

// startProxy returns the address of a proxy with one toxic on the way to a server.
func startProxy(t *testing.T, server, toxic string, instance int) string {
	proxy := toxiproxy.NewProxy(toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()), toxic, "127.0.0.1:0", server)
	_, err := proxy.Toxics.AddToxicJson(strings.NewReader(
		fmt.Sprintf(`{"type":%q,"stream":"upstream","attributes":{"Instance":%d}}`, toxic, instance)))
	require.NoError(t, err)
	require.NoError(t, proxy.Start())
	t.Cleanup(proxy.Stop)
	return proxy.Listen
}
