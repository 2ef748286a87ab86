// Disk prints how many bytes MySQL's tables and indexes take for each user.
package main

import (
	"database/sql"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	_ "github.com/go-sql-driver/mysql" // registers the "mysql" driver

	"github.com/leaderboard-dev/leaderboard/ranking"
)

func main() {
	dsn := flag.String("mysql", "", "DSN of a seeded database")
	dir := flag.String("dir", "", "folder of that database's .ibd files")
	flag.Parse()

	users, err := countUsers(*dsn)
	if err != nil {
		log.Fatal(err)
	}
	bytes, err := tableBytes(*dir)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("MySQL's tables take %d bytes a user: %.1f MB for the %d users of all contests.\n",
		bytes/users, float64(bytes)/1e6, users)
}

func countUsers(dsn string) (users int64, err error) {
	db, err := sql.Open("mysql", dsn)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	err = db.QueryRow("SELECT SUM(total) FROM boards WHERE board = ?", ranking.Overall.String()).Scan(&users)
	return users, err
}

func tableBytes(dir string) (bytes int64, err error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return 0, err
	}
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".ibd" {
			continue
		}
		info, err := file.Info()
		if err != nil {
			return 0, err
		}
		bytes += info.Size()
	}
	return bytes, nil
}
