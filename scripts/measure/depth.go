package main

import (
	"net/http"
	"strconv"
	"time"

	json "github.com/go-json-experiment/json/v1"
)

// maxRedisMillis is the longest that anything may hold Redis.
const maxRedisMillis = 20

// A deepCache is a contest whose whole board is cached.
type deepCache struct {
	build
	contest                 contest
	emptyBytes, filledBytes int // of Redis
	compared, hits          int // answers in this phase
}

// depth caches a whole board, lets it expire, caches it again and drops it.
// Every answer must be the database's, and nothing may hold Redis for long.
func depth() {
	b := setUp("depth", "report.md")
	d := &deepCache{build: b, contest: b.serveSeeded(strconv.Itoa(b.users))}
	d.emptyBytes = d.memory("used_memory")
	b.redisCLI("config", "set", "slowlog-log-slower-than", "5000", "slowlog-max-len", "100000",
		"latency-monitor-threshold", "5")

	b.printf("# A cache of all %d users", b.users)
	b.table("Phase | Seconds | Answers compared | Longest in Redis (ms, rounded up; 0 is under 5)")
	d.phase("fill", d.fill)
	d.phase("expire", d.expire)
	d.phase("fill", d.fill)
	d.phase("drop", d.drop)
	b.printf("\nRedis holds %d bytes a user.", (d.filledBytes-d.emptyBytes)/b.users)
	b.finish()
}

func (d *deepCache) phase(name string, work func()) {
	say("%s", name)
	d.compared, d.hits = 0, 0
	d.redisCLI("slowlog", "reset")
	d.redisCLI("latency", "reset")
	took := timed(work)
	// The latency monitor also sees what is no command, such as an expiry.
	slowestMicros := d.highest(2, "slowlog", "get", "-1")
	longest := max((slowestMicros+999)/1000, d.highest(3, "latency", "latest"))
	d.printf("| %s | %.0f | %d | %d |", name, took.Seconds(), d.compared, longest)
	d.expect(longest <= maxRedisMillis, "Redis was held for over %d ms during %s", maxRedisMillis, name)
}

func (d *deepCache) fill() {
	d.contest.call(http.MethodPatch, "", `{"cache_size":"all"}`)
	await("the cache to answer", time.Hour, 250*time.Millisecond, func() bool {
		d.compareAnswer()
		return d.hits >= 20
	})
	d.filledBytes = d.memory("used_memory")
}

// expire starts an instance, which frees expired boards at its start and then
// only every ten minutes. It reads nothing, as that would fill the board again.
func (d *deepCache) expire() {
	for _, key := range d.redisKeys(d.contest.id, "head") {
		d.redisCLI("pexpire", key, "1")
	}
	defer d.serve("janitor").Terminate()
	d.awaitFreed()
}

func (d *deepCache) drop() {
	d.contest.call(http.MethodPatch, "", `{"cache_size":50}`)
	for range 50 {
		d.compareAnswer()
	}
	d.awaitFreed()
}

// compareAnswer gives a random user a point, and wants the same neighbours with
// and without the cache.
func (d *deepCache) compareAnswer() {
	user := d.contest.randomUser()
	check(d.contest.addScore(user, 1).failure())
	stored := d.contest.get("/leaderboard/" + user + "?around=4&source=ranges")
	cached := d.contest.get("/leaderboard/" + user + "?around=4")
	require(cached.body == stored.body, "the rank of %s is not exact", user)
	d.compared++
	if cached.isCacheHit() {
		d.hits++
	}
}

func (d *deepCache) awaitFreed() {
	await("Redis to free the board", time.Hour, 250*time.Millisecond, func() bool {
		return d.memory("used_memory") < d.emptyBytes+10e6 && d.memory("lazyfree_pending_objects") == 0
	})
}

func (d *deepCache) memory(field string) int {
	return must(strconv.Atoi(submatch(`(?m)^`+field+`:(\d+)`, d.redisCLI("info", "memory"))))
}

// highest returns the highest number in one column of a command's rows.
func (d *deepCache) highest(column int, command ...string) (highest int) {
	var table [][]json.RawMessage
	check(json.Unmarshal([]byte(d.redisCLI(append([]string{"--json"}, command...)...)), &table))
	for _, cells := range table {
		highest = max(highest, must(strconv.Atoi(string(cells[column]))))
	}
	return highest
}
