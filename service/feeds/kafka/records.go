package kafka

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/feeds/ingest"
)

const (
	// maxTopicInID leaves room for the three numbers in an event id.
	maxTopicInID = 64
	// maxDeadLetterBytes leaves room for the reason below a broker's usual limit of 1 MB.
	maxDeadLetterBytes = 900_000
	// maxReasonBytes bounds an error that quotes its record.
	maxReasonBytes = 1000
)

const eventIDHeader, timeHeader = "leaderboard-event-id", "leaderboard-time"

// recordOf derives a record's event id from its place in the topic. The id includes the timestamp, since a
// topic that is deleted and created again repeats its offsets.
func recordOf(r *kgo.Record) ingest.Record {
	topic := r.Topic
	if len(topic) > maxTopicInID {
		topic = fmt.Sprintf("%x", sha256.Sum256([]byte(topic)))
	}
	record := ingest.Record{Body: r.Value, ID: fmt.Sprintf("kafka:%s:%d:%d:%d",
		topic, r.Partition, r.Offset, r.Timestamp.UnixMilli())}
	if r.Timestamp.UnixMilli() > 0 {
		record.Time = r.Timestamp
	}
	for _, h := range r.Headers { // A dead letter that is read again counts as its original would have.
		switch h.Key {
		case eventIDHeader:
			record.ID = cmp.Or(string(h.Value), record.ID)
		case timeHeader:
			record.Time, _ = time.Parse(time.RFC3339Nano, string(h.Value)) // Zero stands for none.
		}
	}
	return record
}

// setAside sends the refused records to the dead-letter topic. It returns how many
// of the batch's first records are then done with, and an error if that is not all.
func (c *Consumer) setAside(ctx context.Context, batch []*delivery) (done int, err error) {
	first := slices.IndexFunc(batch, func(d *delivery) bool { return d.refusal != nil })
	if first < 0 {
		return len(batch), nil
	}
	if d := batch[first]; c.DeadLetterTopic == "" {
		return first, fmt.Errorf("stopped at offset %d of partition %d of %s, which cannot count: %w; "+
			"mend the cause, or pass --dead-letter-topic to set such records aside",
			d.Offset, d.Partition, d.Topic, d.refusal)
	}
	var letters []*kgo.Record
	for _, d := range batch[first:] {
		if d.refusal != nil {
			letters = append(letters, deadLetter(c.DeadLetterTopic, d))
		}
	}
	if err := c.member.Load().client.ProduceSync(ctx, letters...).FirstErr(); err != nil {
		return first, fmt.Errorf("write to the dead-letter topic %s: %w", c.DeadLetterTopic, err)
	}
	c.metrics.refused.Add(float64(len(letters)))
	return len(batch), nil
}

// deadLetter is the record as it came, with headers that say where it is from and why it was refused.
func deadLetter(topic string, d *delivery) *kgo.Record {
	letter := &kgo.Record{Topic: topic}
	size := len(d.Key) + len(d.Value)
	for _, h := range d.Headers {
		size += len(h.Key) + len(h.Value)
	}
	reason := fmt.Sprintf("%.*s", maxReasonBytes, d.refusal)
	if size <= maxDeadLetterBytes {
		letter.Key = d.Key
		letter.Value = d.Value
		letter.Headers = slices.Clone(d.Headers)
	} else {
		reason += "; the record is too large to copy, so read it at its source"
		letter.Value = []byte{} // With no value it would be a tombstone, and be passed over.
	}
	code := "internal"
	record := recordOf(d.Record)
	if known, ok := errors.AsType[*ranking.Error](d.refusal); ok {
		code = known.Code
	}
	// A time in the future comes from a fast clock. It is capped now, because it may look valid by the
	// time that the letter is read.
	if now := time.Now(); record.Time.After(now) {
		record.Time = now
	}
	source := fmt.Appendf(nil, "%s:%d:%d", d.Topic, d.Partition, d.Offset)
	letter.Headers = append(letter.Headers,
		kgo.RecordHeader{Key: "leaderboard-source", Value: source},
		kgo.RecordHeader{Key: "leaderboard-code", Value: []byte(code)},
		kgo.RecordHeader{Key: "leaderboard-reason", Value: []byte(reason)},
		kgo.RecordHeader{Key: eventIDHeader, Value: []byte(record.ID)},
		kgo.RecordHeader{Key: timeHeader, Value: record.Time.UTC().AppendFormat(nil, time.RFC3339Nano)},
	)
	return letter
}
