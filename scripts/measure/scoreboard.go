package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

// scoreboard times what a judged contest adds: values that decay, the past, and a judge's feed.
func scoreboard() {
	b := setUp("scoreboard", "report.md")
	seeded := b.serveSeeded(fmt.Sprint(b.users, "-past"))
	b.printf("# A contest's scoreboard")
	b.table("Work | Runs | Median (ms) | Longest (ms)")
	b.reportTimes("A solve that moves 1,000 entries", timeSolves(seeded.instance))
	for _, c := range []contest{judgedContest(seeded.instance, b.users), seeded} {
		first, next := c.timeThePast()
		b.reportTimes(fmt.Sprintf("`as_of` on %d events of %d users, at first", b.users, c.users), first)
		b.reportTimes("The next minute of that", next)
	}
	if feed := os.Getenv("FEED"); feed != "" {
		var times []time.Duration
		for range 5 {
			times = append(times, timed(func() { output(b.command("clics", feed, "--contest", uniqueID("feed"))) }))
		}
		b.reportTimes("Loading the feed", times)
	}
	b.reportCrowd(seeded)
	b.finish()
}

func uniqueID(prefix string) string { return fmt.Sprint(prefix, "-", time.Now().UnixMicro()) }

func (l *lab) reportTimes(work string, times []time.Duration) {
	s := summarize(times, 0)
	l.printf("| %s | %d | %.0f | %.0f |", work, s.Requests, s.P50, s.Max)
}

func (c contest) postAll(scores []string) {
	for chunk := range slices.Chunk(scores, 1000) {
		c.call(http.MethodPost, "/scores/batch", `{"scores":[`+strings.Join(chunk, ",")+`]}`)
	}
}

// timeSolves has the last of 1,000 users solve each of 20 tasks, which all the others have solved.
func timeSolves(i instance) (times []time.Duration) {
	const users, taskCount = 1000, 20
	const decay = `{"function":"linear","initial":2000,"minimum":1000,"decay":1}`
	var tasks, scores []string
	for task := range taskCount {
		tasks = append(tasks, fmt.Sprintf(`{"id":"t%d","decay":%s}`, task, decay))
		for user := 1; user < users; user++ {
			scores = append(scores, fmt.Sprintf(`{"user_id":"u%d","task":"t%d","score":1}`, user, task))
		}
	}
	c := i.contest(uniqueID("decay"), users).create(`{"tasks":[` + strings.Join(tasks, ",") + `]}`)
	c.postAll(scores)
	for task := range taskCount {
		before := c.get("/leaderboard?limit=1").body
		solve := fmt.Sprintf(`{"user_id":"u%d","task":"t%d","score":1}`, users, task)
		times = append(times, c.call(http.MethodPost, "/scores", solve).took)
		after := c.get("/leaderboard?limit=1").body
		require(!strings.Contains(after, submatch(`("score":\d+,)`, before)), "the solve did not move the leader")
	}
	return times
}

// pastStart is when the scores of both contests begin. They come one to a millisecond.
var pastStart = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// judgedContest has the given number of verdicts. Its teams each submit about 50 times to 12 problems.
func judgedContest(i instance, events int) contest {
	const problems = 12
	tasks, scores := make([]string, problems), make([]string, events)
	for n := range tasks {
		tasks[n] = fmt.Sprintf(`{"id":"p%d"}`, n)
	}
	c := i.contest(uniqueID("judged"), max(1, events/50))
	c.create(fmt.Sprintf(`{"operator":"icpc","starts_at":%q,"tasks":[%s]}`,
		pastStart.Format(time.RFC3339), strings.Join(tasks, ",")))
	for n := range scores {
		at := pastStart.Add(time.Duration(n) * time.Millisecond).Format(time.RFC3339Nano)
		scores[n] = fmt.Sprintf(`{"user_id":%q,"task":"p%d","score":%d,"at":%q}`,
			c.randomUser(), rand.IntN(problems), rand.IntN(4)/3, at)
	}
	c.postAll(scores)
	return c
}

// timeThePast changes a setting before each run, so that the instance must fold the log again.
func (c contest) timeThePast() (first, next []time.Duration) {
	asOf := func(elapsed time.Duration) time.Duration {
		r := c.get("/leaderboard?tasks=true&as_of=" + pastStart.Add(elapsed).Format(time.RFC3339))
		require(r.standing().Total > 0, "%s is empty", r.request)
		return r.took
	}
	for range 5 {
		c.call(http.MethodPatch, "", fmt.Sprintf(`{"title":%q}`, uniqueID("run")))
		first, next = append(first, asOf(40*time.Second)), append(next, asOf(100*time.Second))
	}
	return first, next
}

// reportCrowd measures reads and writes alone, and then beside a crowd that asks for random earlier times.
func (b build) reportCrowd(c contest) {
	b.table("Operation | Alone, requests/s | Beside the crowd | Share kept | Answers to the crowd a second")
	for _, r := range []row{
		{name: "cache", run: readTop("cache"), connections: 32},
		{name: "write", run: write(""), connections: 64},
	} {
		t := turn{build: b, contest: c, name: r.name, seconds: envSeconds("DURATION", 5), connections: r.connections}
		alone, crowd := r.run(t), t
		crowd.seconds, crowd.connections = t.seconds+2, 32
		var asked sample
		var asking sync.WaitGroup
		asking.Go(func() {
			asked = crowd.sample(crowd.wrk("read", c.url+"/leaderboard?as_of=2026-01-01T00:01:00.{100000..999999}Z"))
		})
		time.Sleep(time.Second)
		beside := r.run(t)
		asking.Wait()
		b.printf("| `%s` | %.0f | %.0f | %.2f | %.1f |",
			r.name, alone.rate(), beside.rate(), beside.rate()/alone.rate(), asked.rate())
	}
}
