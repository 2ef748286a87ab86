package repository

import (
	"slices"
	"strings"

	"gorm.io/gorm"
)

// A row lists its own columns and values, so that inserting it does not go through
// GORM's reflection. BenchmarkInsert compares this with GORM's Create.
type row interface {
	layout() layout
	// appendTo adds the values of the key and then of the rest.
	appendTo(values []any) []any
}

// A layout names a table and its columns, which are separated by ", ".
type layout struct{ table, key, rest string }

// insert writes new rows.
func insert[R row](tx *gorm.DB, d dialect, rows []R) error {
	return insertChunks(tx, d, "INSERT", rows, "")
}

// upsert writes rows, replacing any that have the same key.
func upsert[R row](tx *gorm.DB, d dialect, rows []R) error {
	if len(rows) == 0 {
		return nil
	}
	return insertChunks(tx, d, "INSERT", rows, d.overwriting(rows[0].layout()))
}

// insertChunks writes rows with multi-row statements of the size that suits the dialect.
func insertChunks[R row](tx *gorm.DB, d dialect, verb string, rows []R, onConflict string) error {
	var values []any
	for chunk := range slices.Chunk(rows, d.insertRows()) {
		values = values[:0]
		for _, r := range chunk {
			values = r.appendTo(values)
		}
		l, tuple := chunk[0].layout(), ",(?"+strings.Repeat(",?", len(values)/len(chunk)-1)+")"
		statement := verb + " INTO " + l.table + " (" + l.key + ", " + l.rest + ") VALUES " + strings.Repeat(tuple, len(chunk))[1:] + onConflict
		if _, err := tx.Statement.ConnPool.ExecContext(mayHold(tx.Statement.Context), statement, values...); err != nil {
			return err
		}
	}
	return nil
}

// assignments fills a pattern such as "# = VALUES(#)" with each column outside the key.
func (l layout) assignments(pattern string) string {
	columns := strings.Split(l.rest, ", ")
	for i, name := range columns {
		columns[i] = strings.ReplaceAll(pattern, "#", name)
	}
	return strings.Join(columns, ", ")
}
