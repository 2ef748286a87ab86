package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

const (
	functionURLDomain = "abc.lambda-url.eu-west-1.on.aws"
	bearer            = `{"authorization":"Bearer ` + testkit.APIKey + `"}`
)

// inProcess is the function on a site's instance, with no emulator.
func inProcess(s *site.Site) *function {
	return &function{service: s.Instance(0).Service, routes: s.Router, log: s.Log, contestID: "c"}
}

func erasureInVersion2(domain, path string) []byte {
	const event = `{"version":"2.0","rawPath":%q,"rawQueryString":"erase=true","headers":%s,
		"requestContext":{"domainName":%q,"stage":"$default","http":{"method":"DELETE"}}}`
	return fmt.Appendf(nil, event, path, bearer, domain)
}

func TestAnIDReachesTheServiceAsItWasSent(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	s.Create(`{}`)
	s.Score("Ann", 1)
	erase := func(path string) int {
		text, err := inProcess(s).Invoke(t.Context(), erasureInVersion2(functionURLDomain, path))
		require.NoError(t, err)
		var reply gatewayReply
		require.NoError(t, json.Unmarshal(text, &reply))
		return reply.StatusCode
	}
	for user, path := range map[string]string{
		"%41nn": url.PathEscape("%41nn"),
		"Ann/x": url.PathEscape("Ann/x"),
		"Ann?x": url.PathEscape("Ann?x"),
		"Ann/ü": "Ann%2Fü", // A client may escape only what it must.
	} {
		s.Score(user, 2)
		require.Equal(t, http.StatusNoContent, erase("/users/"+path), user)
		s.ExpectBoard("1 Ann 1")
	}
	s.Score("50%", 2)
	require.Equal(t, http.StatusBadRequest, erase("/users/50%"), "as a server answers")
	s.ExpectBoard("1 50% 2, 2 Ann 1")
}

func TestAnEventThatMayHaveChangedAnIDIsRefused(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	s.Create(`{}`)
	s.Score("Ann", 1)
	const version1 = `"httpMethod":"DELETE","path":"/users/%41nn","queryStringParameters":{"erase":"true"},"headers":` + bearer
	for _, c := range []struct{ event, mentions string }{
		{string(erasureInVersion2("abc.execute-api.eu-west-1.amazonaws.com", "/users/%41nn")), "HTTP API"},
		{string(erasureInVersion2("scores.example.com", "/users/Ann")), "HTTP API"}, // It has cut Ann%3Fx short.
		{`{"version":"1.0",` + version1 + `}`, "HTTP API"},
		{`{"requestContext":{"elb":{"targetGroupArn":"arn"}},` + version1 + `}`, "load balancer"},
	} {
		_, err := inProcess(s).Invoke(t.Context(), []byte(c.event))
		require.ErrorContains(t, err, c.mentions)
		require.ErrorContains(t, err, "function URL")
		s.ExpectBoard("1 Ann 1")
	}
}

func TestARedrivenMessageCountsOnceAndInItsOwnWeek(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	s.Create(`{"periods":["weekly"]}`)
	sent := time.Now().AddDate(0, 0, -7).UTC().Truncate(time.Second)
	at := sent.Format(time.RFC3339)
	bodies := []string{
		`{"user_id":"A","score":1,"event_id":"first","at":"` + at + `"}`,
		`{"user_id":"A","score":2,"event_id":"second","replaces":"first"}`, // It inherits its time.
		`{"user_id":"B","score":1,"at":"` + at + `"}`,
		`{"user_id":"C","score":1,"event_id":"third"}`,
	}
	for round, now := range []time.Time{sent, time.Now()} { // A redrive gives each message a new id and time.
		var batch events.SQSEvent
		for i, body := range bodies {
			batch.Records = append(batch.Records, events.SQSMessage{
				MessageId:  fmt.Sprint(round, "-", i),
				Body:       body,
				Attributes: map[string]string{"SentTimestamp": strconv.FormatInt(now.UnixMilli(), 10)},
			})
		}
		reply, err := inProcess(s).countMessages(t.Context(), batch)
		require.NoError(t, err)
		require.Equal(t, []events.SQSBatchItemFailure{
			{ItemIdentifier: fmt.Sprint(round, "-2")}, {ItemIdentifier: fmt.Sprint(round, "-3")},
		}, reply.BatchItemFailures)
		s.ExpectBoard("1 A 2")
		year, week := sent.ISOWeek()
		s.ExpectPeriod(fmt.Sprintf("%d-W%02d", year, week), "1 A 2")
	}
}
