package repository

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"time"
)

// everySession sets each variable whose value the code relies on. It runs after
// the server's defaults, its init_connect and the DSN's parameters, so it
// overrides them all. Vitess takes only the variables that it knows, and needs
// no special connection for a value that is also MySQL's default.
var everySession = []string{
	// The driver has said this already, but the DSN's parameters came after it.
	// Other character sets would convert the bytes of an id or a nickname.
	"SET NAMES utf8mb4",
	// A statement outside a transaction commits, and so COMMIT must not open another.
	"SET SESSION autocommit = 1, completion_type = 'NO_CHAIN'",
	// MySQL 8's default mode refuses a value that does not fit, and leaves the syntax alone.
	"SET SESSION sql_mode = 'ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE," +
		"ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION', unique_checks = 1",
	// No result is cut short or sorted by a prefix, and no statement is refused
	// for its size: sql_big_selects lifts max_join_size. Vitess would refuse
	// MySQL's own "no limit", which is too large for a signed integer.
	"SET SESSION sql_select_limit = 2147483647, max_sort_length = 1024, sql_big_selects = 1, sql_safe_updates = 0" +
		// Callers set their own time limits. MySQL reads the first comment, and MariaDB the second.
		" /*!80000 , max_execution_time = 0 */ /*M! , max_statement_time = 0, idle_transaction_timeout = 0," +
		" idle_readonly_transaction_timeout = 0, idle_write_transaction_timeout = 0 */",
}

// A role is what a connection is for.
type role struct {
	settings []string
	// silenceLimit is how long the server waits for a client that has gone quiet
	// before it ends the session, which rolls back and frees the session's locks.
	silenceLimit time.Duration
	// bulkSilenceLimit replaces silenceLimit in a transaction whose deadline is further
	// off than this, since bulk work has longer pauses between its statements.
	bulkSilenceLimit time.Duration
	// repeatsStatements rules out a [pipeline], whose transaction cannot go on after an error.
	repeatsStatements bool
}

var (
	// An export keeps its snapshot while it waits for its output to be taken.
	readerRole = role{
		settings:     []string{"SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ"},
		silenceLimit: time.Hour, bulkSilenceLimit: time.Hour,
	}
	// A writer must see what was committed while it waited for the lock, and must
	// not lock the gaps between partitions. Its limits on silence are how long an
	// instance that is paused or cut off keeps others from a partition.
	writerRole = role{
		settings: []string{
			"SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED, READ WRITE",
			"SET SESSION innodb_lock_wait_timeout = 5",
		},
		silenceLimit: 8 * time.Second, bulkSilenceLimit: 30 * time.Second,
	}
	// The lease on goose's lock is in the session's time zone, and goose's tables name no engine.
	// While a migration waits for a table, so does every other statement on it; see [retryingConnector].
	migratorRole = role{
		settings: []string{
			"SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ WRITE",
			"SET SESSION time_zone = '+00:00', default_storage_engine = 'InnoDB', lock_wait_timeout = 1",
		},
		silenceLimit: time.Hour, bulkSilenceLimit: time.Hour, repeatsStatements: true,
	}
)

// trustPrimaryFor is how long a connection is used after it last found its server
// writable. A switchover makes the old primary read-only before the new one takes
// a write, so a read from the old one can be stale by at most this much.
const trustPrimaryFor = 200 * time.Millisecond

var errReadOnly = errors.New("the MySQL server is read-only; the DSN must lead to the primary")

// A sessionConnector makes connections for one role, and only to a primary.
type sessionConnector struct {
	driver.Connector
	role role
}

func (c sessionConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	s := &session{mysqlConn: conn.(mysqlConn), role: c.role}
	if !c.role.repeatsStatements {
		s.mysqlConn = &pipeline{mysqlConn: s.mysqlConn}
	}
	if err := s.start(ctx); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return s, nil
}

// mysqlConn is all that database/sql looks for in the driver's connection.
type mysqlConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.NamedValueChecker
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

// A session is a connection that has its role's settings, and that leaves its
// pool when its server is no longer the primary. As with any driver's
// connection, one goroutine uses it at a time.
type session struct {
	mysqlConn
	role         role
	silenceLimit time.Duration // as the server has it now
	wasPrimaryAt time.Time
}

func (s *session) start(ctx context.Context) error {
	for _, statement := range slices.Concat(everySession, s.role.settings) {
		if _, err := s.ExecContext(ctx, statement, nil); err != nil && !s.canDoWithout(ctx, err) {
			return fmt.Errorf("set up a session: %w", err)
		}
	}
	if err := s.limitSilence(ctx, s.role.silenceLimit); err != nil {
		return fmt.Errorf("set up a session: %w", err)
	}
	return s.confirmPrimary(ctx)
}

// ResetSession is called when the connection is taken from its pool. Given
// ErrBadConn, database/sql closes it and tries another, and at last a new one,
// which goes to wherever the DSN's address leads by then.
func (s *session) ResetSession(ctx context.Context) error {
	if err := s.mysqlConn.ResetSession(ctx); err != nil {
		return err
	}
	if time.Since(s.wasPrimaryAt) > trustPrimaryFor && s.confirmPrimary(ctx) != nil {
		return driver.ErrBadConn
	}
	return nil
}

// confirmPrimary asks the server, because a read meets no error on one that has
// been demoted. Aurora marks its replicas with innodb_read_only alone.
func (s *session) confirmPrimary(ctx context.Context) error {
	asked := time.Now()
	isReadOnly, err := s.isTrue(ctx, "@@global.read_only OR @@global.innodb_read_only")
	switch {
	case err != nil:
		return err
	case isReadOnly:
		return errReadOnly
	}
	s.wasPrimaryAt = asked
	return nil
}

// BeginTx gives the transaction the limit on silence that suits its deadline.
func (s *session) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	limit := s.role.silenceLimit
	deadline, bounded := ctx.Deadline()
	if !bounded || time.Until(deadline) > s.role.bulkSilenceLimit {
		limit = s.role.bulkSilenceLimit
	}
	if err := s.limitSilence(ctx, limit); err != nil {
		return nil, err
	}
	return s.mysqlConn.BeginTx(ctx, options)
}

// limitSilence covers a client that stops between statements, in the middle of
// sending one, or in the middle of reading a result.
func (s *session) limitSilence(ctx context.Context, limit time.Duration) error {
	if limit == s.silenceLimit {
		return nil
	}
	const statement = "SET SESSION wait_timeout = %[1]d, net_read_timeout = %[1]d, net_write_timeout = %[1]d"
	if _, err := s.ExecContext(ctx, fmt.Sprintf(statement, limit/time.Second), nil); err != nil {
		return err
	}
	s.silenceLimit = limit
	return nil
}
