package testenv

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	_ "github.com/go-sql-driver/mysql" // registers the "mysql" driver
)

const mysqlProgram = "mysqld"

// MySQL is a MySQL or MariaDB server whose root user has no password. What it
// has committed survives Stop.
type MySQL struct {
	server
	databases atomic.Int64
}

// NewDatabase creates an empty database and returns its go-sql-driver DSN,
// with no parameters. The database lasts as long as the server.
func (m *MySQL) NewDatabase(t testing.TB) string {
	t.Helper()
	name := fmt.Sprintf("test_%d", m.databases.Add(1))
	db, err := sql.Open("mysql", m.dsn(""))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec("CREATE DATABASE " + name); err != nil {
		t.Fatalf("create database %s: %v", name, err)
	}
	return m.dsn(name)
}

func (m *MySQL) dsn(database string) string {
	return fmt.Sprintf("root@tcp(%s)/%s", m.Addr(), database)
}

func launchMySQL(args ...string) (*MySQL, error) {
	mysqld, err := findMySQLD()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "mysqld-")
	if err != nil {
		return nil, err
	}
	dataDir := filepath.Join(dir, "data")

	m := &MySQL{server: server{program: mysqlProgram, dir: dir}}
	m.probe = m.identify
	m.args = func() []string {
		return append(append(mysqld.args(dataDir), args...),
			"--bind-address="+loopback,
			"--port="+strconv.Itoa(m.port),
			// Relative to the data folder, as a socket's path must be short.
			"--socket=mysqld.sock",
			"--pid-file=mysqld.pid",
			"--tmpdir="+dir,
			"--max-connections=1000",
			"--performance-schema=ON",
		)
	}
	if err = mysqld.createDataDir(dataDir); err == nil {
		err = m.launch()
	}
	if err != nil {
		m.close()
		return nil, err
	}
	return m, nil
}

func (m *MySQL) identify(ctx context.Context, _ int) error {
	db, err := sql.Open("mysql", m.dsn(""))
	if err != nil {
		return err
	}
	defer db.Close()
	var dataDir string
	if err := db.QueryRowContext(ctx, "SELECT @@datadir").Scan(&dataDir); err != nil {
		return err
	}
	if !strings.Contains(dataDir, filepath.Base(m.dir)) {
		return fmt.Errorf("%s belongs to the server of %s", m.Addr(), dataDir)
	}
	return nil
}
