// Package topic gives a test Kafka topics on kfake, a broker that speaks the wire protocol on loopback.
package topic

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// The topics that a Broker has.
const Scores, Refused = "scores", "refused"

// A Broker lasts until the test ends.
type Broker struct {
	Addr    string
	Cluster *kfake.Cluster
	t       *testing.T
	client  *kgo.Client
}

// Start gives each topic so many partitions.
func Start(t *testing.T, partitions int32, options ...kfake.Opt) *Broker {
	cluster, err := kfake.NewCluster(append(options, kfake.SeedTopics(partitions, Scores, Refused))...)
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	b := &Broker{Addr: cluster.ListenAddrs()[0], Cluster: cluster, t: t}
	b.client = b.NewClient()
	return b
}

// NewClient returns one whose records go to Scores.
func (b *Broker) NewClient(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(b.Addr), kgo.DefaultProduceTopic(Scores))...)
	require.NoError(b.t, err)
	b.t.Cleanup(client.Close)
	return client
}

// Produce returns once the broker has the records.
func (b *Broker) Produce(records ...*kgo.Record) {
	require.NoError(b.t, b.client.ProduceSync(b.t.Context(), records...).FirstErr())
}

// Send produces records that have only a value.
func (b *Broker) Send(values ...string) {
	for _, value := range values {
		b.Produce(&kgo.Record{Value: []byte(value)}) // Even an empty one is no tombstone.
	}
}

// Recreate deletes Scores and makes it again, empty.
func (b *Broker) Recreate(partitions int32) {
	require.NoError(b.t, b.Cluster.DeleteTopic(Scores))
	require.NoError(b.t, b.Cluster.CreateTopic(Scores, partitions, nil))
	b.client = b.NewClient() // The old one refuses the new topic.
}

// Committed returns the sum of a group's offsets.
func (b *Broker) Committed(group string) (sum int) {
	offsets, _ := kadm.NewClient(b.client).FetchOffsets(b.t.Context(), group) // A group that has yet to form has none.
	offsets.Each(func(o kadm.OffsetResponse) { sum += int(max(o.At, 0)) })
	return sum
}

// DeadLetters returns all the records of Refused.
func (b *Broker) DeadLetters() (letters []*kgo.Record) {
	ctx, cancel := context.WithTimeout(b.t.Context(), time.Minute)
	defer cancel()
	ends, err := kadm.NewClient(b.client).ListEndOffsets(ctx, Refused)
	require.NoError(b.t, err)
	count := 0
	ends.Each(func(o kadm.ListedOffset) { count += int(o.Offset) })
	for reader := b.NewClient(kgo.ConsumeTopics(Refused)); len(letters) < count; {
		fetches := reader.PollFetches(ctx)
		require.NoError(b.t, fetches.Err())
		letters = append(letters, fetches.Records()...)
	}
	return letters
}

// Header returns a record's last header of a name.
func Header(r *kgo.Record, name string) (value string) {
	for _, h := range r.Headers {
		if h.Key == name {
			value = string(h.Value)
		}
	}
	return value
}
