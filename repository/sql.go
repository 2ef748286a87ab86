package repository

import (
	"database/sql"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// A condition is part of a WHERE clause. Values are always placeholders.
type condition = clause.Expr

func where(sql string, values ...any) condition { return condition{SQL: sql, Vars: values} }

func lessThan(orEqual bool) string {
	if orEqual {
		return "<="
	}
	return "<"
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
	return rows.Err()
}

// overwriting makes an INSERT replace the given columns of a row that exists.
func overwriting(key []string, columns ...string) clause.OnConflict {
	conflict := clause.OnConflict{DoUpdates: clause.AssignmentColumns(columns)}
	for _, name := range key {
		conflict.Columns = append(conflict.Columns, clause.Column{Name: name})
	}
	return conflict
}

// insert writes rows in as few statements as the dialect likes.
func insert[Row any](into *gorm.DB, d dialect, rows []Row) error {
	into = into.Session(&gorm.Session{})
	for chunk := range slices.Chunk(rows, d.insertRows()) {
		if err := into.Create(chunk).Error; err != nil {
			return err
		}
	}
	return nil
}
