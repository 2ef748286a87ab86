package main

import (
	"fmt"
	"net/http"
	"strings"
)

// The files upgrade_scenario_*.go say what a release records. Add each new
// setting, kind of event and route to them before the next release.
//
// The replies must not depend on the day of the test. So no read names the
// current period, a score without a time goes only to a contest without periods,
// and no time that a commit chose after the database was saved is read back.

// importedFiles have no event ids, so only the ids that the importer derives
// keep them from counting twice.
var importedFiles = map[string]string{
	"rounds.csv": "Club night\n\nuser_id;nickname;task;score;penalty;at\n" +
		"007;Zoë;r1;1.234,5;2;17.03.2024 21:30\n008;=Bo;r1;90,25;;18.03.2024 08:00\n007;;r2;-3;0;19.03.2024 10:00\n",
	"times.tsv":    "user_id\tscore\n007\t1:37.3\n009\t74:33\n009\t74:33\n",
	"arcade.jsonl": `{"user_id": 10, "score": 1e3}` + "\n" + `{"user_id": "008", "score": "0.5", "at": 1710000000}` + "\n",
}

// manyScores is a request that gives users u1 to uN a score each, on a day of March 2024.
func manyScores(contestID string, users, day int) string {
	scores := make([]string, users)
	for i := range scores {
		scores[i] = fmt.Sprintf(`{"user_id":"u%d","score":%d,"at":"2024-03-%02dT12:00:00Z"}`, i+1, (i+day)*37%101, day)
	}
	return fmt.Sprintf(`POST /contests/%s/scores/batch {"scores":[%s]}`, contestID, strings.Join(scores, ","))
}

func (r *releaseRecorder) buildFinishedContests() {
	r.write(
		`PUT /users/ann {"nickname":"Ånn <b>😀","avatar_url":"https://example.com/ann.png?a=1&b=2"}`,
		`POST /users/batch {"users":[{"user_id":"bob","nickname":"=Bob"},{"user_id":"a/b ü","nickname":"Slash"},{"user_id":"gone","nickname":"Gone"}]}`,

		// Every kind of event, on boards of every kind.
		`PUT /contests/game {"title":"Spring «game»","decimals":2,"periods":["daily","weekly","monthly"],"time_zone":"Asia/Seoul","cache_size":2}`,
		`POST /contests/game/scores {"user_id":"ann","score":10.5,"penalty":3,"task":"A","at":"2024-03-04T10:00:00.123456Z","event_id":"g1"}`,
		`POST /contests/game/scores/batch {"scores":[
			{"user_id":"bob","score":"10.50","penalty":3,"at":"2024-03-04T16:00:00Z","event_id":"g2"},
			{"user_id":"Bob","score":-4,"task":"B","at":"2024-03-05T10:00:00+02:00","event_id":"g3"},
			{"user_id":"a/b ü","score":9999999999999.99,"at":"2024-03-12T10:00:00Z","event_id":"g4"},
			{"user_id":7,"score":0,"at":"2024-04-01T10:00:00Z","event_id":5},
			{"user_id":"cheat","score":500,"at":"2024-03-04T11:00:00Z","event_id":"g6"},
			{"user_id":"bot","score":400,"at":"2024-03-04T11:00:00Z","event_id":"g7"},
			{"user_id":"left","score":300,"at":"2024-03-04T11:00:00Z","event_id":"g8"},
			{"user_id":"ann","score":70,"task":"B","at":"2024-03-06T10:00:00Z","event_id":"g9"},
			{"user_id":"ann","score":1,"task":"A","at":"2024-03-01T10:00:00Z","event_id":"late"}]}`,
		`POST /contests/game/scores {"user_id":"gone","score":200,"at":"2024-03-04T12:00:00Z","event_id":"erased"}`,
		`POST /contests/game/scores {"user_id":"Bob","score":6,"task":"B","replaces":"g3","event_id":"g3b"}`,
		`PUT /contests/game/scores/g9/void`, `PUT /contests/game/events/1/void`, `DELETE /contests/game/events/1/void`,
		`PUT /contests/game/hidden/cheat`, `PUT /contests/game/hidden/bot`, `PUT /contests/game/hidden/bob`, `DELETE /contests/game/hidden/bob`,
		`DELETE /contests/game/leaderboard/left`,
		`PUT /contests/game/entrants/ann {"divisions":["KR","student"]}`, `PUT /contests/game/entrants/bob {"divisions":["KR"]}`,
		`DELETE /users/gone?erase=true`,

		`PUT /contests/icpc {"operator":"icpc","ties":"earliest_shared","penalty_minutes":10,
			"starts_at":"2024-05-01T09:00:00Z","ends_at":"2024-05-01T14:00:00Z","freeze_at":"2024-05-01T13:00:00Z"}`,
		`POST /contests/icpc/scores/batch {"scores":[
			{"user_id":"ann","task":"A","score":0,"at":"2024-05-01T09:10:00Z","event_id":"i1"},
			{"user_id":"ann","task":"A","score":1,"at":"2024-05-01T09:20:30Z","event_id":"i2"},
			{"user_id":"bob","task":"B","score":1,"at":"2024-05-01T09:30:00Z","event_id":"i3"},
			{"user_id":"cy","task":"B","score":1,"at":"2024-05-01T09:30:40Z","event_id":"i4"},
			{"user_id":"dee","task":"A","score":0,"at":"2024-05-01T12:00:00Z","event_id":"i5"},
			{"user_id":"bob","task":"A","score":1,"at":"2024-05-01T13:30:00Z","event_id":"i6"}]}`,

		`PUT /contests/race {"order":"asc","operator":"best","decimals":9,"ties":"shared","private":true,"cache_size":"all"}`,
		`POST /contests/race/scores/batch {"scores":[{"user_id":"ann","score":9.580000001,"event_id":"r1"},
			{"user_id":"bob","score":9.580000001,"event_id":"r2"},{"user_id":"cy","score":11,"event_id":"r3"},{"user_id":"ann","score":12,"event_id":"r4"}]}`,

		// One contest keeps its old months for centuries, one has dropped them,
		// and one dropped them before it was told to keep all.
		`PUT /contests/kept {"operator":"set","periods":["monthly"],"keep_periods":10000}`, manyScores("kept", 3, 1), manyScores("kept", 2, 2),
		`PUT /contests/dropped {"periods":["daily"],"keep_periods":1}`, manyScores("dropped", 3, 1),
		`PUT /contests/relented {"periods":["weekly"],"keep_periods":0}`, manyScores("relented", 3, 1), `PATCH /contests/relented {"keep_periods":"all"}`,

		`POST /v1/scores {"user_id":"ann","points":5,"at":"2024-03-04T10:00:00Z","event_id":"v1"}`,
		`PUT /contests/season {"decimals":1,"sources":[{"contest_id":"game","period":"2024-W10","weight":1.5},
			{"contest_id":"icpc","weight":1},{"contest_id":"default","period":"month","weight":-2}]}`,
		`PUT /contests/season/hidden/dee`, `PUT /contests/season/entrants/ann {"divisions":["KR"]}`,
		`PUT /contests/empty {}`,
		`PUT /contests/imported {"decimals":2,"time_zone":"Europe/Paris"}`,
	)
	for name, content := range importedFiles {
		r.save(name, []byte(content))
		r.run("import", name, "--contest", "imported")
	}
	r.run("seed", "--contest", "wide", "--users", "600")
	r.write(manyScores("wide", 500, 1))
	r.seedTall("tall", 200)
}

func (r *releaseRecorder) buildUnfinishedJobs() {
	// A sweep takes 1,000 events in a step, and a series 2,000.
	r.write(`PUT /contests/sweeping {}`)
	for day := 1; day <= 22; day++ {
		r.write(manyScores("sweeping", 50, day))
	}
	r.write(`PUT /contests/pruning {"periods":["daily"]}`, manyScores("pruning", 5, 1), `PUT /contests/purging {}`, manyScores("purging", 5, 1))
	r.holdJobs()
	r.write(
		`PATCH /contests/sweeping {"periods":["monthly"]}`,
		`PATCH /contests/pruning {"periods":[]}`,
		`PUT /contests/summing {"ties":"shared","sources":[{"contest_id":"wide","weight":1},{"contest_id":"sweeping","weight":2}]}`,
	)
	// Deleting a contest deletes its earlier jobs, of which this one has none.
	r.write(`DELETE /contests/purging`)
}

func (r *releaseRecorder) askEverything() {
	r.askAfterJobs(http.StatusOK,
		`GET /contests/sweeping/leaderboard?limit=3&period=2024-03`, `GET /contests/sweeping/leaderboard/u9?period=2024-03`,
		`GET /contests/summing/leaderboard?user_id=u1&user_id=u9&user_id=u600`, `GET /contests/season/leaderboard`,
		`GET /contests/bereft/leaderboard`)
	r.askAfterJobs(http.StatusCreated, `PUT /contests/purging {}`)
	r.finishCopy()
	r.recordCommand("verify")
	r.askForReads()
	r.askAboutSeals()
	r.askAboutTasks()

	for _, retry := range r.retries {
		r.record(http.StatusOK, retry)
	}
	r.ask(http.StatusConflict, `POST /contests/game/scores {"user_id":"ann","score":2,"event_id":"g1"}`,
		`POST /contests/game/scores {"user_id":"Bob","score":7,"replaces":"g3"}`,
		`POST /contests/icpc/scores {"user_id":"ann","score":1,"at":"2024-05-01T14:00:00Z"}`,
		`POST /contests/season/scores {"user_id":"ann","score":1}`, `PATCH /contests/race {"order":"desc"}`, `PUT /contests/game {"decimals":3}`)
	for name := range importedFiles {
		r.recordCommand("import", name, "--contest", "imported")
	}
	r.ask(http.StatusOK, `GET /contests/imported/leaderboard?tasks=true`, `GET /contests/imported/events`)

	r.writeAroundSeals()
	r.writeAroundTasks()
	r.askForFurtherWrites()
	r.askAboutSealsAgain()
	r.askAboutTaskBoards()
	r.recordCommand("verify")
}

func (r *releaseRecorder) askForReads() {
	for _, id := range []string{"game", "icpc", "race", "kept", "dropped", "relented", "default", "empty", "imported", "pruning", "purging"} {
		r.ask(http.StatusOK, "GET /contests/"+id, "GET /contests/"+id+"/leaderboard?tasks=true", "GET /contests/"+id+"/events")
	}
	r.askKeyless(http.StatusOK,
		`GET /contests?limit=8`, `GET /contests/season`,
		`GET /contests/game/leaderboard?limit=2`, `GET /contests/game/leaderboard?limit=1&period=2024-W10&division=KR`,
		`GET /contests/game/leaderboard?period=2024-03-05`, `GET /contests/game/leaderboard?period=2024-03`, `GET /contests/game/leaderboard?division=student`,
		`GET /contests/game/leaderboard?user_id=bob&user_id=7&user_id=cheat&fresh=true`, `GET /contests/game/leaderboard/a%2Fb%20%C3%BC?around=1`,
		`GET /contests/game/divisions`, `GET /contests/game/stream`, `GET /contests/game/export?format=csv`, `GET /contests/icpc/export?format=ctftime`,
		`GET /contests/icpc/leaderboard?limit=2`, `GET /contests/kept/leaderboard?period=2024-03`, `GET /contests/season/leaderboard?division=KR`,
		`GET /v1/scores?period=2024-03`, `GET /v1/scores/ann?period=2024-03`)
	r.ask(http.StatusOK, `GET /contests/icpc/leaderboard?view=live&tasks=true`, `GET /contests/race/leaderboard?limit=1`, `GET /contests/race/leaderboard/bob`,
		`GET /contests/game/hidden?limit=1`, `GET /contests/game/events?user_id=ann&task=A&after=1`, `GET /contests/season/events`)
	r.ask(http.StatusOK, `GET /users/ann`, `GET /users/007`)
	r.askKeyless(http.StatusUnauthorized, `GET /contests/race/leaderboard`, `GET /contests/icpc/leaderboard?view=live`)
	r.ask(http.StatusNotFound, `GET /users/gone`, `GET /contests/game/leaderboard/gone`, `GET /contests/game/leaderboard/cheat`)
	r.ask(http.StatusGone, `GET /contests/dropped/leaderboard?period=2024-03-01`, `GET /contests/relented/leaderboard?period=2024-W09`)
	r.askForRanks()
}

func (r *releaseRecorder) askForRanks() {
	for _, id := range []string{"wide", "tall"} {
		for _, query := range []string{"?limit=1", "?offset=170&limit=2", "?offset=520&limit=2", "/u1?around=1", "/u77", "/u200"} {
			r.ask(http.StatusOK, "GET /contests/"+id+"/leaderboard"+query)
		}
	}
}

func (r *releaseRecorder) askForFurtherWrites() {
	r.ask(http.StatusOK,
		`POST /contests/game/scores?rank=true {"user_id":"ann","score":0.25,"task":"A","at":"2024-03-07T10:00:00Z"}`,
		`POST /contests/game/scores {"user_id":"bob","score":2,"at":"2024-02-01T10:00:00Z"}`,
		`POST /contests/game/scores {"user_id":"Bob","score":8,"replaces":"g3b"}`,
		`POST /contests/game/scores {"user_id":"left","score":1,"at":"2024-03-08T10:00:00Z"}`,
		`POST /contests/icpc/scores {"user_id":"dee","task":"A","score":1,"at":"2024-05-01T13:45:00Z"}`,
		`POST /contests/tall/scores?rank=true {"user_id":"u77","score":1000,"at":"2024-03-01T10:00:00Z"}`,
		`POST /contests/wide/scores?rank=true {"user_id":"u600","score":1000,"at":"2024-03-01T10:00:00Z"}`,
		`PATCH /contests/icpc {"freeze_at":null}`, `PATCH /contests/race {"title":"Final"}`)
	r.ask(http.StatusNoContent, `DELETE /contests/game/scores/g9/void`, `DELETE /contests/game/hidden/bot`,
		`PUT /contests/game/entrants/Bob {"divisions":["KR"]}`, `DELETE /users/cy?erase=true`, `DELETE /contests/tall/leaderboard/u2`)
	r.ask(http.StatusOK, `GET /contests/game/leaderboard?tasks=true`, `GET /contests/game/leaderboard?period=2024-W10&division=KR`,
		`GET /contests/icpc/leaderboard?tasks=true`, `GET /contests/race/leaderboard`)
	r.askForRanks()
	r.askAfterJobs(http.StatusOK, `GET /contests/season/leaderboard`, `GET /contests/summing/leaderboard/u600`,
		`GET /contests/slowest/leaderboard`)
}
