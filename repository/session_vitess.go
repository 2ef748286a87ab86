package repository

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
)

// Vitess chooses a shard for each statement that names no table. Without this file, one
// shard that is down could keep every connection from all the others.

// maxShardTries is enough to find a shard that is up: with half of them down, one search in a million fails.
const maxShardTries = 20

// isTrue evaluates a condition on the server's variables. Vitess sends each try to a shard at random.
func (s *session) isTrue(ctx context.Context, condition string) (_ bool, err error) {
	var rows driver.Rows
	for range maxShardTries {
		rows, err = s.QueryContext(ctx, "SELECT 1 FROM DUAL WHERE "+condition, nil)
		if !isMySQLError(err, shardErrors...) {
			break
		}
	}
	if err != nil {
		return false, err
	}
	defer rows.Close()
	if err = rows.Next(make([]driver.Value, 1)); errors.Is(err, io.EOF) {
		return false, nil
	}
	return err == nil, err
}

// canDoWithout reports whether a session may go on after a SET has failed. Vitess checks
// every SET on its first shard, so they all fail while that shard is down. The session may
// then go on if the server's defaults are safe. A writer is correct under REPEATABLE READ
// too, since it takes its lock before it reads; it only meets more deadlocks.
func (s *session) canDoWithout(ctx context.Context, failure error) bool {
	if !isMySQLError(failure, shardErrors...) {
		return false
	}
	areSafe, _ := s.isTrue(ctx, `@@global.transaction_isolation = 'REPEATABLE-READ' AND @@global.unique_checks
		AND @@global.sql_mode LIKE '%STRICT_TRANS_TABLES%' AND @@global.sql_mode NOT LIKE '%NO_BACKSLASH_ESCAPES%'`)
	return areSafe
}
