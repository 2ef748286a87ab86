// Warm reads one contest's indexes into MySQL's buffer pool, where seeding
// would have left them.
package main

import (
	"database/sql"
	"flag"
	"log"
	"strings"

	_ "github.com/go-sql-driver/mysql" // registers the "mysql" driver
)

// The log's primary key is left out, since only its end is written.
var indexes = []string{"scores PRIMARY", "scores scores_by_rank", "events events_by_user", "ranges PRIMARY"}

func main() {
	dsn := flag.String("mysql", "", "DSN of a seeded database")
	contest := flag.String("contest", "", "id of the contest")
	flag.Parse()

	db, err := sql.Open("mysql", *dsn)
	if err != nil {
		log.Fatal(err)
	}
	for _, name := range indexes {
		table, index, _ := strings.Cut(name, " ")
		if _, err := db.Exec("SELECT COUNT(*) FROM "+table+" FORCE INDEX ("+index+") WHERE contest_id = ?", *contest); err != nil {
			log.Fatal(err)
		}
	}
}
