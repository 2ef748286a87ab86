package main

import (
	"fmt"
	"net/http"
	"slices"
	"time"
)

const (
	// steadyRate is the scores a second under which the database must stop growing.
	steadyRate = 2000
	// steadyKeep is how long after it is posted each of those scores falls before the cut.
	steadyKeep = 10 * time.Second
)

// trim compares trimming with the batch route, and then watches the database under steady writes.
func trim() {
	b := setUp("trim", "report.md")
	c := b.serveSeeded(fmt.Sprint(b.users, "-trim"))
	c.client = likeBrowser
	c.warmUp()
	const scores = 200_000
	written := b.postBatches(c, scores, `,"at":"`+lateInSeededWeek+`"`)
	events := func() int {
		return b.queryInt("SELECT seq - COALESCE(JSON_VALUE(CONVERT(upkeep USING utf8mb4), '$.trimming.deleted' RETURNING SIGNED), 0) "+
			"FROM "+b.schema+".contests WHERE contest_id = ?", c.id)
	}

	// A seeded score is its user's first, and so stays as their stub. The posted ones are deleted.
	b.printf("# Trimming the log of %d users", c.users)
	b.table(writesHeadings)
	var deleting time.Duration
	writes := c.writeDuring(c.randomUser, func() {
		before := events()
		c.call(http.MethodPatch, "", `{"keep_event_days":1}`)
		await("the first deletion", time.Hour, 20*time.Millisecond, func() bool { return events() < before })
		deleting = timed(func() {
			await("the last deletion", time.Hour, 20*time.Millisecond, func() bool {
				return b.queryInt("SELECT COUNT(*) FROM (SELECT 1 FROM "+b.schema+".event_dates WHERE contest_id = ? AND at < ? LIMIT 1) due",
					c.id, time.Now().AddDate(0, 0, -1).UnixMicro()) == 0
			})
		})
	})
	b.reportWrites("Trimming", writes)
	b.table("Work | Events a second")
	b.printf("| The batch route | %.0f |", written.rate())
	b.printf("| All of the trimming, with its index and its stubs | %.0f |", float64(c.users+scores)/writes.Seconds)
	b.printf("| Its deletions | %.0f |", scores/deleting.Seconds())
	b.expect(writes.Max < 250, "a write took %.0f ms", writes.Max)

	b.watchSteadyWrites(c, events)
	b.finish()
}

// watchSteadyWrites posts scores that soon fall before the cut, and reports the database's size every half minute.
func (b build) watchSteadyWrites(c contest, events func() int) {
	const batchesASecond, halfMinutes = 10, 6
	b.table("Seconds | Scores posted | Events kept | Files (MB) | Longest write (ms)")
	ticks := time.NewTicker(time.Second / batchesASecond)
	defer ticks.Stop()
	for n := 1; n <= halfMinutes; n++ {
		var latencies []time.Duration
		for range 30 * batchesASecond {
			<-ticks.C
			at := fmt.Sprintf(`,"at":%q`, time.Now().Add(steadyKeep-24*time.Hour).UTC().Format(time.RFC3339Nano))
			latencies = append(latencies, c.call(http.MethodPost, "/scores/batch", c.randomBatch(steadyRate/batchesASecond, at)).took)
		}
		files := b.queryInt("SELECT SUM(file_size) FROM information_schema.innodb_tablespaces WHERE name LIKE ?", b.schema+"/%")
		longest := slices.Max(latencies).Milliseconds()
		b.printf("| %d | %d | %d | %d | %d |", 30*n, 30*n*steadyRate, events(), files/1e6, longest)
		b.expect(longest < 250, "a write took %d ms", longest)
	}
}
