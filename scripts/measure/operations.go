package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"

	"github.com/leaderboard-dev/leaderboard/scripts/measure/internal/report"
)

// An operation measures one kind of request for one turn. Wrk does not look at
// the bodies of reads, so each read first checks one reply itself.
type operation func(turn) report.Sample

const pageSize = 50

// readTop reads the top 50 from one source.
func readTop(source string) operation {
	return func(t turn) report.Sample {
		path := "/leaderboard?source=" + source
		require(t.contest.get(path).body == t.contest.get("/leaderboard").body, "%s does not return the bytes of the top 50", t.name)
		return t.drive("read", path)
	}
}

// readPage reads pages at random offsets.
func readPage(t turn) report.Sample {
	lastOffset := t.contest.users - pageSize
	require(lastOffset >= 0, "page needs at least %d users", pageSize)
	path, offset := fmt.Sprintf("/leaderboard?limit=%d&offset=", pageSize), rand.IntN(lastOffset+1)
	page := t.contest.get(path + strconv.Itoa(offset))
	require(hasRanks(page.standing().Entries, offset+1, offset+pageSize), "%s gave another page: %s", page.request, page.body)
	return t.drive("read", fmt.Sprintf("%s{0..%d}", path, lastOffset))
}

// readRank reads the ranks of random users. A rank must be the place at which a
// page lists the user, and any neighbours must be the run of ranks around it.
func readRank(query string) operation {
	return func(t turn) report.Sample {
		c, user := t.contest, t.contest.randomUser()
		r := c.get("/leaderboard/" + user + query)
		got := r.standing()
		listed := c.get(fmt.Sprint("/leaderboard?limit=1&offset=", got.Entry.Rank-1)).standing().Entries
		require(got.Entry.UserID == user && len(listed) == 1 && listed[0].UserID == user, "the board does not list %s here: %s", user, r.body)
		if eachSide, err := strconv.Atoi(submatch(`around=(\d+)`, query)); err == nil {
			first, last := max(1, got.Entry.Rank-eachSide), min(c.users, got.Entry.Rank+eachSide)
			require(hasRanks(got.Neighbors, first, last), "these are not the neighbours of %s: %s", user, r.body)
		}
		return t.drive("read", fmt.Sprintf("/leaderboard/u{1..%d}%s", c.users, query))
	}
}

func hasRanks(entries []entry, first, last int) bool {
	for i, e := range entries {
		if e.Rank != first+i {
			return false
		}
	}
	return len(entries) == last-first+1
}

// write posts scores for random users, each with a new event_id.
func write(query string) operation {
	return func(t turn) report.Sample { return t.drive("write", "/scores"+query) }
}

// readTopUnderWrites notes the rate that the writes reached, which on a small
// machine may be less than was asked.
func readTopUnderWrites(t turn) report.Sample {
	rate, writer := envCount("WRITE_RATE", 1000), t
	writer.name, writer.seconds, writer.connections = "write", t.seconds+2, rate/2+1
	var writing sync.WaitGroup
	writing.Go(func() {
		t.note("Writes beside `%s`: %s", t.name+t.suffix(), describePaced(writer.pace("/scores", rate, 2), rate))
	})
	defer writing.Wait()
	time.Sleep(time.Second)
	return t.drive("read", "/leaderboard")
}

// seedNewContest times `leaderboard seed`, and counts each user as a request.
func seedNewContest(t turn) report.Sample {
	const users = 100_000
	cmd := t.command("seed", "--contest", fmt.Sprint("seed-", time.Now().UnixMilli()), "--users", strconv.Itoa(users))
	took := timed(func() { output(cmd) })
	t.settle()
	return t.label(report.Sample{Requests: users, Seconds: took.Seconds()})
}
