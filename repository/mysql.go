package repository

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-sql-driver/mysql"
	gormmysql "gorm.io/driver/mysql"
	"gorm.io/gorm"

	"github.com/leaderboard-dev/leaderboard/repository/ranges"
)

const (
	mysqlWriteConns = 12

	dialTimeout = 2 * time.Second
	// replyTimeout ends a COMMIT that hangs, which no context can.
	replyTimeout = 2 * time.Minute
	// The server ends a writer's session after 30 s of silence, so that an
	// instance which is cut off cannot hold a contest's lock for hours. The
	// pools let go of idle connections before that.
	writerLimits = "SET SESSION wait_timeout = 30, SESSION innodb_lock_wait_timeout = 5"
	maxIdleTime  = 20 * time.Second
)

// OpenMySQL returns the database at a go-sql-driver DSN. It does not connect
// until it is used.
func OpenMySQL(dsn string) (*DB, error) {
	config, err := mysql.ParseDSN(dsn)
	if err != nil || config.DBName == "" {
		// The parser's message may quote a password.
		return nil, errors.New("the MySQL DSN must look like user:password@tcp(host:3306)/database")
	}
	config.InterpolateParams = true // one round trip for each statement, not three
	config.ParseTime = true         // for goose
	config.Timeout = cmp.Or(config.Timeout, dialTimeout)
	config.Logger = &mysql.NopLogger{}
	patient, err := mysql.NewConnector(config)
	if err != nil {
		return nil, fmt.Errorf("the MySQL DSN: %w", err)
	}
	config.ReadTimeout, config.WriteTimeout = replyTimeout, replyTimeout
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, fmt.Errorf("the MySQL DSN: %w", err)
	}
	return open(mysqlDialect{migrator: patient}, Pools{
		Reads: mysqlPool(connector, readConns, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ"),
		// A writer must see what was committed while it waited for the lock, and
		// must not lock the gaps between contests.
		Writes: mysqlPool(connector, mysqlWriteConns, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED", writerLimits),
	})
}

func mysqlPool(connector driver.Connector, size int, setup ...string) *sql.DB {
	pool := sql.OpenDB(sessionConnector{Connector: connector, setup: setup})
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	pool.SetConnMaxIdleTime(maxIdleTime)
	return pool
}

// A sessionConnector prepares each new connection, which spares every
// transaction a round trip to choose its isolation level.
type sessionConnector struct {
	driver.Connector
	setup []string
}

func (c sessionConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	for _, statement := range c.setup {
		if _, err := conn.(driver.ExecerContext).ExecContext(ctx, statement, nil); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	return conn, nil
}

type mysqlDialect struct {
	migrator driver.Connector // with no limit on how long a statement takes
}

func (mysqlDialect) gorm(pool *sql.DB) gorm.Dialector {
	return gormmysql.New(gormmysql.Config{Conn: pool, SkipInitializeWithVersion: true})
}

func (mysqlDialect) insertRows() int { return 2500 }

// MariaDB has no row alias, and MySQL still takes VALUES().
func (mysqlDialect) overwriting(l layout) string {
	return " ON DUPLICATE KEY UPDATE " + l.assignments("# = VALUES(#)")
}

func (mysqlDialect) orTerms() int { return maxStatementParts }

func (mysqlDialect) using(table, index string) string {
	return table + " FORCE INDEX (" + index + ")"
}

func (mysqlDialect) ignoring(table, index string) string {
	return table + " IGNORE INDEX (" + index + ")"
}

// MySQL turns only this spelling into index ranges. With a row comparison, or
// with score <= ? factored out, it reads the whole tie.
func (mysqlDialect) within(span ranges.Span) condition {
	from, to := span.From, span.To
	if from.Score == to.Score {
		return where("score = ? AND tiebreak <= ? AND tiebreak > ?", from.Score, from.Tiebreak(), to.Tiebreak())
	}
	return where("((score = ? AND tiebreak <= ?) OR (score < ? AND score > ?) OR (score = ? AND tiebreak > ?))",
		from.Score, from.Tiebreak(), from.Score, to.Score, to.Score, to.Tiebreak())
}

func (mysqlDialect) operand(query condition) condition { return where("( ? )", query) }

func (mysqlDialect) deleteSome(table, _ string) string {
	return "DELETE FROM " + table + " WHERE contest_id = ? LIMIT ?"
}

// InnoDB gives a lock to those who wait, in turn.
func (mysqlDialect) giveWay() {}

// MySQL's own logs are beyond the reach of a client.
func (mysqlDialect) flushLog(context.Context) error { return nil }

func (mysqlDialect) isContention(err error) bool {
	const deadlock, lockWaitTimeout, lockNotFree, recordChanged = 1213, 1205, 3572, 1020
	e, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains([]uint16{deadlock, lockWaitTimeout, lockNotFree, recordChanged}, e.Number)
}

func (mysqlDialect) isDuplicate(err error) bool {
	return errors.Is(err, &mysql.MySQLError{Number: 1062})
}
