package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"
)

// search times a search by name beside a rank, one request at a time and in turns.
func search() {
	const rounds = 300
	b := setUp("search", "report.md")
	c := b.serveSeeded(fmt.Sprint(b.users))
	c.client = likeBrowser
	nameUsers(c)
	b.settle()

	rows := []struct {
		name string
		path func(user int) string
	}{
		{"A rank", func(user int) string { return fmt.Sprint("/leaderboard/u", user) }},
		{"A search by the first 5 letters", func(user int) string { return "/search?q=" + nicknameOf(user)[:5] }},
		{"By the first 3", func(user int) string { return "/search?q=" + nicknameOf(user)[:3] }},
		{"By the first 2", func(user int) string { return "/search?q=" + nicknameOf(user)[:2] }},
		{"By the first letter", func(user int) string { return "/search?q=" + nicknameOf(user)[:1] }},
	}
	times := make([][]time.Duration, len(rows))
	for range rounds {
		for i, row := range rows {
			r := c.get(row.path(1 + rand.IntN(c.users)))
			require(strings.Contains(r.body, `"rank":`), "%s found nobody", r.request)
			times[i] = append(times[i], r.took)
		}
	}
	b.printf("# Searching %d named users", c.users)
	b.table("Request | Median (ms) | p95 | Median, in ranks")
	rank := summarize(times[0], 0)
	for i, row := range rows {
		s := summarize(times[i], 0)
		b.printf("| %s | %.1f | %.1f | %.1f |", row.name, s.P50, s.P95, s.P50/rank.P50)
	}
	b.finish()
}

// nicknameOf is eight random letters, the same for a user every time.
func nicknameOf(user int) string {
	random, letters := rand.New(rand.NewPCG(uint64(user), 1)), make([]byte, 8)
	for i := range letters {
		letters[i] = byte('a' + random.IntN(26))
	}
	return string(letters)
}

func nameUsers(c contest) {
	say("Naming %d users", c.users)
	profiles := make([]string, c.users)
	for i := range profiles {
		profiles[i] = fmt.Sprintf(`{"user_id":"u%d","nickname":%q}`, i+1, nicknameOf(i+1))
	}
	for chunk := range slices.Chunk(profiles, 1000) {
		c.instance.call(http.MethodPost, "/users/batch", `{"users":[`+strings.Join(chunk, ",")+`]}`)
	}
}
