package repository

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	gormmysql "gorm.io/driver/mysql"
	"gorm.io/gorm"

	"github.com/leaderboard-dev/leaderboard/repository/ranges"
)

const (
	mysqlWriteConns = 12

	dialTimeout = 2 * time.Second
	// replyTimeout ends a call that hangs and has no deadline, such as a ROLLBACK.
	replyTimeout = 2 * time.Minute
	// maxIdleTime closes an idle connection before the server's wait_timeout for writers would.
	maxIdleTime = 5 * time.Second
	// maxConnLife is how long connections can stay with a server that the DSN's
	// address no longer leads to, if that server is never made read-only.
	maxConnLife = time.Minute
)

// OpenMySQL returns the database at a go-sql-driver DSN. It does not connect
// until it is used, and then only to a server that is not read-only. Settings
// that the code relies on override both the DSN's and the server's.
func OpenMySQL(dsn string) (*DB, error) {
	config, err := mysql.ParseDSN(dsn)
	if err != nil || config.DBName == "" {
		// The parser's message may quote a password.
		return nil, errors.New("the MySQL DSN must look like user:password@tcp(host:3306)/database")
	}
	patient, err := mysqlConnector(config, 0)
	if err != nil {
		return nil, fmt.Errorf("the MySQL DSN: %w", err)
	}
	connector, err := mysqlConnector(config, replyTimeout)
	if err != nil {
		return nil, fmt.Errorf("the MySQL DSN: %w", err)
	}
	return open(mysqlDialect{migrator: sessionConnector{patient, migratorRole}}, Pools{
		Reads:  mysqlPool(sessionConnector{connector, readerRole}, readConns),
		Writes: mysqlPool(sessionConnector{connector, writerRole}, mysqlWriteConns),
	})
}

// mysqlConnector overrides the driver's options that the code relies on. A
// timeout of zero lets a statement take any time.
func mysqlConnector(config *mysql.Config, timeout time.Duration) (driver.Connector, error) {
	config = config.Clone()
	config.InterpolateParams = true // one round trip for each statement, not three
	config.MultiStatements = true   // for a pipeline and a guard; every value is a placeholder
	config.ParseTime = true         // for goose
	config.ColumnsWithAlias = false // GORM finds a field by its column's bare name
	config.ClientFoundRows = false  // counts are of the rows that changed
	config.RejectReadOnly = false   // it would hide why a write was refused
	config.MaxAllowedPacket = mysql.NewConfig().MaxAllowedPacket
	config.Timeout = cmp.Or(config.Timeout, dialTimeout)
	config.ReadTimeout, config.WriteTimeout = timeout, timeout
	config.Logger = &mysql.NopLogger{}
	if err := config.Apply(mysql.Charset("utf8mb4", ""), mysql.TinyInt1IsBool(false)); err != nil {
		return nil, err
	}
	return mysql.NewConnector(config)
}

func mysqlPool(connector driver.Connector, size int) *sql.DB {
	pool := sql.OpenDB(connector)
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	pool.SetConnMaxIdleTime(maxIdleTime)
	pool.SetConnMaxLifetime(maxConnLife)
	return pool
}

type mysqlDialect struct {
	migrator driver.Connector // with no limit on how long a statement takes
}

func (mysqlDialect) gorm(pool *sql.DB) gorm.Dialector {
	return gormmysql.New(gormmysql.Config{Conn: pool, SkipInitializeWithVersion: true})
}

func (mysqlDialect) insertRows() int { return 2500 }

// MariaDB has no row alias, and MySQL still takes VALUES().
func (mysqlDialect) updating(assignments string) string {
	return " ON DUPLICATE KEY UPDATE " + strings.ReplaceAll(assignments, "NEW(", "VALUES(")
}

func (mysqlDialect) lockingAtOnce() string { return " FOR UPDATE NOWAIT" }

func (mysqlDialect) takesSeveralStatements() bool { return true }

func (mysqlDialect) orTerms() int { return maxOrTerms }

func (mysqlDialect) using(table, index string) string {
	return table + " FORCE INDEX (" + index + ")"
}

func (mysqlDialect) ignoring(table, index string) string {
	return table + " IGNORE INDEX (" + index + ")"
}

// MySQL turns only this spelling into index ranges. With a row comparison, or
// with score <= ? factored out, it reads the whole tie.
func (mysqlDialect) within(span ranges.Span) condition {
	from, to := span.From.StoredScore(), span.To.StoredScore()
	first, beyond := span.From.StoredTiebreak(), span.To.StoredTiebreak()
	if from == to {
		return where("score = ? AND tiebreak <= ? AND tiebreak > ?", from, first, beyond)
	}
	return where("((score = ? AND tiebreak <= ?) OR (score < ? AND score > ?) OR (score = ? AND tiebreak > ?))",
		from, first, from, to, to, beyond)
}

func (mysqlDialect) operand(query condition) condition { return where("( ? )", query) }

func (mysqlDialect) deleteSome(table, _ string) string {
	return "DELETE FROM " + table + " WHERE contest_id = ? LIMIT ?"
}

// InnoDB queues the waiters for a lock fairly, so a long job need not pause for them.
func (mysqlDialect) giveWay() {}

// MySQL's own logs are beyond the reach of a client.
func (mysqlDialect) scrub(context.Context) error { return nil }

func (mysqlDialect) isContention(err error) bool { return isMySQLError(err, contentionErrors...) }

func (mysqlDialect) isDuplicate(err error) bool { return isMySQLError(err, duplicateErrors...) }
