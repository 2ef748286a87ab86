package site

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/servers"
)

// A Keyspace is a Vitess of two shards, each with a tablet and a MySQL of its own.
type Keyspace struct {
	DSN string // of vtgate

	t       *testing.T
	dir     string
	topo    []string // the flags by which each program finds etcd
	tablets []*servers.Server
}

// StartKeyspace needs the programs that `make test-matrix ENGINES=shards` builds.
func StartKeyspace(t *testing.T, vschemaFile string) *Keyspace {
	if os.Getenv("LEADERBOARD_TEST_SHARDS") == "" {
		t.Skip("it needs Vitess; run make test-matrix ENGINES=shards")
	}
	dir, err := os.MkdirTemp("", "vitess-")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	require.NoError(t, os.Chmod(dir, 0o777)) // The programs may run as another user.
	k := &Keyspace{t: t, dir: dir}

	peers := "http://" + net.JoinHostPort(servers.Loopback, k.port())
	etcd := k.start("etcd", func(addr, _ string) []string {
		return []string{"etcd", "--data-dir", filepath.Join(dir, "etcd"), "--listen-client-urls", "http://" + addr, "--advertise-client-urls", "http://" + addr,
			"--listen-peer-urls", peers, "--initial-advertise-peer-urls", peers, "--initial-cluster", "default=" + peers}
	})
	k.topo = []string{"--topo-implementation", "etcd2", "--topo-global-server-address", etcd.Addr(), "--topo-global-root", "/global"}
	k.control("AddCellInfo", "--root", "/zone", "--server-address", etcd.Addr(), "zone")
	k.control("CreateKeyspace", "k")
	for i, shard := range vitessShards {
		k.tablets = append(k.tablets, k.startTablet(i, shard))
		k.promote(i)
	}
	k.control("ApplyVSchema", "--vschema-file", vschemaFile, "k")
	// Schema tracking would refuse writes for a moment after the migrations.
	gate := k.start("vtgate", func(_, port string) []string {
		return slices.Concat([]string{"vtgate"}, k.topo, k.listening(k.port()), strings.Fields(`--cell zone --cells-to-watch zone --tablet-types-to-wait PRIMARY
			--transaction-mode SINGLE --schema-change-signal=false --mysql-auth-server-impl none --mysql-server-bind-address `+servers.Loopback+` --mysql-server-port `+port))
	})
	k.DSN = fmt.Sprintf("root@tcp(%s)/k", gate.Addr())
	return k
}

func (k *Keyspace) startTablet(i int, shard string) *servers.Server {
	server := testkit.StartMySQLWithGTIDs(k.t)
	config, err := mysql.ParseDSN(server.NewDatabase(k.t))
	require.NoError(k.t, err)
	server.Exec(k.t, "CREATE USER vitess@'127.0.0.1' IDENTIFIED BY 'vitess'", "GRANT ALL ON *.* TO vitess@'127.0.0.1' WITH GRANT OPTION")
	host, mysqlPort, _ := net.SplitHostPort(server.Addr())
	flags := strings.Fields(fmt.Sprintf(`--unmanaged --tablet-path zone-%d --tablet-hostname %s --init-keyspace k --init-shard=%s --init-tablet-type replica
		--init-db-name-override %s --db-host %[2]s --db-port %[5]s --service-map grpc-queryservice,grpc-tabletmanager --health-check-interval 1s`,
		i+1, host, shard, config.DBName, mysqlPort))
	for _, role := range []string{"app", "dba", "allprivs", "filtered", "repl", "appdebug"} {
		flags = append(flags, "--db-"+role+"-user", "vitess", "--db-"+role+"-password", "vitess")
	}
	listening := k.listening(k.port())
	return k.start(fmt.Sprint("vttablet-", i), func(_, port string) []string {
		return slices.Concat([]string{"vttablet"}, k.topo, listening, flags, []string{"--grpc-port", port})
	})
}

func (k *Keyspace) promote(shard int) {
	k.control("TabletExternallyReparented", fmt.Sprint("zone-", shard+1))
}

// StopShard kills the tablet of shard 0 or 1, as a crash would.
func (k *Keyspace) StopShard(shard int) { require.True(k.t, k.tablets[shard].Kill()) }

// StartShard starts it again. It takes vtgate a moment to notice.
func (k *Keyspace) StartShard(shard int) {
	k.launch(k.tablets[shard])
	k.promote(shard)
}

func (k *Keyspace) port() string { return strconv.Itoa(testkit.FreePort(k.t)) }

func (k *Keyspace) listening(webPort string) []string {
	return []string{"--bind-address", servers.Loopback, "--grpc-bind-address", servers.Loopback, "--port", webPort}
}

func (k *Keyspace) control(args ...string) {
	output, err := exec.Command("vtctldclient", slices.Concat([]string{"--server", "internal"}, k.topo, args)...).CombinedOutput()
	require.NoError(k.t, err, "%s\n%s", args, output)
}

// start runs a program until the test ends, and waits until it listens on the port that it is given.
func (k *Keyspace) start(name string, commandLine func(addr, port string) []string) *servers.Server {
	server := &servers.Server{Log: filepath.Join(k.dir, name+".log")}
	server.Command = func() *exec.Cmd {
		args := commandLine(server.Addr(), strconv.Itoa(server.Port))
		if os.Geteuid() == 0 { // Vitess refuses to run as root.
			args = append([]string{"setpriv", "--reuid=nobody", "--clear-groups", "--pdeathsig=KILL"}, args...)
		}
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Env = append(os.Environ(), "HOME="+k.dir, "VTDATAROOT="+k.dir)
		return cmd
	}
	server.Probe = server.Listens
	k.t.Cleanup(func() { server.Kill() })
	k.launch(server)
	return server
}

func (k *Keyspace) launch(server *servers.Server) {
	ctx, cancel := context.WithTimeout(k.t.Context(), 2*time.Minute)
	defer cancel()
	require.NoError(k.t, server.Start(ctx))
}
