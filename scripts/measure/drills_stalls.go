package main

import (
	"fmt"
	"net/http"
	"strings"
	"time"
)

// In these drills an organiser's request causes a lot of work, or has to wait behind a lot.
// A missed limit fails the command only at its end, so that the report still shows how long the stall was.

// stallPatience is how long a drill waits for something that should be quick.
const stallPatience = 20 * time.Second

var patient = &http.Client{Timeout: stallPatience, Transport: likeCurl.Transport}

// bystanders are the writes that were made beside some work.
type bystanders struct {
	writes, failed int
	longest        time.Duration
}

// writeBeside is [contest.writeDuring] for writes that may fail.
func (c contest) writeBeside(work func()) (others bystanders) {
	stop := repeat(50*time.Millisecond, func() {
		r := c.addScore("bystander", 1)
		others.writes++
		others.longest = max(others.longest, r.took)
		if r.failure() != nil {
			others.failed++
		}
	})
	time.Sleep(300 * time.Millisecond)
	work()
	time.Sleep(300 * time.Millisecond)
	stop()
	return others
}

const bystanderHeadings = "Other writes | Failed | Longest (ms)"

// expectUndisturbed returns the cells under [bystanderHeadings].
func (b build) expectUndisturbed(others bystanders, work string) string {
	b.expect(others.failed == 0, "%d writes failed beside %s", others.failed, work)
	return fmt.Sprintf("%d | %d | %d", others.writes, others.failed, others.longest.Milliseconds())
}

// shows reports whether a public reply has a text within [stallPatience].
func (a api) shows(path, text string) bool {
	for began := time.Now(); time.Since(began) < stallPatience; time.Sleep(20 * time.Millisecond) {
		if strings.Contains(a.public().try(http.MethodGet, path, "").body, text) {
			return true
		}
	}
	return false
}

// drillHide hides one of many teams who have solved every decaying task, which moves all the others.
func drillHide(b build, _ instance) {
	const tasks, initial = 100, 1100
	b = b.alone("hide")
	teams := scaled(1000)
	b.prepare(func(i instance) {
		c := i.contest("hide", teams)
		c.create(`{"freeze_at":"2999-01-01T00:00:00Z","tasks":` + decayingTasks(tasks, initial) + `}`)
		c.setDivisions(`"open"`)
		for task := 1; task <= tasks; task++ {
			c.call(http.MethodPost, "/scores/batch", batchOf(teams, func(team int) string {
				return fmt.Sprintf(`{"user_id":"u%d","task":"t%d","score":1}`, team, task)
			}))
		}
	})
	c := b.serve("hide").contest("hide", teams)
	defer c.instance.Terminate()
	c.client = patient
	b.table("Teams | Work | Status | Takes (ms) | " + bystanderHeadings + " | Peak RSS (MB)")
	step := func(work, method string, solvers int) {
		var r reply
		others := c.writeBeside(func() { r = c.try(method, "/hidden/u1", "") })
		b.expect(r.status == http.StatusNoContent, "%s failed: %v", work, r.failure())
		if r.failure() == nil {
			score := fmt.Sprintf(`"score":%d,`, tasks*(initial-solvers+1))
			isRight := c.shows("/leaderboard?limit=1", score) && c.shows("/leaderboard?limit=1&division=open", score) &&
				c.shows("/leaderboard?limit=1&division=open", fmt.Sprintf(`"total":%d,`, solvers))
			b.expect(isRight, "the board is wrong after %s", work)
		}
		b.printf("| %d | %s | %d | %d | %s | %.0f |", teams, work, r.status, r.took.Milliseconds(),
			b.expectUndisturbed(others, work), b.expectSmall(c.instance, work))
	}
	step("Hiding", http.MethodPut, teams-1)
	step("Showing", http.MethodDelete, teams)
}

// drillThaw ends a freeze that has kept thousands of days from being sealed. Only three of them have scores.
func drillThaw(b build, _ instance) {
	b.table("Frozen since | Status | Until final (ms) | Seal events | Status of a deletion | " +
		bystanderHeadings + " | Peak RSS (MB)")
	for _, year := range []string{"1970", "0001"} {
		thaw(b.alone("thaw"+year), year)
	}
}

func thaw(b build, year string) {
	const days, limit = 3, 2 * time.Second
	service := b.serve("thaw")
	defer service.Kill() // One that has stalled may never end by itself.
	service.client = patient
	c := service.contest("thaw"+year, days)
	c.create(`{"periods":["daily"],"seal_after":60,"freeze_at":"` + year + `-06-01T00:00:00Z"}`)
	c.call(http.MethodPost, "/scores/batch", batchOf(days, func(day int) string {
		return fmt.Sprintf(`{"user_id":"u%d","score":1,"at":"2025-01-0%[1]dT12:00:00Z"}`, day)
	}))

	var thawed reply
	var isFinal bool
	var took time.Duration
	others := service.contest("beside"+year, 1).create("{}").writeBeside(func() {
		took = timed(func() {
			thawed = c.try(http.MethodPatch, "", `{"freeze_at":null}`)
			isFinal = thawed.failure() == nil && c.shows("/leaderboard?period=2025-01-01", `"final":true,`)
		})
	})
	seals := b.sealEvents()
	deleted := c.try(http.MethodDelete, "", "")
	work := "the thaw from " + year
	b.expect(isFinal && took < limit, "%s took %v, and its days are final: %t", work, took, isFinal)
	b.expect(seals == days, "%s appended %d seal events", work, seals)
	b.expect(deleted.failure() == nil, "the deletion after %s failed: %v", work, deleted.failure())
	b.printf("| %s | %d | %d | %d | %d | %s | %.0f |", year, thawed.status, took.Milliseconds(), seals, deleted.status,
		b.expectUndisturbed(others, work), b.expectSmall(service, work))
}

func (b build) sealEvents() int {
	return b.queryInt("SELECT COUNT(*) FROM " + b.schema + ".events WHERE kind = 'seal'")
}

// drillDueSeals changes a freeze while many contests are due to be sealed. It then counts the rows that
// an idle instance reads while many other seals still lie in the future.
func drillDueSeals(b build, _ instance) {
	freezeBehindSeals(b.alone("due"), scaled(10_000))
	idleBeforeSeals(b.alone("undue"), scaled(100_000))
}

func freezeBehindSeals(b build, contests int) {
	const users, limit = 3000, 5 * time.Second
	var due time.Time
	b.prepare(func(i instance) {
		other := i.contest("other", users).create("{}")
		for first := 0; first < users; first += 1000 {
			other.call(http.MethodPost, "/scores/batch", batchOf(1000, func(n int) string {
				return fmt.Sprintf(`{"user_id":"u%d","score":%[1]d}`, first+n)
			}))
		}
		due = time.Now().Add(6 * time.Second)
		createSealing(i, due)
	})
	require(b.sealEvents() == 0, "the contest was sealed before it could be copied")
	b.copySealing(contests)
	time.Sleep(time.Until(due))

	c := b.serve("due").contest("other", users)
	defer c.instance.Terminate()
	c.client = patient
	await("the first seal", stallPatience, 20*time.Millisecond, func() bool { return b.sealEvents() > 0 })
	var isReadable bool
	var took time.Duration
	others := c.writeBeside(func() {
		took = timed(func() {
			c.call(http.MethodPatch, "", `{"freeze_at":"2999-01-01T00:00:00Z"}`)
			isReadable = c.shows("/leaderboard?limit=1", fmt.Sprintf(`"score":%d,`, users))
		})
	})
	b.expect(isReadable && took < limit, "the frozen board was not readable within %v", limit)
	b.table("Seals due | Done by then | Board readable | After (ms) | " + bystanderHeadings + " | Peak RSS (MB)")
	b.printf("| %d | %d | %t | %d | %s | %.0f |", contests, b.sealEvents(), isReadable, took.Milliseconds(),
		b.expectUndisturbed(others, "the freeze"), b.expectSmall(c.instance, "sealing"))
}

func idleBeforeSeals(b build, contests int) {
	const seconds, maxRowsPerSecond = 5, 100
	b.prepare(func(i instance) { createSealing(i, time.Now().AddDate(1, 0, 0)) })
	b.copySealing(contests)
	service := b.serve("undue")
	defer service.Terminate()
	time.Sleep(2 * time.Second) // What an instance does once, as it starts, is not counted.
	before := b.status("Innodb_rows_read")
	time.Sleep(seconds * time.Second)
	perSecond := (b.status("Innodb_rows_read") - before) / seconds
	b.expect(perSecond < maxRowsPerSecond, "an idle instance examined %d rows a second", perSecond)
	b.table("Seals to come | Rows examined a second | Peak RSS (MB)")
	b.printf("| %d | %d | %.0f |", contests, perSecond, b.expectSmall(service, "idling"))
}

// createSealing creates the contest "due", which is sealed at a time.
func createSealing(i instance, at time.Time) {
	i.contest("due", 0).create(fmt.Sprintf(`{"seal_after":0,"ends_at":%q}`, at.UTC().Format(time.RFC3339)))
	time.Sleep(time.Second) // Its job takes a first step, to note when it is due.
}

// copySealing copies that contest and its job until there are so many. To create them all
// through the API would take minutes, and they could not all fall due just afterwards.
func (b build) copySealing(contests int) {
	const perStatement = 1000
	const findColumns = `SELECT GROUP_CONCAT(column_name) FROM information_schema.columns
		WHERE table_schema = ? AND table_name = ? AND column_name <> 'contest_id'
		AND COALESCE(generation_expression, '') = ''`
	const insert = `INSERT INTO %[1]s (contest_id, %[2]s)
		WITH RECURSIVE numbers (n) AS (SELECT %[3]d UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < %[4]d)
		SELECT CONCAT('due', n), %[2]s FROM numbers, %[1]s WHERE contest_id = 'due'`
	for _, table := range []string{"contests", "jobs"} {
		var columns string
		check(b.root.QueryRow(findColumns, b.schema, table).Scan(&columns))
		for first := 1; first < contests; first += perStatement {
			end := min(first+perStatement, contests)
			must(b.root.Exec(fmt.Sprintf(insert, b.schema+"."+table, columns, first, end)))
		}
	}
	jobs := b.queryInt("SELECT COUNT(*) FROM " + b.schema + ".jobs WHERE contest_id LIKE 'due%'")
	require(jobs == contests, "%d contests have %d jobs", contests, jobs)
}
