package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/servers"
)

const currentProgram = "bin/leaderboard"

// A build is one binary of the service, with its own databases in a lab.
type build struct {
	*lab
	program string
	isBase  bool // it is the one that BASE names, and not the current one
	schema  string
	dsn     string
}

// on returns the same build on another MySQL database.
func (b build) on(schema string) build {
	b.schema, b.dsn = schema, b.database(schema)
	return b
}

// base returns the build of another binary. It shares no data with b, since
// their tables and their keys in Redis may differ.
func (b build) base(program string) build {
	hash := sha256.Sum256(must(os.ReadFile(program)))
	b.program, b.isBase = program, true
	return b.on(fmt.Sprintf("base_%x", hash[:4]))
}

// suffix tells the base's logs and notes from those of the current build.
func (b build) suffix() string {
	if b.isBase {
		return "-base"
	}
	return ""
}

// findProgram returns the path of a binary, or builds a commit as `make build` does.
func findProgram(binaryOrCommit string) string {
	if info, err := os.Stat(binaryOrCommit); err == nil && !info.IsDir() {
		return must(filepath.Abs(binaryOrCommit))
	}
	revision := binaryOrCommit + "^{commit}"
	hash, err := exec.Command("git", "rev-parse", "--verify", "--short", "--end-of-options", revision).Output()
	require(err == nil, "BASE must be a binary or a commit of this clone, not %q", binaryOrCommit)
	commit := strings.TrimSpace(string(hash))

	say("Building %s", commit)
	source := must(os.MkdirTemp("", "leaderboard-base-"))
	atExit(func() { _ = os.RemoveAll(source) })
	archive := filepath.Join(source, "source.tar")
	output(exec.Command("git", "archive", "--output", archive, commit))
	output(exec.Command("tar", "-xf", archive, "-C", source))
	output(exec.Command("make", "-C", source, "build", "VERSION="+commit))
	return filepath.Join(source, currentProgram)
}

// command returns a command line of the build. A key or a demo that is set for
// the user's own instance would spoil the run, so neither is passed on.
func (b build) command(args ...string) *exec.Cmd {
	redisURL := "redis://" + b.redis.Addr()
	if b.isBase {
		redisURL += "/1"
	}
	cmd := exec.Command(b.program, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "LEADERBOARD_API_KEY=") || strings.HasPrefix(variable, "LEADERBOARD_DEMO=")
	})
	cmd.Env = append(cmd.Env, "LEADERBOARD_MYSQL="+b.dsn, "LEADERBOARD_REDIS="+redisURL, "LEADERBOARD_DATA_DIR="+b.dataDir())
	if onSQLite() {
		cmd.Env = append(cmd.Env, "LEADERBOARD_MYSQL=")
	}
	return cmd
}

// seed gives a contest the users u1 to uN. If an earlier run has done that, it
// reads the indexes into the buffer pool, where seeding would have left them.
func (b build) seed(contest string, users int) {
	isNew := b.once("seeded-"+contest, func() {
		say("Seeding %d users in contest %s of %s", users, contest, b.schema)
		cmd := b.command("seed", "--contest", contest, "--users", strconv.Itoa(users))
		cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
		check(spawn(cmd).Wait())
	})
	if isNew || onSQLite() {
		return
	}
	say("Reading contest %s of %s into the buffer pool", contest, b.schema)
	// The log's primary key is left out, since only its end is written.
	for _, index := range []string{
		"scores FORCE INDEX (PRIMARY)",
		"scores FORCE INDEX (scores_by_rank)",
		"events FORCE INDEX (events_by_user)",
		"ranges FORCE INDEX (PRIMARY)",
		"board_scores FORCE INDEX (PRIMARY)",
		"board_scores FORCE INDEX (board_scores_by_rank)",
	} {
		b.queryInt("SELECT COUNT(*) FROM "+b.schema+"."+index+" WHERE contest_id = ?", contest)
	}
}

// once does some work on the build's data, unless an earlier run under DATA has, and reports whether it did.
func (b build) once(name string, work func()) bool {
	marker := filepath.Join(b.dataDir(), name+"-"+b.schema)
	if _, err := os.Stat(marker); err == nil {
		return false
	}
	work()
	check(os.MkdirAll(b.dataDir(), 0o755))
	check(os.WriteFile(marker, nil, 0o644))
	return true
}

func onSQLite() bool { return envText("STORE", "mysql") == "sqlite" }

// dataDir has the API key, and any SQLite file.
func (b build) dataDir() string {
	if onSQLite() {
		return filepath.Join(b.dir, "sqlite-"+b.schema)
	}
	return filepath.Join(b.dir, "service")
}

// An instance is a running `leaderboard serve`.
type instance struct {
	*servers.Server
	api
}

// serve starts an instance whose log has the given name.
func (b build) serve(name string, flags ...string) instance {
	server := b.startHTTP(name+b.suffix(), "/readyz", func(addr string) *exec.Cmd {
		return b.command(append([]string{"serve", "--addr", addr, "--compare"}, flags...)...)
	})
	key := must(os.ReadFile(filepath.Join(b.dataDir(), "api-key")))
	return instance{server, api{url: "http://" + server.Addr(), key: strings.TrimSpace(string(key)), client: likeCurl}}
}

// serveSeeded seeds a contest with the lab's users, and starts an instance for it.
func (b build) serveSeeded(id string) contest {
	b.seed(id, b.users)
	return b.serve("service").contest(id, b.users)
}

// startHTTP starts a server that is ready once it answers a GET of readyPath.
func (l *lab) startHTTP(name, readyPath string, command func(addr string) *exec.Cmd) *servers.Server {
	server := &servers.Server{Log: filepath.Join(l.out, name+".log")}
	server.Command = func() *exec.Cmd { return command(server.Addr()) }
	server.Probe = func(context.Context, int) error {
		return api{url: "http://" + server.Addr(), client: impatient}.try(http.MethodGet, readyPath, "").failure()
	}
	return start(server)
}

func (i instance) peakRSS() float64 { return peakRSS(i.Process().Pid) }

// peakRSS returns megabytes, or NaN on a system without /proc.
func peakRSS(pid int) float64 {
	kibibytes, err := strconv.ParseFloat(submatch(`VmHWM:\s*(\d+)`, proc(fmt.Sprint(pid, "/status"))), 64)
	if err != nil {
		return math.NaN()
	}
	return kibibytes * 1024 / 1e6
}
