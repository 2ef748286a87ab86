package site

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// VitessAddr is set by `make test-matrix`, to run the tests on the keyspaces k1
// to k4 of a Vitess.
var VitessAddr = os.Getenv("LEADERBOARD_TEST_VITESS")

var (
	vitessShards  = []string{"-80", "80-"}
	idleKeyspaces = func() chan string {
		idle := make(chan string, 4)
		for i := range cap(idle) {
			idle <- fmt.Sprintf("root@tcp(%s)/k%d", VitessAddr, i+1)
		}
		return idle
	}()
)

// maxKeyspaceWait ends a test that waits for a keyspace which it holds itself.
const maxKeyspaceWait = 5 * time.Minute

// NewDatabase returns the DSN of a MySQL database that has no data. Its tables may
// be those of an earlier test, and go to a later one, so the test must not change them.
func NewDatabase(t testing.TB) string {
	if VitessAddr == "" {
		return testkit.SharedMySQL(t).BorrowDatabase(t)
	}
	var dsn string
	select {
	case dsn = <-idleKeyspaces:
	case <-time.After(maxKeyspaceWait):
		t.Fatalf("none of Vitess's %d keyspaces came free; a test holds each until it ends, so use subtests", cap(idleKeyspaces))
	}
	t.Cleanup(func() {
		defer func() { idleKeyspaces <- dsn }()
		for _, shard := range OpenShards(t, dsn) {
			for _, table := range testkit.Column(t, shard, "SHOW TABLES") {
				if !strings.HasPrefix(table, "goose_") {
					_, err := shard.Exec("TRUNCATE " + table)
					require.NoError(t, err)
				}
			}
			require.NoError(t, shard.Close())
		}
	})
	return dsn
}

// migratedSQLite returns the bytes of a SQLite database that has every table and no data, since
// copying them is much faster than migrating. Each copy has its own identity, as any clone does.
var migratedSQLite = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "sqlite-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "template.db")
	db, err := repository.OpenSQLite(path)
	if err != nil {
		return nil, err
	}
	_, err = db.Migrate(context.Background())
	// Closing moves the write-ahead log into the file.
	if err := errors.Join(err, db.Close()); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
})

// OpenShards connects to each shard of a Vitess keyspace.
func OpenShards(t testing.TB, dsn string) (shards []*sql.DB) {
	for _, name := range vitessShards {
		shard, err := sql.Open("mysql", dsn+":"+name)
		require.NoError(t, err)
		shards = append(shards, shard)
	}
	return shards
}

// SkipOnVitess skips a test that goes around the service with SQL that Vitess refuses.
func SkipOnVitess(t testing.TB) {
	if VitessAddr != "" {
		t.Skip("its own SQL cannot be sent through Vitess")
	}
}

// SQL returns the first instance's pool for writes.
func (s *Site) SQL() *sql.DB { return s.Instances[0].DB.Pools().Writes }

// Count returns the number of rows in a table.
func (s *Site) Count(table string) (rows int) {
	require.NoError(s.T, s.SQL().QueryRow("SELECT COUNT(*) FROM "+table).Scan(&rows))
	return rows
}

// Tables lists the tables of the database.
func (s *Site) Tables() []string {
	if s.DSN == "" {
		return testkit.Column(s.T, s.SQL(), "SELECT name FROM sqlite_schema WHERE type = 'table'")
	}
	return testkit.Column(s.T, s.SQL(), "SHOW TABLES")
}

// Alter runs a statement that must change some of the contest's rows.
func (s *Site) Alter(statement string) {
	s.T.Helper()
	if s.DSN == "" {
		require.Positive(s.T, s.exec(statement), statement)
		return
	}
	var rows int64
	for _, id := range s.partitionIDs() { // Vitess takes no change to both shards at once.
		rows += s.exec(statement + map[bool]string{true: " AND", false: " WHERE"}[strings.Contains(statement, "WHERE")] + " contest_id = '" + id + "'")
	}
	require.Positive(s.T, rows, statement)
}

func (s *Site) exec(statement string) (rows int64) {
	result, err := s.SQL().Exec(statement)
	require.NoError(s.T, err)
	rows, err = result.RowsAffected()
	require.NoError(s.T, err)
	return rows
}

// BackUp copies the tables that plain scores change, and returns a function
// that puts the copies back.
func (s *Site) BackUp() (restore func()) {
	SkipOnVitess(s.T)
	eachTable := func(statements ...string) {
		for _, table := range []string{"contests", "events", "scores", "boards", "ranges"} {
			// A generated column takes no value.
			var columns string
			require.NoError(s.T, s.SQL().QueryRow(`SELECT GROUP_CONCAT(column_name ORDER BY ordinal_position) FROM information_schema.columns
				WHERE table_schema = DATABASE() AND table_name = ? AND extra NOT LIKE '%GENERATED'`, table).Scan(&columns))
			for _, statement := range statements {
				_, err := s.SQL().Exec(strings.NewReplacer("TABLE_NAME", table, "COLUMNS", columns).Replace(statement))
				require.NoError(s.T, err)
			}
		}
	}
	eachTable("CREATE TABLE backup_TABLE_NAME AS SELECT COLUMNS FROM TABLE_NAME")
	s.T.Cleanup(func() { eachTable("DROP TABLE backup_TABLE_NAME") })
	return func() {
		eachTable("DELETE FROM TABLE_NAME", "INSERT INTO TABLE_NAME (COLUMNS) SELECT * FROM backup_TABLE_NAME")
	}
}

// A Cost is what MySQL did for a site's database.
type Cost struct{ Statements, Rows, BoardQueries int }

// CostOf measures fn, in a test that is not parallel. It first empties MySQL's
// table of statement digests, which takes no new ones once it is full.
func (s *Site) CostOf(fn func()) (c Cost) {
	const digests = "performance_schema.events_statements_summary_by_digest"
	s.awaitStatements()
	_, err := s.SQL().Exec("TRUNCATE " + digests)
	require.NoError(s.T, err)
	fn()
	s.awaitStatements()
	// The statements that prepare and check a connection come with time, and not with work.
	require.NoError(s.T, s.SQL().QueryRow(`SELECT COALESCE(SUM(count_star), 0), COALESCE(SUM(sum_rows_examined), 0),
		COALESCE(SUM(count_star * (digest_text LIKE '%scores_by_rank%')), 0) FROM `+digests+` WHERE schema_name = DATABASE()
		AND digest_text NOT LIKE '%performance_schema%' AND digest_text NOT LIKE 'SET %' AND digest_text NOT LIKE '%read_only%'`,
	).Scan(&c.Statements, &c.Rows, &c.BoardQueries))
	return c
}

// awaitStatements waits until the site's statements have ended. MySQL counts one only
// after it has answered, so a busy server could count it on the wrong side of a measurement.
func (s *Site) awaitStatements() {
	const others = `SELECT COUNT(*) FROM performance_schema.events_statements_current
		WHERE current_schema = DATABASE() AND end_event_id IS NULL AND sql_text NOT LIKE '%performance_schema%'`
	require.Eventually(s.T, func() bool {
		var running int
		return s.SQL().QueryRow(others).Scan(&running) == nil && running == 0
	}, time.Minute, time.Millisecond)
}
