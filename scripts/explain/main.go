// Explain prints, as Markdown, MySQL's plans for the top-50 query without and
// with the composite index.
package main

import (
	"database/sql"
	"flag"
	"fmt"
	"log"
	"strings"

	_ "github.com/go-sql-driver/mysql" // registers the "mysql" driver
)

const topQuery = `SELECT user_id, score, tiebreak FROM scores %s INDEX (scores_by_rank)
WHERE contest_id = '%s' ORDER BY score DESC, tiebreak DESC LIMIT 50`

var plans = []struct{ heading, hint string }{
	{"Plan without the index (scan)", "IGNORE"},
	{"Plan with the index", "FORCE"},
}

func main() {
	dsn := flag.String("mysql", "", "DSN of a seeded database")
	contest := flag.String("contest", "1", "id of the contest")
	flag.Parse()

	if err := run(*dsn, *contest); err != nil {
		log.Fatal(err)
	}
}

func run(dsn, contest string) error {
	db, err := sql.Open("mysql", dsn)
	if err != nil {
		return err
	}
	defer db.Close()

	// Straight after a bulk load, the statistics may be those of an empty table.
	if _, err := db.Exec("ANALYZE TABLE scores"); err != nil {
		return err
	}
	for _, plan := range plans {
		query := "EXPLAIN " + fmt.Sprintf(topQuery, plan.hint, contest)
		fmt.Printf("\n## %s\n\n```sql\n%s\n```\n\n", plan.heading, query)
		if err := printTable(db, query); err != nil {
			return err
		}
	}
	return nil
}

// printTable takes the columns as they come, since MariaDB's are not MySQL's.
func printTable(db *sql.DB, query string) error {
	rows, err := db.Query(query)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	fmt.Printf("| %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))

	cells := make([]sql.NullString, len(columns))
	targets := make([]any, len(columns))
	for i := range cells {
		targets[i] = &cells[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for _, cell := range cells {
			fmt.Printf("| %s ", cell.String)
		}
		fmt.Println("|")
	}
	return rows.Err()
}
