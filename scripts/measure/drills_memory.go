package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// In these drills a client with no key makes an instance fill its caches, or hold its requests.

// maxMegabytes is the resident memory that the manual tells an operator to allow for, beside the boards in memory.
const maxMegabytes = 400

// scaled returns a drill's size, or the part of it that PERCENT asks for.
func scaled(size int) int { return max(1, size*envCount("PERCENT", 100)/100) }

// alone returns the build on an empty database, where no other instance runs its jobs.
func (b build) alone(name string) build {
	schema := b.schema + "_" + name
	must(b.root.Exec("DROP DATABASE IF EXISTS " + schema))
	return b.on(schema)
}

// prepare loads data through an instance of its own, so that loading adds nothing to the measured peak.
func (b build) prepare(load func(instance)) {
	loader := b.serve("loader")
	defer loader.Terminate()
	loader.client = likeBrowser
	load(loader)
}

// expectSmall returns an instance's peak memory, and fails the drill in the end if that is too much.
func (b build) expectSmall(i instance, when string) float64 {
	rss := i.peakRSS()
	b.expect(rss < maxMegabytes || math.IsNaN(rss), "%s took %.0f MB", when, rss)
	return rss
}

// listOf joins the items numbered 1 to size with commas.
func listOf(size int, item func(n int) string) string {
	items := make([]string, size)
	for i := range items {
		items[i] = item(i + 1)
	}
	return strings.Join(items, ",")
}

// setDivisions puts all of a contest's users, who are at most 1,000, in the same divisions.
func (c contest) setDivisions(divisions string) {
	entrant := func(n int) string { return fmt.Sprintf(`{"user_id":"u%d","divisions":[%s]}`, n, divisions) }
	c.call(http.MethodPost, "/entrants/batch", `{"entrants":[`+listOf(c.users, entrant)+`]}`)
}

// decayingTasks returns the setting tasks. Each is worth a point less after each of 1,000 solves.
func decayingTasks(count, initial int) string {
	return "[" + listOf(count, func(n int) string {
		const task = `{"id":"t%d","decay":{"function":"linear","initial":%d,"minimum":%d,"decay":1}}`
		return fmt.Sprintf(task, n, initial, initial-1000)
	}) + "]"
}

// drillPasts reads the past of eight boards that each have every event of a long log.
func drillPasts(b build, _ instance) {
	const scoresOfUser = 1000
	periods, divisions := []string{"all", "2025-01"}, []string{"", "a", "b", "c"}
	b = b.alone("pasts")
	users := scaled(480)
	b.prepare(func(i instance) {
		c := i.contest("pasts", users).create(`{"periods":["monthly"]}`)
		for user := 1; user <= users; user++ {
			score := fmt.Sprintf(`{"user_id":"u%d","score":%[1]d,"at":"2025-01-01T00:00:00Z"}`, user)
			c.call(http.MethodPost, "/scores/batch", batchOf(scoresOfUser, func(int) string { return score }))
		}
		c.setDivisions(`"a","b","c"`)
	})
	c := b.serve("pasts").contest("pasts", users)
	defer c.instance.Terminate()
	var longest time.Duration
	for _, period := range periods {
		for _, division := range divisions {
			r := c.get("/leaderboard?limit=1&as_of=2026-01-01T00:00:00Z&period=" + period + "&division=" + division)
			longest = max(longest, r.took)
			hasLeader := strings.Contains(r.body, fmt.Sprintf(`"score":%d,`, users*scoresOfUser))
			b.expect(hasLeader && r.standing().Total == users, "%s answered %s", r.request, r.body)
		}
	}
	b.table("Scores | Boards | Longest read (s) | Peak RSS (MB)")
	rss := b.expectSmall(c.instance, "reading the past")
	b.printf("| %d | %d | %.1f | %.0f |", users*scoresOfUser, len(periods)*len(divisions), longest.Seconds(), rss)
}

// drillTaskLists reads many empty contests, each with its own list of as many decaying tasks as are allowed.
func drillTaskLists(b build, _ instance) {
	const tasks = 500
	b = b.alone("lists")
	contests := scaled(100)
	b.prepare(func(i instance) {
		for n := 1; n <= contests; n++ {
			i.contest(fmt.Sprint("lists", n), 0).create(`{"tasks":` + decayingTasks(tasks, 1000+n) + `}`)
		}
	})
	service := b.serve("lists")
	defer service.Terminate()
	for n := 1; n <= contests; n++ {
		c := service.contest(fmt.Sprint("lists", n), 0)
		c.get("/leaderboard")
		c.get("/leaderboard?user_id=nobody&tasks=true")
		worthMost := strings.Count(c.get("/tasks").body, fmt.Sprintf(`"value":%d`, 1000+n))
		b.expect(worthMost == tasks, "only %d tasks of contest %s have their first value", worthMost, c.id)
	}
	service.get("/contests?limit=1000")
	b.table("Contests | Tasks of each | Peak RSS (MB)")
	b.printf("| %d | %d | %.0f |", contests, tasks, b.expectSmall(service, "reading lists of tasks"))
}

// drillLongStreams opens streams that each name as many users, by ids as long, as are allowed.
// Once those have all seen a change, it opens more until the instance refuses one.
func drillLongStreams(b build, _ instance) {
	const friends, pages, mostStreams = 200, 10, 20_000
	b = b.alone("streams")
	c := b.serve("streams").contest("streams", friends).create("{}")
	defer c.instance.Terminate()
	longID := func(n int) string { return fmt.Sprintf("%0128d", n) }
	c.call(http.MethodPost, "/scores/batch", batchOf(friends, func(n int) string {
		return fmt.Sprintf(`{"user_id":%q,"score":%d}`, longID(n), n)
	}))
	url := c.url + "/stream?user_id=" + strings.ReplaceAll(listOf(friends, longID), ",", "&user_id=")

	ctx, hangUp := context.WithCancel(running)
	defer hangUp()
	var streams streamCrowd
	open := func(count int) {
		var opening errgroup.Group
		opening.SetLimit(8)
		for n := range count {
			opening.Go(func() error { return streams.add(ctx, fmt.Sprint(url, "&limit=", friends-n%pages)) })
		}
		check(opening.Wait())
	}
	reportRow := func() {
		rss := b.expectSmall(c.instance, fmt.Sprint(streams.open.Load(), " streams"))
		b.printf("| %d | %d | %.0f |", streams.open.Load(), streams.refused.Load(), rss)
	}
	b.table("Open streams | Refused | Peak RSS (MB)")
	open(scaled(2000))
	b.expect(streams.refused.Load() == 0, "%d of the first streams were refused", streams.refused.Load())
	check(c.addScore(longID(1), 1000).failure())
	await("the streams to show a score", 2*time.Minute, 50*time.Millisecond, func() bool {
		return streams.changed.Load() == streams.open.Load()
	})
	reportRow()
	for streams.refused.Load() == 0 && streams.open.Load() < int64(scaled(mostStreams)) {
		if c.instance.peakRSS() >= maxMegabytes {
			break
		}
		open(100)
	}
	reportRow()
	plain := must(http.NewRequestWithContext(ctx, http.MethodGet, c.url+"/stream", http.NoBody))
	response := must(likeBrowser.Do(plain)) //nolint:bodyclose // The linter does not see through must.
	defer response.Body.Close()
	b.expect(response.StatusCode == http.StatusOK, "an ordinary stream answered %s", response.Status)
}

// A streamCrowd counts streams, and those of them that have had a second page.
type streamCrowd struct{ open, refused, changed atomic.Int64 }

// add opens a stream, and reads it until ctx ends.
func (s *streamCrowd) add(ctx context.Context, url string) error {
	request := must(http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody))
	response, err := likeBrowser.Do(request) //nolint:bodyclose // read closes it.
	if err != nil {
		return err
	}
	go s.read(response.Body)
	switch response.StatusCode {
	case http.StatusOK:
		s.open.Add(1)
	case http.StatusTooManyRequests:
		s.refused.Add(1)
	default:
		return fmt.Errorf("a stream answered %s", response.Status)
	}
	return nil
}

func (s *streamCrowd) read(stream io.ReadCloser) {
	defer stream.Close()
	pages := 0
	for lines := bufio.NewScanner(stream); lines.Scan(); {
		if lines.Text() != "event: leaderboard" {
			continue
		}
		pages++
		if pages == 2 {
			s.changed.Add(1)
		}
	}
}
