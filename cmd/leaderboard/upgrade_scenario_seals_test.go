package main

import (
	"fmt"
	"net/http"
	"strings"
	"time"
)

// This part of the scenario has seals, seasons, metadata, moves between divisions, partitions and copies.

// inContest puts a contest's id in place of each $ in some requests.
func inContest(id string, requests ...string) []string {
	for i, request := range requests {
		requests[i] = strings.ReplaceAll(request, "$", "/contests/"+id)
	}
	return requests
}

func (r *releaseRecorder) buildSeals() {
	r.save("late.csv", []byte("user_id,score,at\nlate,900,2024-03-02T10:00:00Z\n"))
	r.write(inContest("ladder",
		`PUT $ {"periods":["weekly","seasonal"],"season":{"from":"2024-03-04","days":14},"time_zone":"Asia/Seoul",
			"day_starts_at":"09:00","task_boards":true,"min_score":-10,"max_score":1000}`,
		`POST $/scores/batch {"scores":[
			{"user_id":"ann","score":5,"task":"L1","at":"2024-03-05T10:00:00Z","event_id":"l1",
				"metadata":{"replay":"r-1","car":[4,"é"]}},
			{"user_id":"bob","score":7,"task":"L2","at":"2024-03-10T23:59:00Z","event_id":"l2"},
			{"user_id":"cy","score":6,"task":"L1","at":"2024-03-06T10:00:00Z","metadata":{"replay":"r-3"}},
			{"user_id":"ghost","score":8,"task":"L1","at":"2024-03-06T11:00:00Z","metadata":{"replay":"r-4"}},
			{"user_id":"dee","score":3,"task":"L1","at":"2024-03-12T10:00:00Z","event_id":"l5"},
			{"user_id":"ann","score":2,"task":"L2","at":"2024-03-19T10:00:00Z","event_id":"l6"},
			{"user_id":"eve","score":1,"task":"L1","at":"2024-02-20T10:00:00Z","event_id":"l7"}]}`,
		`PUT $/entrants/ann {"divisions":["KR"]}`,
		`PUT $/sealed?period=2024-W10`, `PUT $/sealed?period=2024-W11`, `PUT $/sealed?period=S1`,
		// The seals keep all of these out, except the erasure, until the unseal lets them into one week.
		`POST $/scores {"user_id":"eve","score":50,"task":"L1","at":"2024-03-07T10:00:00Z","event_id":"l8"}`,
		`POST $/scores {"user_id":"eve","score":20,"task":"L2","at":"2024-03-13T10:00:00Z","event_id":"l9"}`,
		`PUT $/scores/l1/void`, `PUT $/hidden/bob`, `DELETE /users/ghost?erase=true`,
		`DELETE $/sealed?period=2024-W11`,
	)...)
	r.write(
		`PUT /contests/closed {"periods":["monthly"]}`, manyScores("closed", 4, 1), `PUT /contests/closed/sealed`,

		// seal_after has sealed all of the first. The second gets a seal every month, so its log is never read.
		`PUT /contests/ended {"periods":["daily"],"ends_at":"2024-03-03T00:00:00Z"}`,
		manyScores("ended", 3, 1), manyScores("ended", 2, 2), `PATCH /contests/ended {"seal_after":600}`,
		`PUT /contests/monthly {"periods":["monthly"]}`, manyScores("monthly", 3, 1),
		`PATCH /contests/monthly {"seal_after":600}`,

		`PUT /contests/stage {}`, manyScores("stage", 3, 1), `PUT /contests/lost {}`, manyScores("lost", 5, 2),
		`PUT /contests/tour {"sources":[{"contest_id":"stage","weight":2},
			{"contest_id":"ladder","period":"S1","task":"L1","weight":1}]}`,
		`PUT /contests/bereft {"sources":[{"contest_id":"stage","weight":1},{"contest_id":"lost","weight":1}]}`,
	)
	time.Sleep(jobsPause)
	r.write(`PUT /contests/tour/sealed`, manyScores("stage", 4, 2))
	r.writeIfTaken(`DELETE /contests/lost`)
}

// leagues have the same events: in one log, in partitions, and in a copy of each.
var leagues = []string{"league", "league-split", "league-copy", "league-split-copy"}

func (r *releaseRecorder) buildLeagues() {
	for id, partitions := range map[string]int{"league": 1, "league-split": 3} {
		r.write(inContest(id,
			fmt.Sprintf(`PUT $ {"periods":["weekly"],"partitions":%d}`, partitions),
			`POST $/entrants/batch {"entrants":[{"user_id":"ann","divisions":["bronze"],"name":"Annie"},
				{"user_id":"bob","divisions":["bronze"]},{"user_id":"cy","divisions":["silver"]},
				{"user_id":"dee","divisions":["silver"]},{"user_id":"idle","listed":true}]}`,
			`POST $/scores/batch {"scores":[
				{"user_id":"ann","score":30,"at":"2024-03-04T10:00:00Z","event_id":"a10","metadata":{"lap":1}},
				{"user_id":"bob","score":20,"at":"2024-03-05T10:00:00Z","event_id":"b10"},
				{"user_id":"cy","score":25,"at":"2024-03-06T10:00:00Z","event_id":"c10"},
				{"user_id":"dee","score":10,"at":"2024-03-07T10:00:00Z","event_id":"d10"},
				{"user_id":"eve","score":5,"at":"2024-03-08T10:00:00Z","event_id":"e10"},
				{"user_id":"ann","score":11,"at":"2024-03-11T10:00:00Z","event_id":"a11"},
				{"user_id":"bob","score":12,"at":"2024-03-12T10:00:00Z","event_id":"b11"},
				{"user_id":"cy","score":13,"at":"2024-03-13T10:00:00Z","event_id":"c11"},
				{"user_id":"dee","score":14,"at":"2024-03-14T10:00:00Z","event_id":"d11"}]}`,
			// Both weeks have ended. One move comes before the first week's seal, and the others after it.
			`PUT $/entrants/dee {"divisions":["bronze"]}`,
			`PUT $/sealed?period=2024-W10`,
			`PUT $/entrants/ann {"divisions":["silver"]}`, `PUT $/entrants/eve {"divisions":["silver"]}`,
			`PUT $/sealed`,
		)...)
		r.run("copy", "--contest", id, "--to", id+"-copy", "--partitions", fmt.Sprint(2*partitions))
		r.write(inContest(id, `DELETE $/sealed`, `DELETE $-copy/sealed`)...)
	}
	// The source is not sealed, so this copy is left unfinished.
	r.run("copy", "--contest", "league", "--to", "league-later", "--partitions", "4")
}

func (r *releaseRecorder) finishCopy() {
	r.ask(http.StatusNoContent, `PUT /contests/league/sealed`)
	r.recordCommand("copy", "--contest", "league", "--to", "league-later", "--partitions", "4")
	r.ask(http.StatusNoContent, `DELETE /contests/league/sealed`)
}

func (r *releaseRecorder) askAboutSeals() {
	for _, id := range []string{"ladder", "closed", "ended", "tour", "bereft"} {
		r.ask(http.StatusOK, inContest(id, `GET $`, `GET $/leaderboard`)...)
	}
	r.askAboutLadder()
	r.ask(http.StatusOK, `GET /contests/ladder/events`, `GET /contests/ladder/export?format=csv&period=S1&metadata=true`,
		`GET /contests/closed/events?kind=seal`, `GET /contests/closed/leaderboard?period=2024-03`,
		`GET /contests/ended/events?kind=seal`, `GET /contests/ended/leaderboard?period=2024-03-02`,
		`GET /contests/monthly`, `GET /contests/monthly/leaderboard?period=2024-03`)
	for _, id := range leagues {
		r.ask(http.StatusOK, inContest(id, `GET $`, `GET $/leaderboard?limit=3&metadata=true`,
			`GET $/leaderboard/bob?around=1`, `GET $/entrants`, `GET $/divisions?period=2024-W10`,
			`GET $/events?user_id=ann`, `GET $/search?q=ann`)...)
		r.ask(http.StatusOK, divisionsOf(id, "2024-W10", "2024-W11", "all")...)
	}
	r.ask(http.StatusOK, `GET /contests/league-split/events?partition=1`)
}

func (r *releaseRecorder) askAboutLadder() {
	for _, board := range []string{
		"2024-W10", "2024-W10&task=L1", "2024-W10&division=KR", "2024-W11", "S1", "S2", "all&task=L1",
	} {
		r.ask(http.StatusOK, "GET /contests/ladder/leaderboard?metadata=true&tasks=true&period="+board)
	}
}

// divisionsOf are the reads of both divisions of a league, in some periods.
func divisionsOf(id string, periods ...string) (requests []string) {
	for _, period := range periods {
		board := "GET /contests/" + id + "/leaderboard?period=" + period
		requests = append(requests, board+"&division=bronze", board+"&division=silver")
	}
	return requests
}

func (r *releaseRecorder) writeAroundSeals() {
	r.ask(http.StatusConflict, `POST /contests/closed/scores {"user_id":"u1","score":1,"at":"2024-03-02T10:00:00Z"}`,
		`PUT /contests/ended/hidden/u1`, `PUT /contests/tour/hidden/u1`, `PATCH /contests/ladder {"time_zone":"UTC"}`)
	r.ask(http.StatusBadRequest, `POST /contests/ladder/scores {"user_id":"ann","score":1001}`)
	r.ask(http.StatusOK, `POST /contests/ladder/scores?period=week&rank=true `+
		`{"user_id":"ann","score":4,"task":"L1","at":"2024-03-04T01:00:00Z"}`)
	// An import has no reply, and so does not show how long this log has grown.
	r.recordCommand("import", "late.csv", "--contest", "monthly")
	r.ask(http.StatusNoContent, `DELETE /contests/closed/sealed`, `PUT /contests/closed/hidden/u1`)

	// A late score and a void replay their users' events, with the moves that are stored among them.
	for _, id := range leagues {
		r.ask(http.StatusOK, inContest(id,
			`POST $/scores {"user_id":"ann","score":7,"at":"2024-03-04T09:00:00Z","event_id":"late"}`)...)
		r.ask(http.StatusNoContent, inContest(id, `PUT $/scores/d11/void`)...)
	}
	r.ask(http.StatusNoContent, `DELETE /contests/league-split/sealed?period=2024-W10`,
		`DELETE /contests/league-copy/sealed?period=2024-W10`)
}

func (r *releaseRecorder) askAboutSealsAgain() {
	r.askAboutLadder()
	r.ask(http.StatusOK, `GET /contests/monthly/leaderboard?period=2024-03`, `GET /contests/monthly/leaderboard`,
		`GET /contests/closed/leaderboard`)
	reads := []string{`GET /contests/tour/leaderboard`, `GET /contests/bereft/leaderboard`}
	for _, id := range append([]string{"league-later"}, leagues...) {
		reads = append(reads, divisionsOf(id, "2024-W10", "2024-W11")...)
	}
	r.askAfterJobs(http.StatusOK, reads...)
}
