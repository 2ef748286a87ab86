// Watchers measures the stream of one board, and prints a report in Markdown.
//
// It runs three rounds of the same writes: with no watcher, with one, and with
// many. Each write adds a point to the leader, so a page tells which writes it
// includes. A delay runs from just before a write is sent until a watcher has
// read a page that includes it, and there is one for every write and watcher.
// Queries are all that MySQL was asked during the writes, their own included.
//
// It fails if any watcher misses the last write. The key is in API_KEY.
package main

import (
	"context"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"time"

	_ "github.com/go-sql-driver/mysql" // registers the "mysql" driver
)

// patience bounds every wait, and is far more than any should take.
const patience = 30 * time.Second

type experiment struct {
	service  service
	mysql    *sql.DB
	duration time.Duration
	rate     int
}

func main() {
	e := experiment{service: service{key: os.Getenv("API_KEY")}}
	flag.StringVar(&e.service.url, "service", "", "base URL of the service")
	flag.StringVar(&e.service.contest, "contest", "", "a seeded contest that nothing else writes to")
	flag.DurationVar(&e.duration, "duration", 20*time.Second, "of the writes in each round")
	flag.IntVar(&e.rate, "rate", 20, "writes a second")
	dsn := flag.String("mysql", "", "DSN of the service's database")
	watchers := flag.Int("watchers", 2000, "streams in the last round")
	flag.Parse()
	if *watchers < 1 || e.rate < 1 || e.rate > 1000 || e.duration < time.Second {
		log.Fatal("-watchers must be at least 1, -rate from 1 to 1000, and -duration at least 1s")
	}
	var err error
	if e.mysql, err = sql.Open("mysql", *dsn); err == nil {
		err = errors.Join(e.run(*watchers), e.mysql.Close())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func (e experiment) run(watchers int) error {
	var rounds []round
	missed := 0
	for _, n := range []int{0, 1, watchers} {
		log.Printf("writing for %v with %d watching", e.duration, n)
		r, err := e.round(n)
		if err != nil {
			return err
		}
		rounds, missed = append(rounds, r), missed+r.missed
	}
	after, err := e.service.settledFootprint(0)
	if err != nil {
		return err
	}
	printRounds(rounds)
	printFootprints(rounds[0].footprint, rounds[2].footprint, after)
	if missed > 0 {
		return fmt.Errorf("%d watchers missed the last change", missed)
	}
	return nil
}

type round struct {
	watchers         int
	writesPerSecond  float64
	queriesPerSecond float64
	delays           []time.Duration
	missed           int       // watchers who never saw the last write
	footprint        footprint // after the writes, with the streams still open
}

func (e experiment) round(watchers int) (r round, err error) {
	if err := e.service.resetLeader(); err != nil {
		return r, err
	}
	ctx, hangUp := context.WithCancel(context.Background())
	defer hangUp()
	crowd, err := gather(ctx, e.service, watchers)
	if err != nil {
		return r, err
	}

	queriesBefore, err := e.queries()
	if err != nil {
		return r, err
	}
	began := time.Now()
	sent, err := e.write()
	if err != nil {
		return r, err
	}
	seconds := time.Since(began).Seconds()
	queriesAfter, err := e.queries()
	if err != nil {
		return r, err
	}

	r = round{watchers: watchers, writesPerSecond: float64(len(sent)) / seconds, queriesPerSecond: float64(queriesAfter-queriesBefore) / seconds}
	r.missed = crowd.await(len(sent))
	r.delays = crowd.delays(sent)
	r.footprint, err = e.service.settledFootprint(watchers)
	return r, err
}

// write returns when each write was sent. One waits for the last, so that they
// count in order; if they fall behind, the report shows a lower rate.
func (e experiment) write() (sent []time.Time, err error) {
	ticker := time.NewTicker(time.Second / time.Duration(e.rate))
	defer ticker.Stop()
	for end := time.Now().Add(e.duration); err == nil && time.Now().Before(end); {
		<-ticker.C
		sent = append(sent, time.Now())
		err = e.service.addToLeader(1)
	}
	return sent, err
}

func (e experiment) queries() (count int64, err error) {
	var name string
	err = e.mysql.QueryRow("SHOW GLOBAL STATUS LIKE 'Questions'").Scan(&name, &count)
	return count, err
}
