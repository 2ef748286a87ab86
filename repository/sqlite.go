package repository

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/libtnb/sqlite"
	"github.com/pressly/goose/v3"
	"gorm.io/gorm"

	"github.com/leaderboard-dev/leaderboard/repository/ranges"
)

const (
	sqliteOptions = "_pragma=busy_timeout(10000)&_pragma=synchronous(FULL)&_pragma=secure_delete(FAST)"

	// SQLite has no queue for its lock. A process that wants it tries every
	// 100 ms, so only a longer break in a long job is sure to let it in.
	sqliteBreak, sqliteBreakEvery = 120 * time.Millisecond, time.Second
)

// OpenSQLite returns the database in a file, which is created if need be.
func OpenSQLite(path string) (*DB, error) {
	dsn := "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?" + sqliteOptions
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
	return open(sqliteDialect{path: path, writes: writes, breaks: time.Tick(sqliteBreakEvery)}, Pools{Reads: reads, Writes: writes})
}

type sqliteDialect struct {
	path   string
	writes *sql.DB
	breaks <-chan time.Time
}

func (sqliteDialect) gorm(pool *sql.DB) gorm.Dialector { return sqlite.New(sqlite.Config{Conn: pool}) }

func (d sqliteDialect) migrate(ctx context.Context) ([]*goose.MigrationResult, error) {
	const lockPoll, lockWait = 50 * time.Millisecond, 5 * time.Minute
	waiting, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock := flock.New(d.path + ".lock")
	if _, err := lock.TryLockContext(waiting, lockPoll); err != nil {
		return nil, fmt.Errorf("wait for another migration: %w", err)
	}
	defer lock.Close()
	// The file remembers this. It lets snapshots be read beside a writer.
	if _, err := d.writes.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return nil, err
	}
	return migrateUp(ctx, goose.DialectSQLite3, d.writes, "sqlite")
}

// The driver's cost of binding grows faster than the number of placeholders.
func (sqliteDialect) insertRows() int { return 50 }

func (sqliteDialect) overwriting(l layout) string {
	return " ON CONFLICT DO UPDATE SET " + l.assignments("# = excluded.#")
}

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
	return where("(score, tiebreak) <= (?, ?) AND (score, tiebreak) > (?, ?)", from.Score, from.Tiebreak(), to.Score, to.Tiebreak())
}

func (sqliteDialect) operand(query condition) condition { return where("SELECT * FROM ( ? )", query) }

func (sqliteDialect) deleteSome(table, primaryKey string) string {
	return fmt.Sprintf("DELETE FROM %[1]s WHERE (contest_id, %[2]s) IN (SELECT contest_id, %[2]s FROM %[1]s WHERE contest_id = ? LIMIT ?)",
		table, primaryKey)
}

func (d sqliteDialect) giveWay() {
	select {
	case <-d.breaks:
		time.Sleep(sqliteBreak)
	default:
	}
}

func (sqliteDialect) isContention(error) bool { return false }

func (sqliteDialect) isDuplicate(err error) bool {
	return errors.Is(sqlite.Dialector{}.Translate(err), gorm.ErrDuplicatedKey)
}
