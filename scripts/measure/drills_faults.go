package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/servers"
)

// drillMend alters a row, a range's count and a cached member by hand.
func drillMend(b build, shared instance) {
	c := shared.contest(strconv.Itoa(b.users), b.users)
	b.seed(c.id, c.users)
	// Only the users at the bottom write. A write near the top could store the altered count anew, and so mend it.
	last := c.get(fmt.Sprint("/leaderboard?limit=100&offset=", c.users-100)).standing().Entries
	writer := func() string { return last[rand.IntN(len(last))].UserID }

	b.table(writesHeadings)
	b.reportWrites("`verify`, which names all three", c.writeDuring(writer, func() {
		c.get("/leaderboard")
		must(b.root.Exec("UPDATE "+b.schema+".scores SET score = score + 1 "+
			"WHERE contest_id = ? AND user_id = 'u7'", c.id))
		must(b.root.Exec("UPDATE "+b.schema+".ranges SET parts = CONCAT(x'01', SUBSTRING(parts, 3)) "+
			"WHERE contest_id = ? AND level = 1 ORDER BY score DESC LIMIT 1", c.id))
		for _, key := range b.redisKeys(c.id, "board:live||") {
			b.redisCLI("eval", "redis.call('ZINCRBY', KEYS[1], 1, redis.call('ZRANGE', KEYS[1], -1, -1)[1])", "1", key)
		}

		var findings strings.Builder
		verify := b.command("verify", "--contest", c.id)
		verify.Stdout = &findings
		require(spawn(verify).Wait() != nil, "verify found nothing")
		faults := []string{`user "u7" has`, "range of level 0 at the top has the count 1,", "the cache has user"}
		for _, fault := range faults {
			require(strings.Contains(findings.String(), fault), "verify did not say %q, but:\n%s", fault, &findings)
		}
	}))
	b.reportWrites("`rebuild`", c.writeDuring(writer, func() { output(b.command("rebuild", "--contest", c.id)) }))
	b.reportWrites("`verify`, which finds nothing", c.writeDuring(writer, func() {
		output(b.command("verify", "--contest", c.id))
	}))
}

// drillRestore loads a backup into another database, so that the old instance
// keeps confirming the cache up to the moment of the switch.
func drillRestore(b build, _ instance) {
	client := func(program string, args ...string) *exec.Cmd {
		port := fmt.Sprint("--port=", b.mysql.Port)
		login := []string{"--no-defaults", "--user=root", "--host=" + servers.Loopback, port}
		return exec.Command(program, append(login, args...)...)
	}
	must(b.root.Exec("DROP DATABASE IF EXISTS original"))
	must(b.root.Exec("DROP DATABASE IF EXISTS restored"))
	original, restored := b.on("original"), b.on("restored")
	output(original.command("seed", "--contest", "restore", "--users", "10000"))
	before := original.serve("original").contest("restore", 10_000)
	defer before.instance.Terminate()
	backedUp := before.get("/leaderboard").body

	// MariaDB's mysqldump ignores the "loose" option that it does not know.
	dump := output(client("mysqldump", "--single-transaction", "--no-tablespaces", "--hex-blob",
		"--loose-set-gtid-purged=OFF", "original"))
	restore := client("mysql", "restored")
	restore.Stdin = strings.NewReader(dump)
	output(restore)
	check(before.addScore("lost", 999_999).failure())
	after := restored.serve("restored").contest("restore", 10_000)
	defer after.instance.Terminate()
	require(strings.Contains(before.get("/leaderboard?fresh=true").body, `"lost"`),
		"the score after the backup does not show")

	took := timed(func() {
		await("the restored standing", time.Second, 5*time.Millisecond, func() bool {
			return after.get("/leaderboard").body == backedUp
		})
	})
	b.printf("\nThe restored standing was served %d ms after the cache was last confirmed.", took.Milliseconds())
}

// drillHang pauses Redis for 4 seconds in the middle of 8 seconds of reads.
func drillHang(b build, shared instance) {
	t := wrkDefaults(10)
	t.build, t.contest, t.name, t.seconds = b, shared.contest("hang", 10_000), "hang", 8
	b.seed(t.contest.id, t.contest.users)
	redis := b.redis.Process().Process

	b.table("`cache_size` | Read | Longest (ms)")
	for _, size := range []string{cacheTop, cacheAll} {
		for _, query := range []string{"?limit={50..50}", "/u{1..10000}?around=4"} {
			t.contest.useCache(size)
			time.AfterFunc(2*time.Second, func() {
				check(servers.Pause(redis))
				time.Sleep(4 * time.Second)
				check(servers.Resume(redis))
			})
			longest := t.drive("read", "/leaderboard"+query).Max
			b.printf("| %s | `%s` | %.0f |", size, query, longest)
			require(longest < 1000, "a read took %.0f ms while Redis hung", longest)
		}
	}
}

// drillPause pauses one of two instances while it holds the locks of contests.
func drillPause(b build, _ instance) {
	b.table("Contests | Locks held | All take writes again (ms) | Writes to another contest | Longest of those (ms)")
	for _, contests := range envCounts("PAUSE_CONTESTS", "8 80") {
		pauseOneOfTwo(b, contests)
	}
}

func pauseOneOfTwo(b build, contests int) {
	paused, healthy := b.serve(fmt.Sprint("paused", contests)), b.serve(fmt.Sprint("healthy", contests))
	defer paused.Terminate()
	defer healthy.Terminate()
	var ids []string
	for n := range contests {
		ids = append(ids, healthy.contest(fmt.Sprintf("pause%d-%d", contests, n+1), 1).create("{}").id)
	}
	bystander := healthy.contest(fmt.Sprint("bystander", contests), b.users).create("{}")

	defer repeat(0, func() { paused.writeToAll(ids) })()
	time.Sleep(time.Second)
	pausedAt, locks := b.pauseWithLocks(paused.Process().Process)
	var recovery time.Duration
	writes := bystander.writeDuring(bystander.randomUser, func() {
		await("the contests to take writes", time.Minute, 0, func() bool { return healthy.writeToAll(ids) })
		recovery = time.Since(pausedAt)
		check(servers.Resume(paused.Process().Process))
	})
	b.printf("| %d | %d | %d | %d | %.0f |", contests, locks, recovery.Milliseconds(), writes.Requests, writes.Max)
	require(recovery <= 12*time.Second, "the contests took %v to recover", recovery)
	require(writes.Max < 1000, "a write to the other contest took %.0f ms", writes.Max)
}

// writeToAll posts a score to each contest at once, and reports whether all took it.
func (i instance) writeToAll(ids []string) bool {
	var writes errgroup.Group
	for _, id := range ids {
		writes.Go(func() error { return i.contest(id, 1).addScore("u1", 1).failure() })
	}
	return writes.Wait() == nil
}

// pauseWithLocks pauses a process again and again, until it is caught with rows locked.
func (s stores) pauseWithLocks(process *os.Process) (at time.Time, locks int) {
	await("the instance to hold a lock when paused", 30*time.Second, 200*time.Millisecond, func() bool {
		check(servers.Pause(process))
		at = time.Now()
		time.Sleep(300 * time.Millisecond) // The commits that it has sent end, and MySQL updates its list.
		locks = s.queryInt("SELECT COUNT(*) FROM information_schema.innodb_trx WHERE trx_rows_locked > 0")
		if locks == 0 {
			check(servers.Resume(process))
		}
		return locks > 0
	})
	return at, locks
}
