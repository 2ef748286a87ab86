package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
)

// figuresChart is the chart of docs/benchmarks.md and of the README.
const figuresChart = "docs/compare.svg"

// A pageRow is one row of a table in docs/benchmarks.md.
type pageRow struct{ name, description string }

// sourceFigures are sources of `make compare`.
var sourceFigures = []pageRow{
	{"scan", "MySQL, sorting every row"},
	{"index", "MySQL, with the index"},
	{"miss", "A cache miss, which reads the index and fills the ZSet"},
	{"zset", "The Redis ZSet"},
	{"cache", "The whole cache, which also keeps the rendered reply"},
}

// operationFigures are rows of `make bench`.
var operationFigures = []pageRow{
	{floorName, "The bytes of a top 50, from a bare Gin handler"},
	{"rank-count", "A random user's rank, by `COUNT(*)`"},
	{"rank-ranges", "The same, by counted ranges in MySQL"},
	{"rank", "The same, from the board in memory, which is the normal path"},
	{"around", "That rank, with 4 neighbours on each side"},
	{"page", "50 entries at a random offset"},
	{"rank-all", "A rank from Redis, under `\"cache_size\": \"all\"`"},
	{"around-all", "The same, with neighbours"},
	{"cache-busy", "The top 50, beside a steady stream of writes"},
	{"write-unbatched", "A score, in a transaction of its own"},
	{"write", "A score, in a commit that it shares with others"},
	{"write-rank", "A score that returns its rank"},
	{"write-rank-512", "The same, from a crowd"},
	{"write-rank-1", "The same, alone"},
	{"write-spread", "A score for one of 2,000 small contests"},
}

// figures measures all of docs/benchmarks.md. It is `make compare` on one board,
// and then `make bench` on another, with the tables in the form of that page.
func figures() {
	sizes, runs, t := envCounts("SIZES", "100000,1000000"), envCount("RUNS", 3), wrkDefaults(6)
	require(len(sizes) == 2, "SIZES must have two numbers: the users for the top 50, and for the other operations")
	b := setUp("figures", "report.md")
	b.reportSourceFigures(sizes[0], runs, t.seconds)
	b.users = sizes[1]
	b.reportOperationFigures(runs, t)
	b.note("%s, and wrk with %d thread(s): medians of %d run(s) of %d s", k6Version(), t.threads, runs, t.seconds)
	b.finish()
}

func (b build) reportSourceFigures(users, runs, seconds int) {
	b.seed(strconv.Itoa(users), users)
	c := b.serve("service-k6").contest(strconv.Itoa(users), users)
	defer c.instance.Terminate()
	measured := b.sampleSources(c, namesOf(sourceFigures), runs, seconds)
	require(len(b.misses) == 0, "%v", b.misses) // A wrong reply must not reach the chart.

	title := fmt.Sprintf("Top 50 of %s users, with k6", whole(float64(users)))
	b.printf("## %s\n\n| Source | Top 50 from | Requests/s | p50 (ms) | p99 (ms) |\n|---|---|--:|--:|--:|", title)
	for _, f := range sourceFigures {
		b.printf("| `%s` | %s | %s |", f.name, f.description, measured.of(f.name).speedCells())
	}
	b.saveSamples("k6-samples.jsonl", measured)
	check(os.WriteFile(figuresChart, []byte(measured.barChart(title)), 0o644))
	say("Redrew %s", figuresChart)
}

func (b build) reportOperationFigures(runs int, defaults turn) {
	names := namesOf(operationFigures)
	picked := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !slices.Contains(names, r.name) })
	measured := sampleRows([]subject{newSubject(b, picked)}, picked, runs, defaults)

	b.printf("\n## Each operation at %s users, with wrk\n", whole(float64(b.users)))
	b.printf("| Operation | One request | Connections | Requests/s | p50 (ms) | p99 (ms) |\n|---|---|--:|--:|--:|--:|")
	for _, f := range operationFigures {
		own := measured.of(f.name)
		b.printf("| `%s` | %s | %d | %s |", f.name, f.description, own[0].Connections, own.speedCells())
	}
	b.saveSamples("wrk-samples.jsonl", measured)
}

func namesOf(table []pageRow) (names []string) {
	for _, f := range table {
		names = append(names, f.name)
	}
	return names
}
