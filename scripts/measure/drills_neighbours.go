package main

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// These are the drills in which a few clients, one user or idle series could
// slow everyone else.

const (
	stalledReaders = 500
	largePage      = "/leaderboard?tasks=true&limit=200"
)

// drillStall has clients ask for 200 users × 500 tasks, and never read the reply.
func drillStall(b build, shared instance) {
	c := shared.contest("stall", 200).create("{}")
	for user := 1; user <= c.users; user++ {
		c.call(http.MethodPost, "/scores/batch", batchOf(500, func(task int) string {
			return fmt.Sprintf(`{"user_id":"u%d","task":"task%d","score":%[1]d}`, user, task)
		}))
	}
	b.table(fmt.Sprint(stalledReaders,
		" stalled readers of | Peak RSS (MB) | Top 50 (s) | The large page with a key (s) | Without (s)"))
	stall(b, "One page", largePage)
	stall(b, "A page each", "/leaderboard?tasks=true&limit=#")
	stall(b, "One stream", "/stream?tasks=true&limit=200")
	stall(b, "A stream each", "/stream?tasks=true&limit=#")
	b.printf("\nEach time, a client that read 250 KB a second got the whole page.")
}

// batchOf returns the body of a batch of the scores numbered 1 to size.
func batchOf(size int, score func(n int) string) string {
	scores := make([]string, size)
	for i := range scores {
		scores[i] = score(i + 1)
	}
	return `{"scores":[` + strings.Join(scores, ",") + `]}`
}

// stall reports one row. Each reader puts a number of its own for a # in the path.
func stall(b build, name, path string) {
	c := b.serve("stall").contest("stall", 200)
	defer c.instance.Terminate()
	whole, slowly := c.get(largePage).body, make(chan string)
	go func() { slowly <- readSlowly(c.url + largePage) }()
	time.Sleep(time.Second)
	for n := range stalledReaders {
		conn := must(net.Dial("tcp", c.instance.Addr()))
		defer conn.Close()
		ownPath := strings.ReplaceAll(path, "#", strconv.Itoa(200+n))
		must(fmt.Fprintf(conn, "GET /contests/stall%s HTTP/1.1\r\nHost: drill\r\n\r\n", ownPath))
	}
	top := c.public().secondsToGet("/leaderboard")
	keyed := c.secondsToGet(largePage)
	public := c.public().secondsToGet(largePage)
	require(<-slowly == whole, "the slow reader did not get its reply")
	b.printf("| %s | %.1f | %.1f | %.1f | %.1f |", name, c.instance.peakRSS(), top, keyed, public)
	c.instance.requireRSSUnder(400)
}

// readSlowly returns as much of a reply as it gets at 250 KB a second.
func readSlowly(url string) string {
	response, err := likeCurl.Get(url)
	check(err)
	defer response.Body.Close()
	var body bytes.Buffer
	for ; err == nil; time.Sleep(200 * time.Millisecond) {
		_, err = io.CopyN(&body, response.Body, 50_000)
	}
	return body.String()
}

// secondsToGet times a whole reply. Like a well-behaved client, it asks again
// when it is told to.
func (a api) secondsToGet(path string) float64 {
	began := time.Now()
	for retries := 0; ; retries++ {
		r := a.try(http.MethodGet, path, "")
		wait, err := strconv.Atoi(r.header.Get("Retry-After"))
		if err != nil || retries == 30 {
			check(r.failure())
			return time.Since(began).Seconds()
		}
		time.Sleep(time.Duration(wait) * time.Second)
	}
}

// drillBot does every kind of work on a user with a very long log.
func drillBot(b build, shared instance) {
	batch := batchOf(1000, func(int) string { return `{"user_id":"bot","score":1}` })
	b.table("Events | Work | Takes (ms) | Longest other write (ms) | Peak RSS (MB)")
	for _, events := range envCounts("BOT_EVENTS", "200000,1000000") {
		require(events > 50_000 && events%1000 == 0, "BOT_EVENTS must be whole thousands above 50000")
		say("Giving one user %d events", events)
		c := shared.contest(fmt.Sprint("bot", events), 3)
		c.expectStatus(http.StatusCreated, http.MethodPut, "", "{}")
		for range events / 1000 {
			c.call(http.MethodPost, "/scores/batch", batch)
		}
		// The peak memory of a new instance is not that of the loading.
		workOnBot(b, b.serve("bot").contest(c.id, c.users), events)
	}
}

func workOnBot(b build, c contest, events int) {
	defer c.instance.Terminate()
	step := func(name string, work func()) {
		var took time.Duration
		others := c.writeDuring(c.randomUser, func() {
			time.Sleep(300 * time.Millisecond)
			took = timed(work)
			time.Sleep(300 * time.Millisecond)
		})
		b.printf("| %d | %s | %d | %.0f | %.1f |", events, name, took.Milliseconds(), others.Max, c.instance.peakRSS())
		require(others.Max < 1000, "a write waited %.0f ms", others.Max)
	}
	const done = http.StatusNoContent
	step("A late score", func() {
		const late = `{"user_id":"bot","score":1,"at":"2020-01-01T00:00:00Z"}`
		c.expectStatus(http.StatusOK, http.MethodPost, "/scores", late)
	})
	step("A void of the first score", func() { c.expectStatus(done, http.MethodPut, "/events/1/void", "") })
	step("Hide", func() { c.expectStatus(done, http.MethodPut, "/hidden/bot", "") })
	step("Unhide", func() { c.expectStatus(done, http.MethodDelete, "/hidden/bot", "") })
	step("A freeze, until its board is built", func() {
		c.call(http.MethodPatch, "", `{"freeze_at":"2999-01-01T00:00:00Z"}`)
		c.awaitText("/leaderboard/bot", fmt.Sprintf(`"score":%d,`, events))
	})
	step("Remove", func() { c.expectStatus(done, http.MethodDelete, "/leaderboard/bot", "") })
	step("Erase", func() {
		await("the erasure", time.Hour, 0, func() bool {
			r := c.instance.try(http.MethodDelete, "/users/bot?erase=true", "")
			require(r.status == done || r.status == http.StatusServiceUnavailable,
				"the erasure failed: %v", r.failure())
			return !strings.Contains(r.body, "erasure_unfinished")
		})
		left := c.call(http.MethodGet, "/events?user_id=bot", "").body
		require(strings.TrimSpace(left) == `{"events":[]}`, "the bot was not erased")
	})
}

func (a api) expectStatus(status int, method, path, body string) {
	r := a.try(method, path, body)
	check(r.err)
	require(r.status == status, "%s answered %d and not %d: %s", r.request, r.status, status, r.body)
}

// drillFriends times reads of one contest while crowds ask two others for long
// lists of users.
func drillFriends(b build, shared instance) {
	const users = 100_000
	for _, id := range []string{"friends1", "friends2", "friends3"} {
		b.seed(id, users)
	}
	lone := turn{build: b, contest: shared.contest("friends3", users), name: "friends", seconds: 10, connections: 1}
	reportRow := func(beside string) {
		top := lone.sample(lone.wrk("read", lone.contest.url+"/leaderboard"))
		ready := lone.sample(lone.wrk("read", shared.url+"/readyz"))
		require(top.Errors+ready.Errors == 0, "a read failed; see wrk.log")
		b.printf("| %s | %.1f | %.1f | %.1f | %.1f |", beside, top.P50, top.P99, ready.P50, ready.P99)
	}
	b.table("Beside | Top 50: p50 (ms) | p99 | `/readyz`: p50 (ms) | p99")
	reportRow("Nothing")

	friends := "/leaderboard?"
	for n := 1; n < 200; n++ {
		friends += fmt.Sprintf("user_id=u%d&", n*499)
	}
	friends += fmt.Sprintf("user_id=u{1..%d}", users)
	defer b.settle()
	for _, id := range []string{"friends1", "friends2"} {
		crowd := turn{contest: shared.contest(id, users), seconds: 60, connections: 128}
		defer spawn(crowd.wrk("read", crowd.contest.url+friends)).Terminate()
	}
	time.Sleep(2 * time.Second)
	reportRow("256 connections that ask for 200 friends")
}

// drillSeries counts what idle series cost, and times how soon one follows its source.
func drillSeries(b build, shared instance) {
	count := envCount("SERIES", 2000)
	say("Creating %d series, each over a contest of its own", count)
	var source, series contest
	for n := 1; n <= count; n++ {
		source = shared.contest(fmt.Sprint("source", n), 1).create("{}")
		series = shared.contest(fmt.Sprint("series", n), 1)
		check(source.addScore("u1", 1).failure())
		settings := fmt.Sprintf(`{"sources":[{"contest_id":%q,"weight":1}]}`, source.id)
		series.expectStatus(http.StatusCreated, http.MethodPut, "", settings)
	}
	perSecond := b.statementsDuring(func() { time.Sleep(10 * time.Second) }) / 10

	var longest time.Duration
	for score := 2; score <= 21; score++ {
		time.Sleep(rand.N(time.Second))
		check(source.addScore("u1", 1).failure())
		longest = max(longest, timed(func() { series.awaitText("/leaderboard", fmt.Sprintf(`"score":%d,`, score)) }))
	}
	b.printf("\n%d idle series cost %d statements a second. One of them followed 20 scores within %d ms each.",
		count, perSecond, longest.Milliseconds())
	require(perSecond < 50 && longest < 2*time.Second, "the series cost too much, or followed too slowly")
}
