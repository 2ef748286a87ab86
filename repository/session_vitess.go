package repository

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
)

// Vitess chooses a shard for each statement that names no table. Without this file, one
// shard that is down could keep every connection from all the others.

// maxShardTries all but surely finds a shard that is up, if half of them are.
const maxShardTries = 20

// isTrue asks the server about its variables. Vitess sends each try to a shard at random.
func (s *session) isTrue(ctx context.Context, condition string) (holds bool, err error) {
	var rows driver.Rows
	for range maxShardTries {
		if rows, err = s.QueryContext(ctx, "SELECT 1 FROM DUAL WHERE "+condition, nil); !isMySQLError(err, shardErrors...) {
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

// canDoWithout reports whether a setting failed only because the first shard is down, where
// Vitess checks them all, and the other shards have defaults that are safe. A writer is right
// under REPEATABLE READ too, since it takes its lock before it reads. It only meets more deadlocks.
func (s *session) canDoWithout(ctx context.Context, failure error) bool {
	if !isMySQLError(failure, shardErrors...) {
		return false
	}
	areSafe, _ := s.isTrue(ctx, `@@global.transaction_isolation = 'REPEATABLE-READ' AND @@global.unique_checks
		AND @@global.sql_mode LIKE '%STRICT_TRANS_TABLES%' AND @@global.sql_mode NOT LIKE '%NO_BACKSLASH_ESCAPES%'`)
	return areSafe
}
