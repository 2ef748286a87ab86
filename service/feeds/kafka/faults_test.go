package kafka_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/topic"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/feeds/ingest"
	"github.com/leaderboard-dev/leaderboard/service/feeds/kafka"
	"github.com/leaderboard-dev/leaderboard/service/write"
)

// A running consumer is one of the group "g".
type running struct {
	*kafka.Consumer
	t     testing.TB
	ended chan error
	stop  func()
}

func start(s *site.Site, broker *topic.Broker, config kafka.Config) *running {
	return startOn(s.Instance(0).Service.Records, s, broker, config)
}

func startOn(counter ingest.Counter, s *site.Site, broker *topic.Broker, config kafka.Config) *running {
	config.Brokers, config.Topic, config.Group = []string{broker.Addr}, topic.Scores, "g"
	consumer, err := kafka.Connect(s.T.Context(), config, counter, s.Log)
	require.NoError(s.T, err)
	ctx, cancel := context.WithCancel(s.T.Context())
	r := &running{Consumer: consumer, t: s.T, ended: make(chan error, 1)}
	var run sync.WaitGroup
	run.Go(func() { r.ended <- consumer.Run(ctx) })
	r.stop = sync.OnceFunc(func() {
		cancel()
		run.Wait()
		consumer.Close()
	})
	s.T.Cleanup(r.stop)
	return r
}

// await fails if the consumer ends first.
func (r *running) await(what string, holds func() bool) {
	r.t.Helper()
	site.Await(r.t, what, func() bool {
		if len(r.ended) > 0 {
			require.FailNow(r.t, "the consumer has ended", "%v", <-r.ended)
		}
		return holds()
	})
}

func (r *running) awaitBoard(s *site.Site, contestID, want string) {
	r.t.Helper()
	r.await(want, func() bool { return s.Get("/contests/"+contestID+"/leaderboard").Board().Entries.String() == want })
}

// metric adds up the series of a metric.
func (r *running) metric(name string) (sum float64) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(r.Collectors()...)
	families, err := registry.Gather()
	require.NoError(r.t, err)
	for _, family := range families {
		for _, m := range family.GetMetric() {
			if family.GetName() == "leaderboard_consumer_"+name {
				sum += m.GetGauge().GetValue() + m.GetCounter().GetValue()
			}
		}
	}
	return sum
}

func scoreIn(contestID, userID string, score int) string {
	return fmt.Sprintf(`{"contest_id":%q,"user_id":%q,"score":%d}`, contestID, userID, score)
}

// setOperator changes the stored settings of "c". With an unknown operator, as of a newer release, it cannot commit.
func setOperator(s *site.Site, from, to string) {
	const change = "UPDATE contests SET nonce = nonce - 1, settings = REPLACE(settings, '%q', '%q') WHERE contest_id = 'c'"
	s.Alter(fmt.Sprintf(change, from, to))
}

func TestARefusalWhereTasksDecayIsADeadLetter(t *testing.T) {
	site.Needs(t, site.TaskList)
	t.Parallel()
	s, broker := site.SQLite(t), topic.Start(t, 1)
	s.Create(`{"operator":"best","tasks":[{"id":"x","values":[9,5]}]}`)
	broker.Send(`{"user_id":"A","task":"x","score":1.5}`, `{"user_id":"B","task":"x","score":1}`)
	require.NoError(t, consume(s, broker, kafka.Config{Group: "g", ContestID: "c", DeadLetterTopic: topic.Refused}, 2))
	s.ExpectBoard("1 B 9")
	letters := broker.DeadLetters()
	require.Len(t, letters, 1)
	require.Contains(t, topic.Header(letters[0], "leaderboard-reason"), "decimal")
}

func TestAContestThatCannotCommitHoldsUpNoOtherAndLosesNothing(t *testing.T) {
	t.Parallel()
	s, broker := site.SQLite(t), topic.Start(t, 1)
	s.Create(`{}`)
	s.Put("/contests/d", `{}`).Expect(http.StatusCreated)
	setOperator(s, "add", "median")
	broker.Send(scoreIn("d", "B", 1), `{"contest_id":"c","user_id":"A","score":1,"event_id":"e"}`)
	consumer := start(s, broker, kafka.Config{DeadLetterTopic: topic.Refused})
	consumer.awaitBoard(s, "d", "1 B 1")

	broker.Send(`{"contest_id":"c","user_id":"A","score":5,"replaces":"e"}`, `nonsense`, scoreIn("d", "B", 2))
	broker.Send(scoreIn("c", "A", 2), scoreIn("d", "B", 4))
	consumer.awaitBoard(s, "d", "1 B 7")
	consumer.await("the offset before the first that waits", func() bool { return broker.Committed("g") == 1 })

	setOperator(s, "median", "add")
	consumer.await("all the offsets", func() bool { return broker.Committed("g") == 7 })
	s.ExpectBoard("1 A 7")
	consumer.awaitBoard(s, "d", "1 B 7")
	require.Len(t, broker.DeadLetters(), 1)
}

// poisoned returns the site's own counter, except that a request with the user "poison" fails as a whole.
func poisoned(s *site.Site, fail func() error) ingest.Counter {
	svc := s.Instance(0).Service
	counter := svc.Records
	counter.Submit = func(ctx context.Context, contestID string, r ranking.Request) (write.Receipt, error) {
		if slices.ContainsFunc(r.Drafts, func(d ranking.Draft) bool { return d.UserID == "poison" }) {
			return write.Receipt{}, fail()
		}
		return svc.Writer.Submit(ctx, contestID, r)
	}
	return counter
}

func TestARecordThatCausesAPanicStopsNoOtherContest(t *testing.T) {
	t.Parallel()
	s, broker := site.SQLite(t), topic.Start(t, 1)
	s.Create(`{}`)
	s.Put("/contests/d", `{}`).Expect(http.StatusCreated)
	broker.Send(scoreIn("c", "A", 1), scoreIn("c", "poison", 1), scoreIn("c", "A", 2), scoreIn("d", "B", 1))
	counter := poisoned(s, func() error { panic("on purpose") })

	consumer := startOn(counter, s, broker, kafka.Config{})
	consumer.awaitBoard(s, "d", "1 B 1")
	broker.Send(scoreIn("d", "B", 2))
	consumer.awaitBoard(s, "d", "1 B 3")
	consumer.stop()
	require.Equal(t, 1, broker.Committed("g"), "with no dead-letter topic, the record waits")

	consumer = startOn(counter, s, broker, kafka.Config{DeadLetterTopic: topic.Refused})
	consumer.await("the offsets", func() bool { return broker.Committed("g") == 5 })
	s.ExpectBoard("1 A 3")
	letters := broker.DeadLetters()
	require.Len(t, letters, 1)
	require.Equal(t, scoreIn("c", "poison", 1), string(letters[0].Value))
	require.Equal(t, "internal", topic.Header(letters[0], "leaderboard-code"))
}

// Were its contest taken to be well again, the partition would be read from there over and over.
func TestARecordThatAlwaysFailsBehindAGoodOneKeepsItsContestWaiting(t *testing.T) {
	t.Parallel()
	s, broker := site.SQLite(t), topic.Start(t, 1)
	s.Create(`{}`)
	s.Put("/contests/d", `{}`).Expect(http.StatusCreated)
	broker.Send(scoreIn("c", "A", 1), scoreIn("c", "poison", 1), scoreIn("d", "B", 1))
	fail := func() error { return ranking.Unavailable.Errorf("database_unavailable", "its shard is away") }
	consumer := startOn(poisoned(s, fail), s, broker, kafka.Config{DeadLetterTopic: topic.Refused})
	consumer.await("some retries", func() bool { return consumer.metric("retries_total") >= 3 })
	broker.Send(scoreIn("d", "B", 2))
	consumer.await("both scores", func() bool { return consumer.metric("records_total") >= 2 })
	consumer.awaitBoard(s, "d", "1 B 3")
	require.EqualValues(t, 2, consumer.metric("records_total"))
	require.Zero(t, broker.Committed("g"))
}

func TestRetentionThatOvertakesARunningConsumerStopsIt(t *testing.T) {
	t.Parallel()
	s, broker := site.SQLite(t), topic.Start(t, 1)
	s.Create(`{}`)
	setOperator(s, "add", "median")
	broker.Send(scoreIn("c", "A", 1))
	consumer := start(s, broker, kafka.Config{ContestID: "c"})
	consumer.await("a retry", func() bool { return consumer.metric("retries_total") > 0 })
	broker.Send(scoreIn("c", "A", 1), scoreIn("c", "A", 1))
	require.NoError(t, broker.Cluster.DeleteRecords(topic.Scores, 0, 2))
	setOperator(s, "median", "add")
	site.Await(t, "the consumer to stop", func() bool { return len(consumer.ended) > 0 })
	require.ErrorContains(t, <-consumer.ended, "offsets 0 to 1 of partition 0")
}

func TestAnOffsetOfAnEarlierTopicIsNotTrusted(t *testing.T) {
	t.Parallel()
	s, broker := site.SQLite(t), topic.Start(t, 1)
	s.Create(`{}`)
	broker.Send(scoreIn("c", "A", 1))
	require.NoError(t, consume(s, broker, kafka.Config{Group: "g"}, 1))
	old, err := kadm.NewClient(broker.NewClient()).FetchOffsets(t.Context(), "g")
	require.NoError(t, err)
	broker.Recreate(1)
	late, _ := old.Lookup(topic.Scores, 0) // This commit arrives after the topic was made again.
	var offsets kadm.Offsets
	offsets.Add(kadm.Offset{Topic: topic.Scores, At: late.At, LeaderEpoch: -1, Metadata: late.Metadata})
	require.NoError(t, kadm.NewClient(broker.NewClient()).CommitAllOffsets(t.Context(), "g", offsets))
	broker.Send(scoreIn("c", "B", 2), scoreIn("c", "B", 4))
	require.NoError(t, consume(s, broker, kafka.Config{Group: "g"}, 2))
	s.ExpectBoard("1 B 6, 2 A 1")
}

func TestRecordsThatRetentionHasDeletedStopTheConsumer(t *testing.T) {
	t.Parallel()
	for name, read := range map[string]int{"after some were read": 2, "before any was read": 0} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, broker := site.SQLite(t), topic.Start(t, 1)
			s.Create(`{}`)
			for range read {
				broker.Send(scoreIn("c", "A", 1))
			}
			first := start(s, broker, kafka.Config{})
			first.await("an offset", func() bool {
				group := broker.Cluster.GroupInfo("g")
				return group != nil && len(group.Commits) > 0 && broker.Committed("g") == read
			})
			first.stop()
			broker.Send(scoreIn("c", "lost", 1), scoreIn("c", "lost", 1), scoreIn("c", "lost", 1), scoreIn("c", "B", 9))
			require.NoError(t, broker.Cluster.DeleteRecords(topic.Scores, 0, int64(read+3)))

			config := kafka.Config{Group: "g"}
			for range 2 {
				err := consume(s, broker, config, read+4)
				require.ErrorContains(t, err, "3 records of scores were deleted before the group g had read them")
				require.ErrorContains(t, err, fmt.Sprintf("offsets %d to %d of partition 0", read, read+2))
				require.ErrorContains(t, err, "--skip-lost")
				require.Equal(t, read, broker.Committed("g"))
			}
			config.SkipLost = true
			require.NoError(t, consume(s, broker, config, read+4))
			s.ExpectBoard(map[int]string{0: "1 B 9", 2: "1 B 9, 2 A 2"}[read])
		})
	}
}

func TestATopicThatIsMadeAgainIsReadFromItsStart(t *testing.T) {
	t.Parallel()
	s, broker := site.SQLite(t), topic.Start(t, 1)
	s.Create(`{}`)
	broker.Send(scoreIn("c", "A", 1), scoreIn("c", "A", 1))
	consumer := start(s, broker, kafka.Config{})
	consumer.await("the offsets", func() bool { return broker.Committed("g") == 2 })
	broker.Recreate(2)
	broker.Send(scoreIn("c", "B", 1), scoreIn("c", "B", 2), scoreIn("c", "B", 4))
	consumer.awaitBoard(s, "c", "1 B 7, 2 A 2")
	consumer.await("the new offsets", func() bool { return broker.Committed("g") == 3 })
}

func TestATombstoneIsPassedOver(t *testing.T) {
	t.Parallel()
	s, broker := site.SQLite(t), topic.Start(t, 1)
	s.Create(`{}`)
	broker.Produce(&kgo.Record{Key: []byte("A")})
	broker.Send(scoreIn("c", "A", 1))
	require.NoError(t, consume(s, broker, kafka.Config{Group: "g"}, 2))
	s.ExpectBoard("1 A 1")
}

func TestJSONInTheFrameOfSchemaRegistryIsRead(t *testing.T) {
	t.Parallel()
	s, broker := site.SQLite(t), topic.Start(t, 1)
	s.Create(`{}`)
	broker.Send("\x00\x00\x00\x00{" + scoreIn("c", "A", 1)) // The schema's id is 123, which looks like a brace.
	require.NoError(t, consume(s, broker, kafka.Config{Group: "g"}, 1))
	s.ExpectBoard("1 A 1")
}

func TestARecordFromAFastClockIsDatedNow(t *testing.T) {
	t.Parallel()
	s, broker := site.SQLite(t), topic.Start(t, 1)
	s.Create(`{}`)
	now := time.Now()
	for _, lead := range []time.Duration{4 * time.Minute, 10 * time.Minute} {
		broker.Produce(&kgo.Record{Value: []byte(scoreIn("c", "A", 1)), Timestamp: now.Add(lead)})
	}
	for _, group := range []string{"first", "second"} {
		require.NoError(t, consume(s, broker, kafka.Config{Group: group}, 2))
		s.ExpectBoard("1 A 2")
	}
	at, err := time.Parse(time.RFC3339Nano, s.Read(site.Board).Entries[0].AchievedAt)
	require.NoError(t, err)
	require.WithinRange(t, at, now.Truncate(time.Second), time.Now())
}

func TestTheLagBehindATransactionalProducerReachesZero(t *testing.T) {
	t.Parallel()
	s, broker := site.SQLite(t), topic.Start(t, 1)
	s.Create(`{}`)
	consumer := start(s, broker, kafka.Config{})
	producer := broker.NewClient(kgo.TransactionalID("game"))
	for i, end := range []kgo.TransactionEndTry{kgo.TryCommit, kgo.TryAbort} {
		require.NoError(t, producer.BeginTransaction())
		require.NoError(t, producer.ProduceSync(t.Context(), kgo.StringRecord(scoreIn("c", "A", 1))).FirstErr())
		require.NoError(t, producer.EndTransaction(t.Context(), end))
		consumer.await("the offset behind the marker", func() bool { return broker.Committed("g") == 2*(i+1) })
		require.Zero(t, consumer.metric("lag_records"))
	}
	s.ExpectBoard("1 A 1")
	require.EqualValues(t, 1, consumer.metric("records_total"))
}
