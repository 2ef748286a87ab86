package main

import (
	"fmt"
	"net/http"
	"strings"
)

const (
	weekly  = `{"periods":["weekly"]}`
	leagues = `{"periods":["weekly"],"league_size":30}`
	// seededWeek has the seeded scores, all of them before lateInSeededWeek.
	seededWeek, lateInSeededWeek = "period=2026-W01", "2026-01-04T23:00:00Z"
)

// writeInSeededWeek posts scores of users who already have an entry in their week, and a seat if there are leagues.
func writeInSeededWeek(t turn) sample {
	path := "/leaderboard/u1?" + seededWeek
	t.contest.get(path)
	t.contest.warmUp()
	return t.drive("write", "/scores", "AT="+lateInSeededWeek)
}

// readLeague reads the leagues of random users.
func readLeague(t turn) sample {
	const path = "/leaderboard?" + seededWeek + "&league_of=u"
	page := t.contest.get(path + "1")
	require(hasRanks(page.standing().Entries, 1, 30) && strings.Contains(page.body, `"u1"`),
		"%s gave another page: %s", page.request, page.body)
	return t.drive("read", fmt.Sprintf("%s{1..%d}", path, t.contest.users))
}

// exportLeagues downloads all the leagues of a week through a new instance, and counts each row as a request.
func exportLeagues(t turn) sample {
	c := t.serve("exporter").contest(t.contest.id, t.contest.users)
	defer c.instance.Terminate()
	r := c.call(http.MethodGet, "/export?by=league&"+seededWeek, "")
	rows := strings.Count(r.body, "\n") - 1
	require(rows == c.users, "the export has %d rows", rows)
	t.note("`%s`: %.1f s, with a peak RSS of %.0f MB", t.name, r.took.Seconds(), c.instance.peakRSS())
	return t.label(sample{Requests: rows, Seconds: r.took.Seconds()})
}

// readUserEntries reads random users' entries on twelve boards: the contest's, and those of eleven smaller contests.
func readUserEntries(t turn) sample {
	const boards = 12
	users := min(t.contest.users, 50_000)
	path := "/entries?board=" + t.contest.id
	for n := 1; n < boards; n++ {
		c := t.contest.instance.contest(fmt.Sprint("level-", n), users)
		t.seed(c.id, users)
		c.warmUp()
		path += "&board=" + c.id
	}
	t.contest.warmUp()
	r := t.contest.instance.get("/users/u1" + path)
	require(strings.Count(r.body, `"rank":`) == boards, "%s gave other entries: %s", r.request, r.body)
	own := t
	own.contest.url = t.contest.instance.url
	return own.drive("read", fmt.Sprintf("/users/u{1..%d}%s", users, path))
}
