package repository

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
)

// Check finds out, without changing a row, whether the database would refuse
// the writes of a server. Call it after [DB.Migrate].
func (db *DB) Check(ctx context.Context) error {
	if err := db.check(ctx, db.pools.Writes); err != nil {
		return fmt.Errorf("check the database: %w", withAdvice(err))
	}
	return nil
}

// SQLite has no grants, and migrating has shown that the file can be written.
func (sqliteDialect) check(context.Context, *sql.DB) error { return nil }

func (mysqlDialect) check(ctx context.Context, pool *sql.DB) error {
	keyColumns := map[string]string{
		"contests": "contest_id", "jobs": "contest_id", "users": "user_id", "profile_changes": "bucket",
	}
	for _, table := range partitionTables {
		keyColumns[table.name] = "contest_id"
	}
	// The server checks the grants for a statement when it prepares it. Other errors are
	// ignored, because these statements are never run.
	for table, key := range keyColumns {
		spelling := strings.NewReplacer("$table", table, "$key", key)
		for _, pattern := range []string{
			"INSERT INTO $table ($key) VALUES ('')",
			"UPDATE $table SET $key = '' WHERE $key = ''",
			"DELETE FROM $table WHERE $key = ''",
		} {
			statement, err := pool.PrepareContext(ctx, spelling.Replace(pattern))
			if err == nil {
				err = statement.Close()
			}
			if isMySQLError(err, deniedErrors...) {
				return err
			}
		}
	}
	// This deletes nothing, but a server whose binlog_format cannot log it still refuses it.
	_, err := pool.ExecContext(ctx, "DELETE FROM contests WHERE contest_id = ''")
	return err
}
