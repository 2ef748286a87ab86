package testkit

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// ReplicatedMySQL is a primary and a read-only replica that follows it by GTID,
// behind one address that leads to the primary.
type ReplicatedMySQL struct {
	Primary, Replica *MySQL

	address *movableAddress
	syntax  replicationSyntax
}

// replicationSyntax is what MySQL and MariaDB spell differently.
type replicationSyntax struct {
	follow   string // takes the host and the port of the source
	position string // of all that a server has committed
	await    string // takes a position, and gives 0 once the server has reached it
}

var (
	mysqlReplication = replicationSyntax{
		follow: "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d, SOURCE_USER = 'root', " +
			"SOURCE_AUTO_POSITION = 1, SOURCE_CONNECT_RETRY = 1, SOURCE_RETRY_COUNT = 1000",
		position: "SELECT @@gtid_executed",
		await:    "SELECT WAIT_FOR_EXECUTED_GTID_SET('%s', 120)",
	}
	mariaDBReplication = replicationSyntax{
		follow: "CHANGE MASTER TO MASTER_HOST = '%s', MASTER_PORT = %d, MASTER_USER = 'root', " +
			"MASTER_USE_GTID = slave_pos, MASTER_DEMOTE_TO_SLAVE = 1, MASTER_CONNECT_RETRY = 1",
		position: "SELECT @@gtid_binlog_pos",
		await:    "SELECT MASTER_GTID_WAIT('%s', 120)",
	}
)

// StartMySQLWithGTIDs is [StartMySQL] with a binary log and global transaction ids.
func StartMySQLWithGTIDs(t testing.TB) *MySQL {
	t.Helper()
	return StartMySQL(t, gtidArgs(1)...)
}

// MariaDB always has GTIDs, and ignores the "loose" options that it does not know.
func gtidArgs(serverID int) []string {
	return []string{
		fmt.Sprint("--server-id=", serverID), "--log-bin=binlog", "--sync-binlog=0", "--binlog-format=ROW", "--log-slave-updates=ON",
		"--relay-log=relay", "--loose-gtid-mode=ON", "--loose-enforce-gtid-consistency=ON",
	}
}

// StartReplicatedMySQL starts two servers that live until the end of the test.
func StartReplicatedMySQL(t testing.TB) *ReplicatedMySQL {
	t.Helper()
	r := &ReplicatedMySQL{Primary: StartMySQLWithGTIDs(t), Replica: StartMySQL(t, gtidArgs(2)...), syntax: mysqlReplication}
	if r.Primary.IsMariaDB() {
		r.syntax = mariaDBReplication
	}
	r.address = newMovableAddress(t, r.Primary.Addr())
	r.Replica.Exec(t, "SET GLOBAL read_only = ON")
	r.follow(t)
	return r
}

// Addr returns the address that moves, as host:port.
func (r *ReplicatedMySQL) Addr() string { return r.address.Addr().String() }

// NewDatabase creates a database, and returns a DSN that reaches it through the
// address that moves. The user is not root, whom read_only would not stop.
func (r *ReplicatedMySQL) NewDatabase(t testing.TB) string {
	t.Helper()
	dsn := r.Primary.NewUser(t, r.Primary.NewDatabase(t), "ALL")
	return strings.Replace(dsn, r.Primary.Addr(), r.Addr(), 1)
}

// SwitchOver makes the servers change places, as an operator would. The primary
// becomes read-only and keeps its connections. The replica is promoted once it
// has caught up and the gap has passed, and then the address moves to it.
func (r *ReplicatedMySQL) SwitchOver(t testing.TB, gap time.Duration) {
	t.Helper()
	r.Primary.Exec(t, "SET GLOBAL read_only = ON")
	gapEnds := time.After(gap)
	position := r.Primary.Value(t, r.syntax.position)
	require.Equal(t, "0", r.Replica.Value(t, fmt.Sprintf(r.syntax.await, position)), "the replica did not reach %s", position)
	<-gapEnds
	r.Replica.Exec(t, "STOP REPLICA", "RESET REPLICA ALL", "SET GLOBAL read_only = OFF")
	r.Primary, r.Replica = r.Replica, r.Primary
	r.address.moveTo(r.Primary.Addr())
	r.follow(t)
}

func (r *ReplicatedMySQL) follow(t testing.TB) {
	t.Helper()
	r.Replica.Exec(t, fmt.Sprintf(r.syntax.follow, loopback, r.Primary.inner.Port), "START REPLICA")
}
