// Idle returns once MySQL has been seen running no statement for a second, so
// that the slow queries of one measurement do not fall on the next.
package main

import (
	"database/sql"
	"flag"
	"fmt"
	"log"
	"time"

	_ "github.com/go-sql-driver/mysql" // registers the "mysql" driver
)

const (
	pollEvery = 50 * time.Millisecond
	// quietFor is more than one look, which could fall between two statements.
	quietFor = time.Second
	patience = 5 * time.Minute
)

const busyQuery = `SELECT COUNT(*) FROM information_schema.processlist
WHERE db = DATABASE() AND command <> 'Sleep' AND id <> CONNECTION_ID()`

func main() {
	dsn := flag.String("mysql", "", "DSN of the database")
	flag.Parse()

	if err := run(*dsn); err != nil {
		log.Fatal(err)
	}
}

func run(dsn string) error {
	db, err := sql.Open("mysql", dsn)
	if err != nil {
		return err
	}
	defer db.Close()

	began := time.Now()
	for lastBusy := began; time.Since(lastBusy) < quietFor; time.Sleep(pollEvery) {
		var busy int
		if err := db.QueryRow(busyQuery).Scan(&busy); err != nil {
			return err
		}
		if busy > 0 {
			lastBusy = time.Now()
		}
		if time.Since(began) > patience {
			return fmt.Errorf("MySQL is still busy after %v", patience)
		}
	}
	return nil
}
