package kafka_test

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/topic"
	"github.com/leaderboard-dev/leaderboard/service/feeds/kafka"
)

// consume runs a consumer until its group has committed so many offsets, or it ends by itself.
func consume(s *site.Site, broker *topic.Broker, config kafka.Config, offsets int) error {
	config.Brokers, config.Topic = []string{broker.Addr}, cmp.Or(config.Topic, topic.Scores)
	consumer, err := kafka.Connect(s.T.Context(), config, s.Instance(0).Service.Records, s.Log)
	require.NoError(s.T, err)
	defer consumer.Close()
	ctx, stop := context.WithCancel(s.T.Context())
	defer stop()
	ended := make(chan error, 1)
	go func() { ended <- consumer.Run(ctx) }()
	site.Await(s.T, "the offsets", func() bool { return len(ended) > 0 || broker.Committed(config.Group) >= offsets })
	stop()
	return <-ended
}

func TestARecordIsAScoreWithTheDefaultsOfItsDelivery(t *testing.T) {
	t.Parallel()
	s, broker := site.SQLite(t), topic.Start(t, 1)
	s.Create(`{"partitions":3}`)
	sent := time.Date(2025, 9, 1, 12, 0, 0, 0, time.UTC)
	for i, value := range []string{
		`{"contest_id":"c","user_id":"A","score":1,"weapon":{"kind":"bow"}}`,
		`{"contest_id":"c","user_id":7,"points":"5","event_id":"e"}`,
		`{"contest_id":"c","user_id":7,"points":"5","event_id":"e"}`, // Its producer has sent it again, later.
		`{"contest_id":"c","user_id":7,"score":4.0,"points":4,"replaces":"e"}`,
		`{"contest_id":"c","user_id":"B","score":2,"at":"2025-01-01T00:00:00Z"}`,
		`{"contest_id":"default","user_id":"A","points":9}`,
	} {
		broker.Produce(&kgo.Record{Value: []byte(value), Timestamp: sent.Add(time.Duration(i) * time.Second)})
	}
	for _, group := range []string{"first", "second"} { // A new group reads it all again.
		require.NoError(t, consume(s, broker, kafka.Config{Group: group}, 6))
		var got []string
		for _, e := range s.Read(site.Board).Entries {
			got = append(got, fmt.Sprint(e.UserID, " ", e.Score, " ", e.AchievedAt))
		}
		require.Equal(t, []string{"7 4 2025-09-01T12:00:01Z", "B 2 2025-01-01T00:00:00Z", "A 1 2025-09-01T12:00:00Z"}, got)
		require.Equal(t, "1 A 9", s.Get("/v1/scores?period=2025-09").Board().Entries.String())
	}
	require.True(t, s.Post(site.Scores, `{"user_id":7,"score":5,"event_id":"e"}`).Result().Duplicate)
	require.Contains(t, s.Get(site.Contest+"/events?user_id=A").Body, fmt.Sprintf(`"event_id":"kafka:scores:0:0:%d"`, sent.UnixMilli()))
}

func TestABadRecordStopsTheConsumerUntilItCanBeSetAside(t *testing.T) {
	t.Parallel()
	s, broker := site.SQLite(t), topic.Start(t, 1)
	s.Create(`{}`)
	bad := map[string]string{
		``:                                          "JSON object",
		`{"user_id":"A","score":1`:                  "not valid JSON",
		`{"user_id":"A","score":1.5}`:               "decimal",
		`{"user_id":"A","points":"many"}`:           "points",
		`{"user_id":"A","score":1,"points":2}`:      "differ",
		`{"user_id":"A","pending":"yes"}`:           "pending must be true or false",
		`{"user_id":"A","score":1,"contest_id":9}`:  "every record is for c",
		`{"user_id":"A","score":1,"replaces":"no"}`: "there is no event",
	}
	broker.Send(site.ScoreJSON("A", 1), `{"score":1}`)
	for value := range bad {
		broker.Send(value, site.ScoreJSON("B", 1))
	}
	broker.Send(`{"padding":"` + strings.Repeat("x", 950_000) + `"}`)
	all := 3 + 2*len(bad)

	config := kafka.Config{Group: "g", ContestID: "c"}
	for range 2 {
		require.ErrorContains(t, consume(s, broker, config, all), "stopped at offset 1 of partition 0 of scores, which cannot count: user_id is required")
		require.Equal(t, 1, broker.Committed("g"))
		s.ExpectBoard("1 A 1")
	}
	config.DeadLetterTopic = topic.Refused
	require.NoError(t, consume(s, broker, config, all))
	s.ExpectBoard(fmt.Sprintf("1 B %d, 2 A 1", len(bad)))
	letters := broker.DeadLetters()
	require.Len(t, letters, len(bad)+2)
	require.Equal(t, "scores:0:1 invalid_field", topic.Header(letters[0], "leaderboard-source")+" "+topic.Header(letters[0], "leaderboard-code"))
	for _, letter := range letters[1 : 1+len(bad)] {
		require.Contains(t, bad, string(letter.Value))
		require.Contains(t, topic.Header(letter, "leaderboard-reason"), bad[string(letter.Value)])
	}
	require.Contains(t, topic.Header(letters[len(letters)-1], "leaderboard-reason"), "too large to copy")
}

func TestTheScoresOfAnAbortedTransactionDoNotCount(t *testing.T) {
	t.Parallel()
	s, broker := site.SQLite(t), topic.Start(t, 1)
	s.Put(site.Contest, `{}`).Expect(http.StatusCreated)
	producer := broker.NewClient(kgo.TransactionalID("game"))
	for user, end := range map[string]kgo.TransactionEndTry{"aborted": kgo.TryAbort, "committed": kgo.TryCommit} {
		require.NoError(t, producer.BeginTransaction())
		require.NoError(t, producer.ProduceSync(t.Context(), kgo.StringRecord(site.ScoreJSON(user, 2))).FirstErr())
		require.NoError(t, producer.EndTransaction(t.Context(), end))
	}
	broker.Send(site.ScoreJSON("last", 1))
	require.NoError(t, consume(s, broker, kafka.Config{Group: "g", ContestID: "c"}, 5)) // Each transaction ends with a marker.
	s.ExpectBoard("1 committed 2, 2 last 1")
}

func TestADeadLetterCountsLaterAsItsOriginalWouldHave(t *testing.T) {
	t.Parallel()
	s, broker := site.SQLite(t), topic.Start(t, 1)
	broker.Produce(&kgo.Record{Value: []byte(site.ScoreJSON("A", 1)), Timestamp: time.Date(2025, 9, 1, 12, 0, 0, 0, time.UTC)})
	for _, group := range []string{"first", "second"} { // The contest is missing, so there are two letters.
		require.NoError(t, consume(s, broker, kafka.Config{Group: group, ContestID: "c", DeadLetterTopic: topic.Refused}, 1))
	}
	s.Create(`{}`)
	require.NoError(t, consume(s, broker, kafka.Config{Topic: topic.Refused, Group: "again", ContestID: "c"}, 2))
	s.ExpectBoard("1 A 1")
	require.Equal(t, "2025-09-01T12:00:00Z", s.Get(site.Board).Board().Entries[0].AchievedAt)
}
