package repository

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-sql-driver/mysql"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// MySQL's and MariaDB's error numbers, by what they mean here.
var (
	duplicateErrors = []uint16{1062}
	// A deadlock, a lock wait timeout, and MariaDB's "record has changed".
	lockErrors = []uint16{1213, 1205, 1020}
	// Those, a failed NOWAIT, and a statement timeout.
	contentionErrors = slices.Concat(lockErrors, []uint16{3572, 3024})
	// The lockErrors, a failed NOWAIT, and the integer overflow by which guardStatement fails.
	overtakenErrors = slices.Concat(lockErrors, []uint16{3572, 1690})
	// The grant may be missing on the database, a table or a column.
	deniedErrors    = []uint16{1044, 1142, 1143}
	binlogErrors    = []uint16{1665}
	readOnlyErrors  = []uint16{1290, 1836}
	diskFullErrors  = []uint16{1021, 1114}
	bigPacketErrors = []uint16{1153}
	// Vitess reports a tablet that it cannot reach as an unknown error.
	shardErrors = []uint16{1105}
)

func isMySQLError(err error, numbers ...uint16) bool {
	e, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains(numbers, e.Number)
}

// translate turns a driver's error into one that is safe to show a client. The
// original is kept as its cause, for the log.
func translate(err error) error {
	if err == nil || ranking.KindOf(err) != 0 {
		return err
	}
	what := "failed or did not answer"
	if isRefusal(err) {
		what = "refused the request"
	}
	return ranking.Unavailable.Errorf("database_unavailable",
		"the database %s, as the server's log tells; try again, and give a write the same event_id", what).
		Because(withAdvice(err))
}

// A sqliteError has a result code of SQLite's.
type sqliteError interface {
	error
	Code() int
}

// isRefusal reports whether the database was reached, and said no.
func isRefusal(err error) bool {
	_, fromMySQL := errors.AsType[*mysql.MySQLError](err)
	_, fromSQLite := errors.AsType[sqliteError](err)
	return fromMySQL || fromSQLite || errors.Is(err, errReadOnly) || errors.Is(err, errLockHeld)
}

// withAdvice adds the remedy to an error that only an operator can fix.
func withAdvice(err error) error {
	var advice string
	switch {
	case isMySQLError(err, deniedErrors...):
		advice = "the MySQL user lacks a grant that docs/operations.md lists"
	case isMySQLError(err, binlogErrors...):
		advice = "MySQL cannot log these writes as statements, so set binlog_format to ROW"
	case isMySQLError(err, readOnlyErrors...):
		advice = errReadOnly.Error()
	case isMySQLError(err, diskFullErrors...):
		advice = "MySQL's disk or tablespace is full"
	case isMySQLError(err, bigPacketErrors...):
		advice = "set MySQL's max_allowed_packet to 16M or more"
	default:
		return err
	}
	return fmt.Errorf("%s: %w", advice, err)
}
