package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"

	"github.com/leaderboard-dev/leaderboard/service/feeds/ingest"
)

const (
	// The client buffers up to maxFetches fetches of maxFetchBytes each, whatever the backlog. A broker
	// sends a larger batch whole, and a compressed batch may expand to maxBatchBytes.
	maxFetches    = 4
	maxFetchBytes = 1 << 20
	maxBatchBytes = 64 << 20
	// fetchWait is short, so that an idle broker does not keep the next one waiting for its turn.
	fetchWait = 500 * time.Millisecond
	// sessionTimeout is how long the partitions of a consumer that was killed stay idle.
	sessionTimeout = 10 * time.Second
	// askTimeout bounds each question to the brokers.
	askTimeout = 10 * time.Second
)

// Config says what to consume.
type Config struct {
	Brokers      []string
	Topic, Group string
	// The rest is optional.
	ContestID, DeadLetterTopic string
	// SkipLost goes on past records that were deleted before the group had read them.
	SkipLost bool
	TLS      *tls.Config
	SASL     sasl.Mechanism
}

// Connect makes sure that the brokers answer and have the topics. The Consumer must be closed.
func Connect(ctx context.Context, config Config, counter ingest.Counter, log *slog.Logger) (*Consumer, error) {
	if config.Topic == "" || config.Group == "" {
		return nil, errors.New("--topic and --group must not be empty")
	}
	if config.DeadLetterTopic == config.Topic {
		return nil, errors.New("the dead-letter topic must not be the topic itself")
	}
	m, err := join(ctx, config, log)
	if err != nil {
		return nil, err
	}
	c := &Consumer{Config: config, counter: counter, log: log, metrics: newMetrics()}
	c.member.Store(m)
	return c, nil
}

// Close leaves the group, so that its other members take over at once.
func (c *Consumer) Close() { c.member.Load().leave() }

func (config Config) connection() []kgo.Opt {
	options := []kgo.Opt{kgo.SeedBrokers(config.Brokers...), kgo.ClientID("leaderboard")}
	if config.TLS != nil {
		options = append(options, kgo.DialTLSConfig(config.TLS))
	}
	if config.SASL != nil {
		options = append(options, kgo.SASL(config.SASL))
	}
	return options
}

// join looks for the topics before it joins the group, so that a start that fails does not disturb the others.
func join(ctx context.Context, config Config, log *slog.Logger) (*member, error) {
	admin, err := kadm.NewOptClient(config.connection()...)
	if err != nil {
		return nil, err
	}
	m := &member{Config: config, admin: admin, log: log, partitions: map[int32]*progress{}}
	if m.topicID, err = findTopics(ctx, admin, config); err != nil {
		admin.Close()
		return nil, err
	}
	m.client, err = kgo.NewClient(append(config.connection(),
		kgo.ConsumeTopics(config.Topic),
		kgo.ConsumerGroup(config.Group),
		kgo.SessionTimeout(sessionTimeout),
		kgo.DisableAutoCommit(),
		kgo.BlockRebalanceOnPoll(),
		kgo.AdjustFetchOffsetsFn(m.takeOver),
		kgo.OnPartitionsRevoked(m.giveUp),
		kgo.OnPartitionsLost(m.giveUp),
		// With a reset, the client would pass over deleted records in silence.
		kgo.ConsumeResetOffset(kgo.NoResetOffset().AtStart()),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), // The scores of an aborted transaction must not count.
		kgo.KeepControlRecords(),                     // The marker that ends a transaction has an offset to commit too.
		kgo.MaxConcurrentFetches(maxFetches),
		kgo.FetchMaxBytes(maxFetchBytes),
		kgo.MaxDecompressBatchBytes(maxBatchBytes),
		kgo.FetchMaxWait(fetchWait),
	)...)
	if err != nil {
		admin.Close()
		return nil, err
	}
	return m, nil
}

// findTopics returns the id of the topic of scores, which changes if the topic is made again.
func findTopics(ctx context.Context, admin *kadm.Client, config Config) (kadm.TopicID, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	names := []string{config.Topic}
	if config.DeadLetterTopic != "" {
		names = append(names, config.DeadLetterTopic)
	}
	topics, err := admin.ListTopics(ctx, names...)
	if err != nil {
		return kadm.TopicID{}, fmt.Errorf(
			"ask Kafka about its topics: %w; check --brokers, and the flags for TLS and SASL", err)
	}
	for _, topic := range topics.Sorted() {
		if topic.Err != nil {
			return kadm.TopicID{}, fmt.Errorf("the topic %s: %w; create it first", topic.Topic, topic.Err)
		}
	}
	return topics[config.Topic].ID, nil
}
