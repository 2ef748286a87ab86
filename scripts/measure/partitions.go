package main

import (
	"fmt"
	"math/rand/v2"
	"strings"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"
)

// partitions measures one board of the same users in several counts of partitions.
func partitions() {
	counts, runs, t := envCounts("PARTITIONS", "1,4,16,64"), envCount("RUNS", 3), wrkDefaults(10)
	t.build = setUp("partitions", "report.md")
	service := t.serve("service", "--board-memory", "2000") // The boards must not compete for it.
	var contests []contest
	for _, count := range counts {
		contests = append(contests, t.seedPartitions(service, count, t.users))
	}
	for _, c := range contests {
		c.warmUp()
	}
	t.cpuSince = readCPUTicks()

	reads := []row{
		{name: "Top 50 (/s)", run: readTop(""), connections: t.connections},
		{name: "Ranks (/s)", run: readRank(""), connections: t.connections},
		{name: "One rank (ms)", run: readRank(""), connections: 1},
		{name: "Deep pages (/s)", run: readPage, connections: t.connections},
		{name: "One deep page (ms)", run: readPage, connections: 1},
	}
	writes := []row{
		{name: "Writes (/s)", run: write(""), connections: envCount("WRITE_CONNECTIONS", 64)},
		{name: "Writes from 512 (/s)", run: write(""), connections: 512},
	}
	t.printf("# Partitions of %d users", t.users)
	t.compareContests(contests, reads, runs)
	t.countStatements(contests)
	t.compareContests(contests, writes, runs)
	t.simulateDistance(runs)
	t.note("wrk with %d thread(s), %ds a run, %d runs", t.threads, t.seconds, runs)
	t.note("In brackets is the median ratio to the first row in the same round")
	t.finish()
}

func (b build) seedPartitions(service instance, count, users int) contest {
	c := service.contest(fmt.Sprintf("%d-of-%d", count, users), users).create(fmt.Sprintf(`{"partitions":%d}`, count))
	b.seed(c.id, users)
	return c
}

func partitionsOf(c contest) string { return submatch(`^(\d+)`, c.id) }

// compareContests adds a table with a row for each contest, and a column for each operation.
func (t turn) compareContests(contests []contest, operations []row, runs int) {
	samples, headings := make([]sampleSet, len(contests)), "Partitions"
	for _, operation := range operations {
		t.name, t.connections, headings = operation.name, operation.connections, headings+" | "+operation.name
		for round := 1; round <= runs; round++ {
			say("%s, run %d of %d", t.name, round, runs)
			for i := range contests {
				t.contest = contests[i]
				samples[i] = append(samples[i], operation.run(t))
			}
		}
	}
	t.table(headings)
	for i, c := range contests {
		cells := []string{partitionsOf(c)}
		for _, operation := range operations {
			figure, format := sample.rate, "%.0f (%.2f)"
			if operation.connections == 1 {
				figure, format = func(s sample) float64 { return s.P50 }, "%.2f (%.1f)"
			}
			own := samples[i].of(operation.name)
			ratio := own.medianRatio(samples[0].of(operation.name), figure)
			cells = append(cells, fmt.Sprintf(format, own.median(figure), ratio))
		}
		t.printf("| %s |", strings.Join(cells, " | "))
	}
}

// countStatements makes one read at a time, so that none shares a statement with another.
func (t turn) countStatements(contests []contest) {
	const reads = 100
	pageNear := func(percent int) func(contest) string {
		return func(c contest) string {
			return fmt.Sprint("/leaderboard?offset=", c.users*percent/100+rand.IntN(c.users/100+1))
		}
	}
	paths := []func(contest) string{
		func(contest) string { return "/leaderboard" },
		func(c contest) string { return "/leaderboard/" + c.randomUser() },
		func(c contest) string { return "/leaderboard/" + c.randomUser() + "?around=4" },
		pageNear(1), pageNear(10), pageNear(50), pageNear(90),
	}
	t.table("Partitions | Statements for the top 50 | A rank | With neighbours | A page 1% down | 10% | 50% | 90%")
	for _, c := range contests {
		c.client = likeBrowser
		cells := []string{partitionsOf(c)}
		for _, path := range paths {
			c.get(path(c))
			statements := t.statementsDuring(func() {
				for range reads {
					c.get(path(c))
				}
			})
			cells = append(cells, fmt.Sprintf("%.1f", float64(statements)/reads))
		}
		t.printf("| %s |", strings.Join(cells, " | "))
	}
}

// simulateDistance delays MySQL's replies, so that waiting limits a partition's writes and the CPU does not.
// Partitions on one small machine then gain as they would on a machine each.
func (t turn) simulateDistance(runs int) {
	const delayMS, users = 10, 10_000
	proxies := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	proxy := toxiproxy.NewProxy(proxies, "mysql", "127.0.0.1:0", t.mysql.Addr())
	delay := fmt.Sprintf(`{"type":"latency","stream":"downstream","attributes":{"latency":%d}}`, delayMS)
	must(proxy.Toxics.AddToxicJson(strings.NewReader(delay)))
	check(proxy.Start())
	defer proxy.Stop()
	distant := t.build
	distant.dsn = strings.Replace(t.dsn, t.mysql.Addr(), proxy.Listen, 1)
	service := distant.serve("distant", "--write-batch", "10")
	defer service.Terminate()
	contests := []contest{t.seedPartitions(service, 1, users), t.seedPartitions(service, 8, users)}
	t.printf("\n## A simulation: %d ms more for each round trip to MySQL, and --write-batch 10", delayMS)
	t.compareContests(contests, []row{{name: "Writes from 256 (/s)", run: write(""), connections: 256}}, runs)
}
