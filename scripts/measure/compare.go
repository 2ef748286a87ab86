package main

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

var (
	topSources  = []string{"scan", "index", "miss", "zset", "cache"}
	rankSources = []string{"count", "ranges"}
)

// compare reads the top 50, and ranks, from each source with k6.
func compare() {
	sources := pick(slices.Concat(topSources, rankSources), func(name string) string { return name })
	runs, seconds := envCount("RUNS", 3), envSeconds("DURATION", 10)
	b := setUp("compare", "report.md")
	c := b.serveSeeded(strconv.Itoa(b.users))
	measured := b.sampleSources(c, sources, runs, seconds)
	tops := measured.where(func(s sample) bool { return slices.Contains(topSources, s.Operation) })
	ranks := measured.where(func(s sample) bool { return slices.Contains(rankSources, s.Operation) })

	if len(tops) > 0 {
		title := fmt.Sprintf("Top 50 of %d users, with k6", c.size())
		ratios := tops.ratio("index", "scan") + tops.ratio("zset", "index") + tops.ratio("cache", "index")
		b.publish("", title, tops.table()+"\n"+ratios, tops.barChart(title), tops)
		b.explain("Plan without the index (scan)", "IGNORE", c.id)
		b.explain("Plan with the index", "FORCE", c.id)
	}
	if len(ranks) > 0 {
		title := fmt.Sprintf("Rank among %d users, with k6", c.size())
		b.publish("rank-", title, ranks.table()+"\n"+ranks.ratio("ranges", "count"), ranks.barChart(title), ranks)
	}
	b.note("%s, %ds a run", k6Version(), seconds)
	b.finish()
}

// sampleSources gives each source a turn, for a number of rounds.
func (l *lab) sampleSources(c contest, sources []string, runs, seconds int) (samples sampleSet) {
	for round := 1; round <= runs; round++ {
		for _, source := range sources {
			say("Run %d of %d: %s", round, runs, source)
			script := "compare"
			if slices.Contains(rankSources, source) {
				script = "compare-ranks"
			}
			samples = append(samples, l.sampleK6(c, script, source, seconds))
		}
	}
	return samples
}

func k6Version() string { return submatch(`^(\S+ \S+)`, output(exec.Command("k6", "version"))) }

// k6 returns a command that runs a script of the folder k6 on the contest.
func (c contest) k6(script string, env ...string) *exec.Cmd {
	cmd := exec.Command("k6", "run", "--quiet", "--no-usage-report", "--address", "", "k6/"+script+".js")
	cmd.Env = append(os.Environ(), "BASE_URL="+c.instance.url, "CONTEST="+c.id,
		"API_KEY="+c.key, fmt.Sprint("USERS=", c.users))
	cmd.Env = append(cmd.Env, env...)
	return cmd
}

// sampleK6 gives a source a process of its own, so that its slow requests have
// all ended before the next source begins.
func (l *lab) sampleK6(c contest, script, source string, seconds int) sample {
	file := filepath.Join(l.out, "k6-sample.json")
	defer os.Remove(file)
	cmd := c.k6(script, "SOURCES="+source, "SAMPLES="+file, fmt.Sprint("DURATION=", seconds))
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	l.expect(spawn(cmd).Wait() == nil, "there were wrong or failed replies from %s", source)
	l.settle()
	return must(parseSample(string(must(os.ReadFile(file)))))
}

// explain reports MySQL's plan for the top 50 under an index hint.
func (b build) explain(heading, hint, contest string) {
	db := must(sql.Open("mysql", b.dsn))
	defer db.Close()
	// Straight after a bulk load, the statistics may be those of an empty table.
	must(db.Exec("ANALYZE TABLE scores"))
	query := fmt.Sprintf("EXPLAIN SELECT user_id, score, tiebreak FROM scores %s INDEX (scores_by_rank)\n"+
		"WHERE contest_id = '%s' ORDER BY score DESC, tiebreak DESC LIMIT 50", hint, contest)
	plan, err := db.Query(query)
	check(err)
	defer plan.Close()

	// The columns are taken as they come, since MariaDB's are not MySQL's.
	columns := must(plan.Columns())
	b.printf("## %s\n\n```sql\n%s\n```", heading, query)
	b.table(strings.Join(columns, " | "))
	cells, targets := make([][]byte, len(columns)), make([]any, len(columns))
	for i := range cells {
		targets[i] = &cells[i]
	}
	for plan.Next() {
		check(plan.Scan(targets...))
		b.printf("| %s |\n", bytes.Join(cells, []byte(" | ")))
	}
	check(plan.Err())
}
