package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"

	"github.com/leaderboard-dev/leaderboard/service"
)

const (
	// The client holds up to so many fetches of so many bytes, whatever the backlog. A
	// broker sends a larger batch whole, and a compressed one grows up to the last limit.
	maxFetches, maxFetchBytes, maxBatchBytes = 4, 1 << 20, 64 << 20
	// fetchWait is short, so that an idle broker does not keep the next one waiting for its turn.
	fetchWait = 500 * time.Millisecond
	// sessionTimeout is how long the partitions of a consumer that was killed stay idle.
	sessionTimeout = 10 * time.Second
	// askTimeout bounds the first question to the brokers, and each about the lag.
	askTimeout = 10 * time.Second
)

// Config says what to consume.
type Config struct {
	Brokers      []string
	Topic, Group string
	// The rest is optional.
	ContestID, DeadLetterTopic string
	TLS                        *tls.Config
	SASL                       sasl.Mechanism
}

// Connect makes sure that the brokers answer and have the topics. The Consumer must be closed.
func Connect(ctx context.Context, config Config, svc *service.Service, log *slog.Logger) (*Consumer, error) {
	options := []kgo.Opt{kgo.SeedBrokers(config.Brokers...), kgo.ClientID("leaderboard")}
	if config.TLS != nil {
		options = append(options, kgo.DialTLSConfig(config.TLS))
	}
	if config.SASL != nil {
		options = append(options, kgo.SASL(config.SASL))
	}
	if err := checkTopics(ctx, config, options); err != nil {
		return nil, err
	}
	client, err := kgo.NewClient(append(options,
		kgo.ConsumeTopics(config.Topic), kgo.ConsumerGroup(config.Group), kgo.SessionTimeout(sessionTimeout),
		kgo.DisableAutoCommit(), kgo.BlockRebalanceOnPoll(),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), // The scores of an aborted transaction must not count.
		kgo.MaxConcurrentFetches(maxFetches), kgo.FetchMaxBytes(maxFetchBytes), kgo.MaxDecompressBatchBytes(maxBatchBytes), kgo.FetchMaxWait(fetchWait),
	)...)
	if err != nil {
		return nil, err
	}
	return &Consumer{Config: config, client: client, service: svc, log: log, metrics: newMetrics(kadm.NewClient(client), config, log)}, nil
}

// checkTopics has a client of its own, so that a start that fails does not disturb the group.
func checkTopics(ctx context.Context, config Config, options []kgo.Opt) error {
	if config.Topic == "" || config.Group == "" {
		return errors.New("--topic and --group must not be empty")
	}
	if config.DeadLetterTopic == config.Topic {
		return errors.New("the dead-letter topic must not be the topic itself")
	}
	admin, err := kadm.NewOptClient(options...)
	if err != nil {
		return err
	}
	defer admin.Close()
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	names := slices.DeleteFunc([]string{config.Topic, config.DeadLetterTopic}, func(name string) bool { return name == "" })
	topics, err := admin.ListTopics(ctx, names...)
	if err != nil {
		return fmt.Errorf("ask Kafka about its topics: %w; check --brokers, and the flags for TLS and SASL", err)
	}
	for _, topic := range topics.Sorted() {
		if topic.Err != nil {
			return fmt.Errorf("the topic %s: %w; create it first", topic.Topic, topic.Err)
		}
	}
	return nil
}

// Close leaves the group, so that its other members take over at once.
func (c *Consumer) Close() {
	c.client.AllowRebalance()
	leaving, cancel := context.WithTimeout(context.Background(), askTimeout)
	defer cancel()
	if c.client.LeaveGroupContext(leaving) == nil { // Otherwise Close would wait for the brokers again.
		c.client.Close()
	}
}
