package repository

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/libtnb/sqlite"
	"gorm.io/gorm"

	"github.com/leaderboard-dev/leaderboard/repository/ranges"
)

const (
	// With secure_delete(FAST), a freed page would keep an erased user's id. The
	// write-ahead log is cut back to 8 MiB after a large transaction has grown it.
	sqliteOptions = "_pragma=synchronous(FULL)&_pragma=secure_delete(ON)&_pragma=journal_size_limit(8388608)"

	// A writer waits sqliteLockWait for another process. One try to empty the
	// write-ahead log waits sqliteFlushWait for readers and writers.
	sqliteLockWait  = 10 * time.Second
	sqliteFlushWait = 50 * time.Millisecond

	// maxVacuumBytes is the largest file that an erasure rewrites, since every write waits for that.
	maxVacuumBytes = 16 << 20

	// SQLite has no queue for its lock. A process that wants it tries every
	// 100 ms, so only a longer break in a long job is sure to let it in.
	sqliteBreak      = 120 * time.Millisecond
	sqliteBreakEvery = time.Second
)

// OpenSQLite returns the database in a file, which is created if need be.
func OpenSQLite(path string) (*DB, error) {
	dsn := sqliteDSN(path, sqliteLockWait)
	reads, err := sql.Open(sqlite.DriverName, dsn)
	if err != nil {
		return nil, err
	}
	reads.SetMaxOpenConns(readConns)
	reads.SetMaxIdleConns(readConns)
	// SQLite has no FOR UPDATE. An immediate transaction locks the whole file
	// instead, so a second connection would only wait.
	writes, err := sql.Open(sqlite.DriverName, dsn+"&_txlock=immediate")
	if err != nil {
		return nil, err
	}
	writes.SetMaxOpenConns(1)
	d := sqliteDialect{path: path, writes: writes, breaks: time.Tick(sqliteBreakEvery)}
	return open(d, Pools{Reads: reads, Writes: writes})
}

func sqliteDSN(path string, lockWait time.Duration) string {
	file := &url.URL{Path: filepath.ToSlash(path)}
	return fmt.Sprintf("file:%s?_pragma=busy_timeout(%d)&%s",
		file.EscapedPath(), lockWait.Milliseconds(), sqliteOptions)
}

type sqliteDialect struct {
	path   string
	writes *sql.DB
	breaks <-chan time.Time
}

func (sqliteDialect) gorm(pool *sql.DB) gorm.Dialector { return sqlite.New(sqlite.Config{Conn: pool}) }

// The driver's cost of binding grows faster than the number of placeholders.
func (sqliteDialect) insertRows() int { return 50 }

func (sqliteDialect) updating(assignments string) string {
	return " ON CONFLICT DO UPDATE SET " + strings.ReplaceAll(assignments, "NEW(", "(excluded.")
}

// A transaction has locked the whole file as it began.
func (sqliteDialect) lockingAtOnce() string { return "" }

func (sqliteDialect) takesSeveralStatements() bool { return false }

func (sqliteDialect) orTerms() int { return 1 }

func (sqliteDialect) using(table, index string) string {
	if index == primary {
		index = "sqlite_autoindex_" + table + "_1"
	}
	return table + " INDEXED BY " + index
}

func (d sqliteDialect) ignoring(table, _ string) string { return d.using(table, primary) }

// SQLite is the reverse of MySQL: it seeks only by a row comparison.
func (sqliteDialect) within(span ranges.Span) condition {
	from, to := span.From, span.To
	return where("(score, tiebreak) <= (?, ?) AND (score, tiebreak) > (?, ?)",
		from.StoredScore(), from.StoredTiebreak(), to.StoredScore(), to.StoredTiebreak())
}

func (sqliteDialect) operand(query condition) condition { return where("SELECT * FROM ( ? )", query) }

func (sqliteDialect) deleteSome(table, primaryKey string) string {
	const statement = "DELETE FROM %[1]s WHERE (contest_id, %[2]s) IN " +
		"(SELECT contest_id, %[2]s FROM %[1]s WHERE contest_id = ? LIMIT ?)"
	return fmt.Sprintf(statement, table, primaryKey)
}

func (d sqliteDialect) giveWay() {
	select {
	case <-d.breaks:
		time.Sleep(sqliteBreak)
	default:
	}
}

// scrub empties the write-ahead log, which it cannot do while a snapshot still reads
// from it. SQLite would hold up every writer while it waited, so the waiting is done here.
func (d sqliteDialect) scrub(ctx context.Context) error {
	if err := d.vacuumIfSmall(ctx); err != nil {
		return err
	}
	pool, err := sql.Open(sqlite.DriverName, sqliteDSN(d.path, sqliteFlushWait))
	if err != nil {
		return err
	}
	defer pool.Close()
	for {
		var busy bool
		var frames int
		err := pool.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &frames)
		if err != nil || !busy {
			return err
		}
		time.Sleep(sqliteBreak)
	}
}

// vacuumIfSmall rewrites the file. secure_delete wipes a row where it is deleted,
// but not the copies that it left in the free space of pages which it was moved from.
func (d sqliteDialect) vacuumIfSmall(ctx context.Context) error {
	var size int64
	const sizeQuery = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
	err := d.writes.QueryRowContext(ctx, sizeQuery).Scan(&size)
	if err == nil && size <= maxVacuumBytes {
		_, err = d.writes.ExecContext(ctx, "VACUUM")
	}
	return err
}

func (sqliteDialect) isContention(error) bool { return false }

func (sqliteDialect) isDuplicate(err error) bool {
	return errors.Is(sqlite.Dialector{}.Translate(err), gorm.ErrDuplicatedKey)
}
