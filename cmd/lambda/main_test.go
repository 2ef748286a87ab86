package main

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

func cachedSite(t *testing.T) *site.Site {
	return site.New(t, site.NewDatabase(t), site.NewRedis(t), 1)
}

func TestEachFormatServesTheRoutesOfAServer(t *testing.T) {
	s := cachedSite(t)
	function := emulate(t, s)
	for name, send := range map[string]format{"rest": asRESTAPI, "url": asFunctionURL} {
		api, contest := function.behind(send), "/contests/"+name
		api.Put(contest, `{"title": "Spring sprint", "order": "asc", "operator": "best", "decimals": 2}`).Expect(http.StatusCreated)
		s.Seed(name, 60)
		api.Public().Post(contest+"/scores", `{"user_id": "mary", "score": 1}`).Problem(http.StatusUnauthorized)
		require.Equal(t, "99999", api.Post(contest+"/scores", `{"user_id": "mary", "score": 99999}`).Result().Entry.Score.String())
		paths := []string{"/", contest + "/board", "/assets/board.js", contest + "/leaderboard?limit=3", contest + "/export", "/v1/scores", contest + "/leaderboard?user_id=u1&user_id=mary"}
		for _, user := range []string{"a/b", "50% + ü?&=", "%2F"} {
			body := fmt.Sprintf(`{"user_id":%q,"points":5}`, user)
			require.Equal(t, user, api.Post("/v1/scores", body).Result().Entry.UserID)
			paths = append(paths, "/v1/scores/"+url.PathEscape(user), "/v1/scores?user_id="+url.QueryEscape(user))
		}
		for _, path := range paths {
			require.Equal(t, s.Get(path).Expect(http.StatusOK).Body, api.Public().With("Accept-Encoding", "identity").Get(path).Body, "%s %s", name, path)
		}

		zipped := api.With("Accept-Encoding", "gzip").Get(contest + "/leaderboard")
		reader, err := gzip.NewReader(strings.NewReader(zipped.Body))
		require.NoError(t, err)
		text, err := io.ReadAll(reader)
		require.NoError(t, err)
		require.Equal(t, s.Get(contest+"/leaderboard").Body, string(text))
		api.With("If-None-Match", zipped.Header.Get("ETag")).Get(contest + "/leaderboard").Expect(http.StatusNotModified)
		api.Do(http.MethodHead, contest+"/leaderboard", "").Expect(http.StatusOK)

		require.Equal(t, "cannot_stream", api.Get(contest+"/stream").Problem(http.StatusBadRequest).Code)
		require.Equal(t, "cannot_stream", api.Get(contest+"/events?wait=30").Problem(http.StatusBadRequest).Code)
		api.Delete(contest).Expect(http.StatusNoContent)
	}
	require.Contains(t, invoke(function, json.RawMessage(`{"hello":1}`)), "the event is not from")
}

func TestAReplyThatLambdaCannotCarryIsRefused(t *testing.T) {
	s := cachedSite(t)
	api := emulate(t, s).behind(asFunctionURL).With("Accept-Encoding", "identity")
	s.Create(`{}`)
	api.Check, s.Check = nil, nil    // They would take long over such bodies.
	for i := 0; i < 4600; i += 460 { // As JSON inside JSON, each & takes six bytes.
		var scores []string
		for n := range 460 {
			scores = append(scores, fmt.Sprintf(`{"user_id":"u%d","score":1,"metadata":{"text":"%s"}}`, i+n, strings.Repeat("&", 1000)))
		}
		s.Post(site.Scores+"/batch", site.BatchJSON(scores)).Expect(http.StatusOK)
	}
	require.Len(t, api.Get(site.Board+"?limit=1000&metadata=true").Board().Entries, 1000)
	const export = site.Contest + "/export?metadata=true"
	require.Equal(t, "reply_too_large", api.Get(export).Problem(http.StatusRequestEntityTooLarge).Code)
	api.With("Accept-Encoding", "gzip").Get(export).Expect(http.StatusOK)
}

func TestOnlyTheMessagesThatDidNotCountAreReportedAsFailures(t *testing.T) {
	s := cachedSite(t)
	s.Create(`{}`)
	function := emulate(t, s, "LEADERBOARD_CONTEST=c")
	var batch events.SQSEvent
	for i, fields := range []string{`"user_id":"A","points":2`, `nonsense`, `"user_id":"B","score":1.5`, `"user_id":"B","score":1`} {
		body := fmt.Sprintf(`{%s,"event_id":"e%d","at":"2025-09-01T12:00:00Z"}`, fields, i)
		batch.Records = append(batch.Records, events.SQSMessage{EventSource: "aws:sqs", MessageId: fmt.Sprint("m", i), Body: body})
	}
	for range 2 {
		require.JSONEq(t, `{"batchItemFailures":[{"itemIdentifier":"m1"},{"itemIdentifier":"m2"}]}`, invoke(function, batch))
		s.ExpectBoard("1 A 2, 2 B 1")
	}
	require.Equal(t, "2025-09-01T12:00:00Z", s.Get(site.Board).Board().Entries[0].AchievedAt)
}

func TestAScheduledEventDoesTheJobsThatAreDue(t *testing.T) {
	s := cachedSite(t)
	function := emulate(t, s)
	s.Create(`{}`)
	s.Put("/contests/sum", `{"sources":[{"contest_id":"c","weight":2}]}`).Expect(http.StatusCreated)
	s.Score("A", 1)
	s.CommitSettings("c", ranking.Patch{"periods": []byte(`["daily"]`)})
	s.Get(site.Board + "?period=day").Problem(http.StatusServiceUnavailable)
	for range 2 { // The series may take its step before the sweep has changed its source.
		require.Equal(t, "{}", invoke(function, events.EventBridgeEvent{Source: "aws.events", DetailType: "Scheduled Event"}))
	}
	s.ExpectPeriod("day", "1 A 1")
	require.Equal(t, "1 A 2", s.Get("/contests/sum/leaderboard").Board().Entries.String())
}

func TestAFrozenFunctionHoldsNoLock(t *testing.T) {
	s := cachedSite(t)
	function := emulate(t, s)
	api := function.behind(asFunctionURL)
	s.Create(`{"cache_size":"all"}`)
	s.Seed("c", 600)
	const score = `{"user_id":"A","score":1,"event_id":"e"}`
	var longest time.Duration
	for _, call := range [][3]string{
		{"POST", site.Scores + "?rank=true", score}, {"POST", site.Scores, score}, {"POST", site.Scores, `{"user_id":"A","score":1.5}`},
		{"GET", site.Board + "/u300?around=2"}, {"GET", site.Contest + "/export"}, {"PATCH", site.Contest, `{"periods":["daily"]}`},
		{"DELETE", "/users/u1?erase=true"},
	} {
		require.Less(t, api.Do(call[0], call[1], call[2]).Status, http.StatusInternalServerError)
		testkit.Pause(t, function.process())
		// A locking read that may not wait fails if anything holds the contest's row.
		var rows int
		require.NoError(t, s.SQL().QueryRow("SELECT COUNT(*) FROM contests WHERE contest_id = 'c' FOR UPDATE NOWAIT").Scan(&rows), call)
		began := time.Now()
		s.Score("B", 1)
		longest = max(longest, time.Since(began))
		testkit.Resume(t, function.process())
	}
	t.Log("the longest write beside the frozen function took", longest)
	require.Contains(t, api.Get("/metrics").Body, "leaderboard_cache_fills 0")
	require.Zero(t, s.Redis.Client.Exists(t.Context(), s.UsersKey()).Val(), "no deep cache is filled")
}

func TestAStartThatCannotWorkSaysWhy(t *testing.T) {
	for mentions, env := range map[string][]string{
		"LEADERBOARD_MYSQL is required": {"LEADERBOARD_API_KEY=k"},
		"LEADERBOARD_API_KEY or":        {"LEADERBOARD_MYSQL=" + site.NewDatabase(t)},
		"run leaderboard migrate":       {"LEADERBOARD_MYSQL=" + testkit.SharedMySQL(t).NewDatabase(t), "LEADERBOARD_API_KEY=k"},
	} {
		cmd := exec.CommandContext(t.Context(), os.Args[0])
		cmd.Env = append([]string{asMain + "=1"}, env...)
		output, err := cmd.CombinedOutput()
		require.Error(t, err)
		require.Contains(t, string(output), mentions)
	}
}
