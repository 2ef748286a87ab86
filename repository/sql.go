package repository

import (
	"cmp"
	"database/sql"
	"iter"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

const (
	// maxListItems bounds an IN list, and maxOrTerms an OR. Past such sizes the query
	// planner stops using the index, or rejects the statement.
	maxListItems = 5000
	maxOrTerms   = 100
	// Vitess nests each part of a UNION in the next, and MySQL takes 63 levels.
	maxUnionParts = 50
)

// A condition is part of a WHERE clause. Values are always placeholders.
type condition = clause.Expr

func where(sql string, values ...any) condition { return condition{SQL: sql, Vars: values} }

// join puts a separator between conditions.
func join(parts []condition, separator string) condition {
	joined := condition{SQL: strings.Repeat(separator+"?", len(parts))[len(separator):]}
	for _, part := range parts {
		joined.Vars = append(joined.Vars, part)
	}
	return joined
}

// eachRow scans a query by hand, where GORM's reflection would cost more than
// the query does.
func eachRow(query *gorm.DB, scan func(*sql.Rows) error) error {
	rows, err := query.Rows()
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	// Close reports the failure of a guard behind the query, unless a deadline has closed the rows first.
	return cmp.Or(rows.Err(), rows.Close(), query.Statement.Context.Err())
}

// anyOf yields conditions that together match what any of the terms does.
func anyOf(d dialect, terms []condition) iter.Seq[condition] {
	return func(yield func(condition) bool) {
		for chunk := range slices.Chunk(terms, d.orTerms()) {
			if !yield(where("(?)", join(chunk, " OR "))) {
				return
			}
		}
	}
}

// deleteRows deletes the partition's rows that match any of the terms.
func (tx *Tx) deleteRows(table string, terms ...condition) error {
	for matches := range anyOf(tx.db, terms) {
		statement := "DELETE FROM " + table + " WHERE contest_id = ? AND ?"
		if err := tx.execLater(statement, tx.Partition.ID, matches); err != nil {
			return err
		}
	}
	return nil
}

// execLater runs a statement whose result nobody reads, which may therefore share a later one's packet.
func (tx *Tx) execLater(statement string, values ...any) error {
	return tx.sql.WithContext(mayDefer(tx.sql.Statement.Context)).Exec(statement, values...).Error
}

// beginsWith matches the texts that have a prefix, whose last byte must be below 0x7F.
func beginsWith(column, prefix string) condition {
	return where(column+" >= ? AND "+column+" < ?", prefix, pastPrefix(prefix))
}

// pastPrefix returns the first text after all that have a prefix.
func pastPrefix(prefix string) string {
	last := len(prefix) - 1
	return prefix[:last] + string(rune(prefix[last]+1))
}
