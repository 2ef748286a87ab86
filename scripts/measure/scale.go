package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// scale measures ranks and deep pages on boards of several sizes, and what each
// size takes up.
func scale() {
	sizes := slices.Compact(slices.Sorted(slices.Values(envCounts("SIZES", "100000,1000000"))))
	t, runs, leastRequests := wrkDefaults(10), envCount("RUNS", 3), envCount("MIN_REQUESTS", 9)
	warmUp := envSeconds("WARM_UP", t.seconds)
	steps := []row{
		{name: "ranges", run: timeRanks(leastRequests)},
		{name: "rank", run: readRank("")},
		{name: "around", run: readRank("?around=4")},
		{name: "page", run: readPage},
		// This is last, because it pushes other pages out of the buffer pool.
		{name: "count", run: timeRanks(leastRequests)},
	}

	t.build = setUp("scale", "report.md")
	for _, size := range sizes {
		t.seed(strconv.Itoa(size), size)
	}
	t.cpuSince = readCPUTicks() // Seeding can take far longer than measuring.
	var contests []contest
	for _, size := range sizes {
		// Each size has an instance, because a process has only one peak of memory.
		contests = append(contests, t.serve(fmt.Sprint("service-", size)).contest(strconv.Itoa(size), size))
	}

	var samples sampleSet
	for round := 1; round <= runs; round++ {
		for _, t.contest = range contests {
			say("Run %d of %d: %d users", round, runs, t.contest.users)
			warming := t
			warming.name, warming.seconds = "warm-up", warmUp
			readRank("")(warming)
			for _, step := range steps {
				t.name = step.name
				samples = append(samples, step.run(t))
			}
		}
	}

	const title = "Ranks as the board grows"
	t.publish("", title, samples.sizeTables(), samples.lineChart(title), samples)
	t.reportFootprint(contests)
	t.note("wrk with %d thread(s), %ds a run, after %ds of warm-up in each turn", t.threads, t.seconds, warmUp)
	t.finish()
}

// timeRanks asks the source that the turn is named after for one rank at a time.
// Unlike wrk it waits for its last reply, and for a least number of them, which
// matters when one takes seconds.
func timeRanks(leastRequests int) operation {
	return func(t turn) sample {
		c := t.contest
		c.client, t.connections = likeBrowser, 1
		var latencies []time.Duration
		began := time.Now()
		for len(latencies) < leastRequests || time.Since(began).Seconds() < float64(t.seconds) {
			user := c.randomUser()
			r := c.get("/leaderboard/" + user + "?source=" + t.name)
			got := r.standing()
			isRank := got.Total == c.users && got.Entry.UserID == user &&
				1 <= got.Entry.Rank && got.Entry.Rank <= c.users
			require(isRank, "%s gave no rank among %d users: %s", r.request, c.users, r.body)
			latencies = append(latencies, r.took)
		}
		return t.label(summarize(latencies, time.Since(began)))
	}
}

func (b build) reportFootprint(contests []contest) {
	b.printf("## Memory and disk")
	b.table("Users | Peak RSS of the service (MB) | Redis (bytes)")
	for _, c := range contests {
		c.get("/leaderboard")
		redisBytes := 0
		for _, key := range b.redisKeys(c.id, "*") {
			redisBytes += must(strconv.Atoi(b.redisCLI("memory", "usage", key, "samples", "0")))
		}
		b.printf("| %d | %.1f | %d |", c.users, c.instance.peakRSS(), redisBytes)
	}

	diskBytes := 0
	for _, table := range must(filepath.Glob(filepath.Join(b.dir, "mysql", b.schema, "*.ibd"))) {
		diskBytes += int(must(os.Stat(table)).Size())
	}
	users := b.queryInt("SELECT SUM(total) FROM "+b.schema+".boards WHERE board = ?", ranking.Overall.String())
	b.printf("\nMySQL's tables take %d bytes a user: %.1f MB for the %d users of all contests.",
		diskBytes/users, float64(diskBytes)/1e6, users)
}
