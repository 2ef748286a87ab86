package main

import (
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"sync"
)

// load holds a steady mix of writes and reads, and checks that the totals add up.
func load() {
	driver, seconds, p99Limit := envText("DRIVER", "k6"), envSeconds("DURATION", 30), envAtLeast(0, "P99_MS", 500)
	require(driver == "k6" || driver == "wrk", "DRIVER must be k6 or wrk, not %q", driver)
	// k6/load.js reads these variables too, and has the same defaults.
	writes := envAtLeast(0, "WRITE_RATE", 500)
	tops := envAtLeast(0, "READ_RATE", 50)
	ranks := envAtLeast(0, "RANK_RATE", 200)

	b := setUp("load", "summary.txt")
	c := b.serveSeeded(strconv.Itoa(b.users))
	if driver == "k6" {
		b.loadWithK6(c, seconds)
	} else {
		loadWithWrk(turn{build: b, contest: c, seconds: seconds}, p99Limit, []stream{
			{"write", "/scores", writes},
			{"top", "/leaderboard", tops},
			{"rank", fmt.Sprintf("/leaderboard/u{1..%d}", c.users), ranks},
		})
	}
	b.finish()
}

func (l *lab) loadWithK6(c contest, seconds int) {
	run := func(what string, k6 *exec.Cmd, stdout io.Writer) {
		k6.Stdout, k6.Stderr = stdout, l.report
		took := timed(func() { l.expect(spawn(k6).Wait() == nil, "%s failed, as shown above", what) })
		l.printf("%s took k6 %.1f s of user and %.1f s of system CPU in %.1f s.",
			what, k6.ProcessState.UserTime().Seconds(), k6.ProcessState.SystemTime().Seconds(), took.Seconds())
	}
	run("The load, with two sums of the board,", c.k6("load", fmt.Sprint("DURATION=", seconds)), l.report)
	run("One sum alone", c.k6("sum"), io.Discard)
}

// A stream is one kind of request, at a rate a second.
type stream struct {
	name, path string
	rate       int
}

func loadWithWrk(t turn, p99Limit int, streams []stream) {
	const graceSeconds = 5
	streams = slices.DeleteFunc(streams, func(s stream) bool { return s.rate == 0 })
	sumBoard := func() int { return must(strconv.Atoi(output(t.contest.k6("sum")))) }
	before := sumBoard()

	samples := make([]sample, len(streams))
	var sending sync.WaitGroup
	for i, s := range streams {
		// There are enough connections for replies as slow as the limit, which would
		// otherwise delay the schedule. There are no more than a second's worth,
		// since the service closes a new connection that stays silent.
		sender := t
		sender.name, sender.connections = s.name, envCount("VUS", min(s.rate, max(10, (s.rate*p99Limit+999)/1000)))
		sending.Go(func() { samples[i] = sender.pace(s.path, s.rate, graceSeconds) })
	}
	sending.Wait()

	sent := 0
	for i, s := range samples {
		rate := streams[i].rate
		t.printf("%-5s %s", s.Operation, describePaced(s, rate))
		held := s.Errors+s.Unanswered == 0 && s.rate() >= float64(rate) && s.P99 < float64(p99Limit)
		t.expect(held, "%s missed its limits, as shown above", s.Operation)
		sent += s.Points
	}
	t.settle()
	gained := sumBoard() - before
	t.printf("The board gained %d points, and %d were sent.", gained, sent)
	t.expect(gained == sent, "the totals do not add up")
}
