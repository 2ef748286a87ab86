package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// A turn is one run of one operation on a contest.
type turn struct {
	build
	contest     contest
	name        string
	seconds     int
	connections int
	threads     int // 0 means 1
}

// wrk returns a command that runs a script of the folder wrk on a URL.
func (t turn) wrk(script, url string, env ...string) *exec.Cmd {
	const scripts = "scripts/measure/wrk/"
	cmd := exec.Command("wrk", "--threads", strconv.Itoa(max(1, t.threads)),
		"--connections", strconv.Itoa(t.connections), "--duration", strconv.Itoa(t.seconds),
		"--timeout", "60s", "--script", scripts+script+".lua", url)
	cmd.Env = append(os.Environ(), "LUA_PATH="+scripts+"?.lua", "API_KEY="+t.contest.key,
		fmt.Sprint("USERS=", t.contest.users), fmt.Sprint("RUN_ID=", time.Now().Unix(), "-", rand.Uint32()))
	cmd.Env = append(cmd.Env, env...)
	return cmd
}

// sample runs wrk to its end, and returns the result on its last line.
func (t turn) sample(wrk *exec.Cmd) sample {
	text := output(wrk)
	log := t.appendTo("wrk.log")
	defer log.Close()
	must(io.WriteString(log, text+"\n"))
	s, err := parseSample(text[strings.LastIndex(text, "\n")+1:])
	require(err == nil, "%s: %v; see %s", t.name, err, log.Name())
	return t.label(s)
}

func (t turn) label(s sample) sample {
	s.Operation, s.Users, s.Connections, s.Base = t.name, t.contest.users, t.connections, t.isBase
	return s
}

// drive sends requests as fast as they are answered, and none may fail.
func (t turn) drive(script, path string, env ...string) sample {
	s := t.sample(t.wrk(script, t.contest.url+path, env...))
	require(s.Errors == 0, "%s had %d failed requests; see wrk.log and the service's log", t.name, s.Errors)
	t.settle()
	return s
}

// pace sends write, top or rank requests, as the turn's name says, at a steady
// rate. It then waits for their replies for some more seconds.
func (t turn) pace(path string, rate, graceSeconds int) sample {
	env := []string{"OPERATION=" + t.name, fmt.Sprint("RATE=", rate), fmt.Sprint("RUN_SECONDS=", t.seconds)}
	t.seconds, t.threads = t.seconds+graceSeconds, 1
	return t.sample(t.wrk("paced", t.contest.url+path, env...))
}

func describePaced(s sample, rate int) string {
	return fmt.Sprintf("%.1f requests/s (%d asked), p50 %.2f ms, p95 %.2f ms, p99 %.2f ms, "+
		"%d late, %d not made, %d errors",
		s.rate(), rate, s.P50, s.P95, s.P99, s.Late, s.Unanswered, s.Errors)
}
