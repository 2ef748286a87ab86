package main

import (
	"fmt"
	"net/http"
	"strings"
	"time"
)

// upkeep measures how long writes wait while a large contest is given a period, and
// what it costs to seal and to unseal one.
func upkeep() {
	b := setUp("upkeep", "report.md")
	c := b.serveSeeded(fmt.Sprint(b.users, "-upkeep")) // This run changes the settings, so no other shares the contest.
	require(strings.Contains(c.get("").body, `"periods":[]`),
		"contest %s has periods from an earlier run; use another DATA folder", c.id)

	b.printf("# Writes during the upkeep of %d users", c.users)
	b.table(writesHeadings)
	b.reportWrites("None", c.writeDuring(c.randomUser, func() { time.Sleep(5 * time.Second) }))
	const week = "?period=2026-W01" // of the seeded scores
	awaitWeek := func() {
		await("the week's board", time.Hour, time.Second, func() bool {
			return c.public().try(http.MethodGet, "/leaderboard"+week, "").failure() == nil
		})
		require(c.get("/leaderboard"+week+"&limit=1").standing().Total == c.users,
			"the week of the seeded scores lacks users")
	}
	b.reportWrites("Adding a period", c.writeDuring(c.randomUser, func() {
		c.call(http.MethodPatch, "", `{"periods":["weekly"]}`)
		awaitWeek()
	}))

	b.settle()
	rowsBefore := b.rowsWritten()
	took := c.call(http.MethodPut, "/sealed"+week, "").took
	rows := b.rowsWritten() - rowsBefore
	require(strings.Contains(c.get("/leaderboard"+week).body, `"final":true`), "the sealed week is not final")

	b.reportWrites("Unsealing a week", c.writeDuring(c.randomUser, func() {
		c.call(http.MethodDelete, "/sealed"+week, "")
		awaitWeek()
	}))
	b.printf("\nSealing that week took %.1f ms, in which InnoDB wrote %d rows.", took.Seconds()*1000, rows)
	b.finish()
}

// writeDuring posts one score at a time while some work goes on, to show how
// much the work holds writes up. No write may fail.
func (c contest) writeDuring(nextUser func() string, work func()) sample {
	var latencies []time.Duration
	stop := repeat(100*time.Millisecond, func() {
		r := c.addScore(nextUser(), 1)
		check(r.failure())
		latencies = append(latencies, r.took)
	})
	took := timed(work)
	stop()
	return summarize(latencies, took)
}

const writesHeadings = "Work | Seconds | Writes | Median (ms) | Longest (ms)"

func (l *lab) reportWrites(work string, writes sample) {
	l.printf("| %s | %.0f | %d | %.0f | %.0f |", work, writes.Seconds, writes.Requests, writes.P50, writes.Max)
}
