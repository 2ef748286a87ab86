package servers

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	_ "github.com/go-sql-driver/mysql" // registers the driver
)

// Fast returns the settings for tests. Commits reach the system but not the
// disk, which is enough to survive kill -9.
func (d Mysqld) Fast() []string {
	settings := []string{
		"--innodb-flush-log-at-trx-commit=2",
		"--innodb-doublewrite=OFF",
		// The system has few slots for it, which a dozen servers use up.
		"--innodb-use-native-aio=OFF",
	}
	if d.IsMariaDB() {
		return append(settings, "--innodb-log-file-size=32M")
	}
	return append(settings, "--innodb-redo-log-capacity=32M", "--skip-log-bin")
}

// Tuning is what a durable server leaves to its user, in MySQL's own notation.
type Tuning struct {
	BufferPool, RedoLog string // such as 1G
	LogThreads          string // ON or OFF; MariaDB has no such setting
}

// Durable returns the settings for serving and measuring. Every commit is
// flushed to the redo log and to the binary log.
func (d Mysqld) Durable(tuning Tuning) []string {
	settings := []string{
		"--innodb-buffer-pool-size=" + tuning.BufferPool,
		"--innodb-flush-log-at-trx-commit=1",
		"--log-bin=binlog", "--sync-binlog=1",
		// No replica reads the binary log, so an hour of it is plenty.
		"--binlog-expire-logs-seconds=3600",
		// Several instances of the service may each hold a full pool of connections.
		"--max-connections=500",
	}
	if d.IsMariaDB() {
		return append(settings, "--innodb-log-file-size="+tuning.RedoLog)
	}
	return append(settings, "--innodb-redo-log-capacity="+tuning.RedoLog, "--innodb-log-writer-threads="+tuning.LogThreads)
}

// Server returns a MySQL, not yet started, whose root user has no password. It
// keeps its data under dir, and serves what an earlier server left there.
func (d Mysqld) Server(dir string, settings ...string) (*Server, error) {
	dataDir := filepath.Join(dir, "mysql")
	if err := d.ensureDataDir(dataDir); err != nil {
		return nil, err
	}
	s := &Server{Log: filepath.Join(dir, "mysql.log")}
	s.Command = func() *exec.Cmd {
		// The socket is named relative to the data folder, as its path must be short.
		place := []string{"--bind-address=" + Loopback, "--port=" + strconv.Itoa(s.Port), "--socket=mysqld.sock", "--pid-file=mysqld.pid", "--tmpdir=" + dir}
		return exec.Command(MySQLProgram, slices.Concat(d.BaseArgs(dataDir), place, settings)...)
	}
	s.Probe = func(ctx context.Context, pid int) error {
		// The server writes this file only once the port is its own.
		written, err := os.ReadFile(filepath.Join(dataDir, "mysqld.pid"))
		if err != nil || strings.TrimSpace(string(written)) != strconv.Itoa(pid) {
			return fmt.Errorf("process %d does not listen yet", pid)
		}
		db, err := sql.Open("mysql", RootDSN(s.Addr(), ""))
		if err != nil {
			return err
		}
		defer db.Close()
		return db.PingContext(ctx)
	}
	return s, nil
}

// ensureDataDir makes the folder under another name until it is whole, in case
// the program is interrupted.
func (d Mysqld) ensureDataDir(dataDir string) error {
	if exists(dataDir) {
		return nil
	}
	partial := dataDir + ".new"
	if err := os.RemoveAll(partial); err != nil {
		return err
	}
	if err := os.Mkdir(partial, 0o700); err != nil {
		return err
	}
	if err := d.CreateDataDir(partial); err != nil {
		return err
	}
	return os.Rename(partial, dataDir)
}

// RootDSN returns the go-sql-driver DSN of a database, with no parameters.
func RootDSN(addr, database string) string {
	return fmt.Sprintf("root@tcp(%s)/%s", addr, database)
}
