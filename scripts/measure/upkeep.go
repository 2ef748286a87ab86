package main

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/leaderboard-dev/leaderboard/scripts/measure/internal/report"
)

// upkeep measures how long writes wait while a large contest is given a period.
func upkeep() {
	b := setUp("upkeep", "report.md")
	c := b.serveSeeded(fmt.Sprint(b.users, "-upkeep")) // It changes its contest for good.
	require(strings.Contains(c.get("").body, `"periods":[]`), "contest %s has periods from an earlier run; use another DATA folder", c.id)

	b.printf("# Writes during the upkeep of %d users", c.users)
	b.table(writesHeadings)
	b.reportWrites("None", c.writeDuring(c.randomUser, func() { time.Sleep(5 * time.Second) }))
	b.reportWrites("Adding a period", c.writeDuring(c.randomUser, func() {
		const seededMonth = "/leaderboard?period=2026-01"
		c.call(http.MethodPatch, "", `{"periods":["monthly"]}`)
		await("the month's board", time.Hour, time.Second, func() bool { return c.public().try(http.MethodGet, seededMonth, "").failure() == nil })
		require(c.get(seededMonth+"&limit=1").standing().Total == c.users, "the month of the seeded scores lacks users")
	}))
	b.finish()
}

// writeDuring posts one score at a time while some work goes on, to show how
// much the work holds writes up. No write may fail.
func (c contest) writeDuring(nextUser func() string, work func()) report.Sample {
	var latencies []time.Duration
	stop := repeat(100*time.Millisecond, func() {
		r := c.addScore(nextUser(), 1)
		check(r.failure())
		latencies = append(latencies, r.took)
	})
	took := timed(work)
	stop()
	return report.Summarize(latencies, took)
}

const writesHeadings = "Work | Seconds | Writes | Median (ms) | Longest (ms)"

func (l *lab) reportWrites(work string, writes report.Sample) {
	l.printf("| %s | %.0f | %d | %.0f | %.0f |", work, writes.Seconds, writes.Requests, writes.P50, writes.Max)
}
