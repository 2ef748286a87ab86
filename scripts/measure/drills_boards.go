package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"time"
)

// These drills are of the boards that an instance holds in memory.

// drillFill times how soon a new instance answers, and how soon it holds a board of named users.
func drillFill(b build, _ instance) {
	const limit = 10 * time.Second
	id := strconv.Itoa(b.users)
	b.seed(id, b.users)
	b.once("named-"+id, func() { b.prepare(func(i instance) { nameUsers(i.contest(id, b.users)) }) })
	b.settle()

	c := b.serve("fill").contest(id, b.users)
	defer c.instance.Terminate()
	first := c.get("/leaderboard/" + c.randomUser())
	took := first.took + c.warmUp()
	b.settle() // The last profiles follow the last entries.
	statements := b.statementsDuring(func() {
		for range 1000 {
			r := c.get("/leaderboard/" + c.randomUser())
			require(strings.Contains(r.body, `"nickname"`), "%s has no name: %s", r.request, r.body)
		}
	})
	metric := c.instance.metrics()
	b.expect(took < limit, "filling took %v", took)
	b.expect(int(metric("leaderboard_memory_entries")) == c.size(), "the board is not in memory")
	b.expect(statements < 100, "1,000 ranks took %d statements", statements)
	b.table("Users | First rank (ms) | In memory after (s) | Of the budget (MB) | Statements for 1,000 ranks | Peak RSS (MB)")
	b.printf("| %d | %d | %.1f | %.0f | %d | %.0f |", b.users, first.took.Milliseconds(), took.Seconds(),
		metric("leaderboard_memory_bytes")/1e6, statements, c.instance.peakRSS())
}

// drillCrowd has keyless readers ask for more boards than fit in memory. Their favourites keep changing, so
// that boards are evicted and copied again, and some of their requests are for boards that do not exist.
func drillCrowd(b build, _ instance) {
	const users, readers, favourites, seconds = 10_000, 32, 40, 60
	periods := []string{"all", "2026-01-01", "2026-W01", "2026-01"} // Every seeded score is in these.
	contests := scaled(100)
	b = b.alone("crowd")
	b.prepare(func(i instance) {
		for n := range contests {
			c := i.contest(fmt.Sprint("crowd", n), users).create(`{"periods":["daily","weekly","monthly"]}`)
			output(b.command("seed", "--contest", c.id, "--users", strconv.Itoa(users)))
		}
	})

	b.table("Budget (MB) | Boards | Held at the end | Their megabytes | Reads from memory | Peak RSS (MB) | Limit")
	for _, budget := range []int{256, 32} {
		service := b.serve("crowd", "--board-memory", strconv.Itoa(budget))
		service.client = likeBrowser
		var crowd sync.WaitGroup
		began := time.Now()
		for range readers {
			crowd.Go(func() {
				for time.Since(began) < seconds*time.Second {
					shift := int(time.Since(began) / (3 * time.Second))
					board := (shift*favourites + rand.IntN(favourites)) % (contests * len(periods))
					c := service.contest(fmt.Sprint("crowd", board/len(periods)), users)
					c.get("/leaderboard/" + c.randomUser() + "?around=4&period=" + periods[board%len(periods)])
					if rand.IntN(20) == 0 {
						c.get(fmt.Sprint("/leaderboard?offset=100&division=", rand.Int64()))
					}
				}
			})
		}
		crowd.Wait()
		metric, rss, limit := service.metrics(), service.peakRSS(), 2*budget+150
		b.expect(rss < float64(limit) || math.IsNaN(rss), "a budget of %d MB took %.0f MB", budget, rss)
		b.printf("| %d | %d | %.0f | %.0f | %.0f | %.0f | %d |", budget, contests*len(periods),
			metric("leaderboard_memory_boards"), metric("leaderboard_memory_bytes")/1e6,
			metric("leaderboard_memory_reads_total"), rss, limit)
		service.Terminate()
	}
}
