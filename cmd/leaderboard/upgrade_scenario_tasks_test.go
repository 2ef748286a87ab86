package main

import (
	"fmt"
	"net/http"
)

// This part of the scenario has tasks, pending scores, entrants, a judge's feed and named imports.

// judged is a feed's lines for a submission, and for its verdict unless that is empty.
func judged(id, team, problem, contestTime, verdict string) string {
	const submission = `{"type":"submissions","data":{"id":%q,"team_id":%q,"problem_id":%q,"contest_time":%q}}` + "\n"
	lines := fmt.Sprintf(submission, id, team, problem, contestTime)
	if verdict != "" {
		lines += judgement("j"+id, id, verdict)
	}
	return lines
}

func judgement(id, submission, verdict string) string {
	const line = `{"type":"judgements","data":{"id":%q,"submission_id":%q,"judgement_type_id":%q}}` + "\n"
	return fmt.Sprintf(line, id, submission, verdict)
}

// frozenFeed ends during the freeze, and finalFeed goes on from there to the thaw.
var (
	frozenFeed = `{"type":"contest","data":{"name":"Finals","start_time":"2024-06-01T10:00:00+02","duration":"2:00:00",` +
		`"scoreboard_freeze_duration":"1:00:00","penalty_time":20}}
{"type":"judgement-types","data":[{"id":"AC","solved":true},{"id":"WA","penalty":true},{"id":"CE"}]}
{"type":"problems","data":[{"id":"b","label":"B","ordinal":2},{"id":"a","label":"A","ordinal":1,"rgb":"#0f0"}]}
{"type":"groups","data":[{"id":"g","name":"North"},{"id":"j","name":"Jury","hidden":true}]}
{"type":"teams","data":[{"id":"1","name":"Owls","group_ids":["g"]},{"id":"2","name":"Foxes"}]}
{"type":"teams","data":{"id":"3","name":"Judges","group_ids":["j"]}}
{"type":"teams","data":{"id":"4","name":"Sloths"}}
{"type":"state","data":{"started":"2024-06-01T10:00:00+02"}}
` + judged("s1", "3", "a", "0:01:00", "AC") + judged("s2", "1", "a", "0:10:00", "WA") +
		judged("s3", "1", "a", "0:12:00", "CE") + judged("s4", "1", "a", "0:20:30", "AC") +
		judged("s5", "2", "a", "0:30:00", "WA") + judgement("again", "s5", "AC") +
		`{"type":"state","data":{"started":"2024-06-01T10:00:00+02","frozen":"2024-06-01T11:00:00+02"}}` + "\n" +
		judged("s6", "2", "b", "1:10:00", "AC") + judged("s7", "1", "b", "1:20:00", "")

	finalFeed = frozenFeed + judgement("js7", "s7", "WA") + judged("s8", "1", "b", "1:50:00", "AC") +
		`{"type":"state","data":{"started":"2024-06-01T10:00:00+02","frozen":"2024-06-01T11:00:00+02",` +
		`"ended":"2024-06-01T12:00:00+02","thawed":"2024-06-01T13:00:00+02","finalized":"2024-06-01T13:00:00+02"}}` + "\n"
)

func (r *releaseRecorder) buildTasks() {
	r.write(inContest("ctf",
		`PUT $ {"operator":"best","starts_at":"2024-06-01T08:00:00Z","freeze_at":"2024-06-01T12:00:00Z",
			"show_pending":true,"tasks":[{"id":"web","label":"W","title":"Wéb","color":"#8e867c"},
			{"id":"pwn","values":[500,480,460]},
			{"id":"rev","decay":{"function":"logarithmic","initial":500,"minimum":100,"decay":5}},
			{"id":"misc","decay":{"function":"linear","initial":100,"minimum":50,"decay":20}}]}`,
		`POST $/entrants/batch {"entrants":[{"user_id":"ann","name":"The Owls","listed":true,"divisions":["student"]},
			{"user_id":"idle","name":"Sloths","listed":true},{"user_id":"quit","name":"Quit","listed":true}]}`,
		`PUT $/entrants/quit {"name":"","listed":false}`,
		`POST $/scores/batch {"scores":[
			{"user_id":"ann","task":"pwn","score":1,"at":"2024-06-01T09:00:00Z","event_id":"c1"},
			{"user_id":"bob","task":"pwn","score":0,"at":"2024-06-01T09:05:00Z","event_id":"c2"},
			{"user_id":"bob","task":"pwn","score":1,"at":"2024-06-01T09:10:00Z","event_id":"c3"},
			{"user_id":"cheat","task":"rev","score":1,"at":"2024-06-01T09:15:00Z","event_id":"c4"},
			{"user_id":"cy","task":"rev","score":1,"at":"2024-06-01T09:20:00Z","event_id":"c5"},
			{"user_id":"ann","task":"rev","score":1,"at":"2024-06-01T09:30:00Z","event_id":"c6"},
			{"user_id":"bob","task":"web","pending":true,"at":"2024-06-01T09:40:00Z","event_id":"c7"},
			{"user_id":"ann","task":"web","pending":true,"at":"2024-06-01T09:50:00Z","event_id":"c8"},
			{"user_id":"cy","task":"web","ignored":true,"at":"2024-06-01T10:00:00Z","event_id":"c9"},
			{"user_id":"cy","task":"misc","score":1,"at":"2024-06-01T10:10:00Z","event_id":"c10"},
			{"user_id":"bob","task":"unlisted","score":9,"at":"2024-06-01T10:20:00Z","event_id":"c11"},
			{"user_id":"cy","task":"pwn","score":1,"at":"2024-06-01T12:30:00Z","event_id":"c12"},
			{"user_id":"ann","task":"misc","ignored":true,"at":"2024-06-01T12:40:00Z","event_id":"c13"}]}`,
		`POST $/scores {"user_id":"bob","task":"web","score":30,"replaces":"c7","event_id":"c7b"}`,
		`PUT $/hidden/cheat`, `PUT $/scores/c10/void`,
	)...)
	// Lower wins, and Bob has no time on L2.
	r.write(inContest("laps",
		`PUT $ {"order":"asc","operator":"best","decimals":3,"task_boards":true,"tasks":[{"id":"L1"},{"id":"L2"}]}`,
		`POST $/scores/batch {"scores":[
			{"user_id":"ann","task":"L1","score":61.5,"at":"2024-06-01T09:00:00Z"},
			{"user_id":"ann","task":"L2","score":70.25,"at":"2024-06-01T09:10:00Z"},
			{"user_id":"bob","task":"L1","score":90,"at":"2024-06-01T09:20:00Z"},
			{"user_id":"dee","task":"L1","score":60.001,"at":"2024-06-01T09:30:00Z"},
			{"user_id":"dee","task":"L2","score":75,"at":"2024-06-01T09:40:00Z"}]}`,
	)...)

	r.save("frozen.ndjson", []byte(frozenFeed))
	r.save("final.ndjson", []byte(finalFeed))
	r.run("clics", "frozen.ndjson", "--contest", "finals")

	const heat = "user_id,name,score,at\n1,Ann,%d,2024-06-01T09:00:00Z\n2,Bo,20,2024-06-01T09:01:00Z\n"
	for version := 1; version <= 3; version++ {
		r.save(fmt.Sprintf("heat-%d.csv", version), fmt.Appendf(nil, heat, 11*version))
	}
	r.write(`PUT /contests/heats {}`)
	r.run(importHeat("heat-1.csv")...)
	r.run(importHeat("heat-2.csv")...)
}

func importHeat(file string) []string {
	return []string{"import", file, "--contest", "heats", "--as", "heat", "--name-column", "name"}
}

// buildUnwiseSettings stores a setting that does nothing, and a series over lower-wins sources with no order.
func (r *releaseRecorder) buildUnwiseSettings() {
	r.writeIfTaken(`PUT /contests/idle-setting {"operator":"best","penalty_minutes":5}`)
	r.write(`PUT /contests/idle-setting {"operator":"best"}`, manyScores("idle-setting", 3, 1),
		`PUT /contests/slowest {"decimals":3,"sources":[{"contest_id":"laps","weight":1}]}`)
}

func (r *releaseRecorder) askAboutTasks() {
	for _, id := range []string{"ctf", "laps", "finals", "heats", "idle-setting"} {
		r.ask(http.StatusOK, inContest(id, `GET $`, `GET $/events`, `GET $/entrants`)...)
	}
	r.askAboutTaskBoards()
	r.ask(http.StatusOK, `GET /contests/slowest`, `GET /contests/slowest/leaderboard`)
}

func (r *releaseRecorder) askAboutTaskBoards() {
	for _, id := range []string{"ctf", "finals"} {
		r.askKeyless(http.StatusOK, inContest(id, `GET $/leaderboard?tasks=true`, `GET $/tasks`, `GET $/search?q=owls`,
			`GET $/leaderboard?as_of=2024-06-01T09:10:00Z`, `GET $/history?as_of=2024-06-02T00:00:00Z`)...)
		r.ask(http.StatusOK, inContest(id, `GET $/leaderboard?view=live&tasks=true`, `GET $/tasks?view=live`)...)
	}
	r.askKeyless(http.StatusOK, `GET /contests/ctf/leaderboard?division=student`,
		`GET /contests/ctf/export?format=ctftime`, `GET /contests/finals/leaderboard?division=North`,
		`GET /contests/laps/leaderboard?tasks=true`, `GET /contests/laps/leaderboard?task=L1`,
		`GET /contests/laps/leaderboard?task=L2`, `GET /contests/laps/tasks`,
		`GET /contests/heats/leaderboard`, `GET /contests/idle-setting/leaderboard`)
}

func (r *releaseRecorder) writeAroundTasks() {
	// The same feed and the same file again must add nothing to their logs.
	r.recordCommand("clics", "frozen.ndjson", "--contest", "finals")
	r.recordCommand(importHeat("heat-2.csv")...)
	r.ask(http.StatusOK, `GET /contests/finals/events`, `GET /contests/heats/events`)
	r.recordCommand("clics", "final.ndjson", "--contest", "finals")
	r.recordCommand(importHeat("heat-3.csv")...)

	r.ask(http.StatusOK,
		`POST /contests/ctf/scores {"user_id":"ann","task":"web","score":40,"replaces":"c8"}`,
		`POST /contests/ctf/scores?rank=true {"user_id":"idle","task":"rev","score":1,"at":"2024-06-01T11:00:00Z"}`,
		`POST /contests/laps/scores {"user_id":"dee","task":"L2","score":69,"at":"2024-06-01T10:00:00Z"}`,
		`POST /contests/idle-setting/scores {"user_id":"u1","score":100,"at":"2024-03-02T10:00:00Z"}`,
		`PATCH /contests/idle-setting {"title":"Renamed"}`, `PATCH /contests/slowest {"title":"Renamed"}`)
	r.ask(http.StatusNoContent, `DELETE /contests/ctf/hidden/cheat`)
}
