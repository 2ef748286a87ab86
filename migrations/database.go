package migrations

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
)

const (
	rowsPerInsert = 500
	// onEachShard lets a statement change several shards with no transaction. Only Vitess reads it.
	onEachShard = "/*vt+ MULTI_SHARD_AUTOCOMMIT=1 */"
)

// A database is what a migration in Go works on. Each statement commits by itself, since on
// Vitess no transaction can span the shards of a step. So a step records its progress
// last, and must be safe to repeat.
type database struct {
	pool    *sql.DB
	dialect Dialect
}

// column returns the values of a query that selects one column.
func (db database) column(ctx context.Context, query string, args ...any) (values []string, err error) {
	err = db.eachRow(ctx, query, args, func(rows *sql.Rows) error {
		var value string
		err := rows.Scan(&value)
		values = append(values, value)
		return err
	})
	return values, err
}

func (db database) eachRow(ctx context.Context, query string, args []any, scan func(*sql.Rows) error) error {
	rows, err := db.pool.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// upsert writes to a table of two columns. values has the two of each row in turn.
func (db database) upsert(ctx context.Context, table, first, second string, values []any) error {
	onConflict := fmt.Sprintf("ON DUPLICATE KEY UPDATE %[1]s = VALUES(%[1]s)", second)
	if db.dialect == SQLite {
		onConflict = fmt.Sprintf("ON CONFLICT DO UPDATE SET %[1]s = excluded.%[1]s", second)
	}
	for chunk := range slices.Chunk(values, 2*rowsPerInsert) {
		statement := fmt.Sprintf("INSERT %s INTO %s (%s, %s) VALUES %s %s",
			onEachShard, table, first, second, listOf("(?, ?)", len(chunk)/2), onConflict)
		if _, err := db.pool.ExecContext(ctx, statement, chunk...); err != nil {
			return err
		}
	}
	return nil
}

func listOf(item string, count int) string { return strings.Repeat(item+", ", count-1) + item }
