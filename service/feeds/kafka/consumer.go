// Package kafka counts the scores on a Kafka topic.
//
// It takes a batch of records, commits them to the database, and only then commits their
// offsets. After a crash or a rebalance some are delivered again, and their event ids keep
// them from counting twice.
//
// consumer.go is the main loop. member.go has the offsets, and stalls.go and progress.go let
// the other contests go on while one cannot commit.
//
// In this package a partition is one of Kafka's, and not one of a contest.
package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/service/feeds/ingest"
)

const (
	// batchRecords is how many records are counted together.
	batchRecords = 1000
	// pollWait is how often an idle consumer looks after its stalled contests and its offsets.
	pollWait = 250 * time.Millisecond
	// rejoinPause is the wait between two checks for a topic that is gone.
	rejoinPause = time.Second
)

// errLogChanged means that the topic no longer has the place where the consumer was reading.
var errLogChanged = errors.New("the topic was deleted, or lacks the next record")

// A Consumer counts the records of its share of a topic's partitions.
type Consumer struct {
	Config
	counter ingest.Counter
	log     *slog.Logger
	metrics *metrics
	member  atomic.Pointer[member]

	// The rest belongs to the goroutine of Run.
	stalled    stalls
	retry      *retry // nil if none is under way
	retryPause time.Duration
	warnings   limit.LogThrottle
}

// Run consumes until ctx ends, until it meets a record that it can neither count nor set aside,
// or until it finds that records were deleted unread.
func (c *Consumer) Run(ctx context.Context) error {
	for ctx.Err() == nil {
		err := c.runAs(ctx, c.member.Load())
		if !errors.Is(err, errLogChanged) {
			return err
		}
		c.log.Warn("joining the group again, to find where to go on", "error", err)
		c.rejoin(ctx)
	}
	return nil
}

func (c *Consumer) runAs(ctx context.Context, m *member) (err error) {
	c.stalled = stalls{}
	retrying, stopRetrying := context.WithCancel(ctx)
	defer c.awaitRetry()
	defer stopRetrying()
	for err == nil && ctx.Err() == nil {
		polling, cancel := context.WithTimeout(ctx, pollWait)
		fetches := m.client.PollRecords(polling, batchRecords)
		cancel()
		fetchErr := c.checkFetches(ctx, m, fetches)
		err = cmp.Or(c.consume(ctx, m, fetches.Records()), fetchErr)
		c.tendStalls(retrying, m)
		m.client.AllowRebalance()
	}
	return err
}

// rejoin waits for as long as the topic is missing. It takes a new client, since
// franz-go refuses a topic that was made again.
func (c *Consumer) rejoin(ctx context.Context) {
	c.member.Load().leave()
	for pause(ctx, rejoinPause) {
		m, err := join(ctx, c.Config, c.log)
		if err == nil {
			c.member.Store(m)
			return
		}
		c.warn("the topic cannot be read; trying again until it can", "error", err)
	}
}

// checkFetches returns the errors that the client cannot get past by itself.
func (c *Consumer) checkFetches(ctx context.Context, m *member, fetches kgo.Fetches) error {
	for _, failed := range fetches.Errors() {
		lost, isLost := errors.AsType[*lostError](failed.Err)
		truncated, isTruncated := errors.AsType[*kgo.ErrDataLoss](failed.Err)
		_, isTooLarge := errors.AsType[*kgo.ErrDecompressTooLarge](failed.Err)
		isDenied := errors.Is(failed.Err, kerr.TopicAuthorizationFailed) ||
			errors.Is(failed.Err, kerr.GroupAuthorizationFailed)
		switch {
		case ctx.Err() != nil, errors.Is(failed.Err, context.DeadlineExceeded):
		case isLost:
			return lost
		case isTooLarge, isDenied:
			return fmt.Errorf("read the topic %s: %w", c.Topic, failed.Err)
		case errors.Is(failed.Err, kerr.OffsetOutOfRange), errors.Is(failed.Err, kerr.UnknownTopicID):
			return fmt.Errorf("%w: %w", errLogChanged, failed.Err)
		case isTruncated:
			c.log.Warn("the brokers have lost the end of a partition; going on from there", "error", truncated)
			if p := m.owned()[truncated.Partition]; p != nil {
				p.truncate(kgo.EpochOffset{Epoch: -1, Offset: truncated.ResetTo})
			}
		default:
			c.warn("Kafka reports a fault; going on", "partition", failed.Partition, "error", failed.Err)
			pause(ctx, firstPause)
		}
	}
	return nil
}

// A delivery is a record, and what has become of it so far.
type delivery struct {
	*kgo.Record
	score       ingest.Score
	isUnsettled bool // it has a score that has yet to count
	refusal     error
}

func scoresOf(deliveries []*delivery) []ingest.Score {
	scores := make([]ingest.Score, len(deliveries))
	for i, d := range deliveries {
		scores[i] = d.score
	}
	return scores
}

// consume commits the offsets of the records up to the first that is neither counted nor set aside.
func (c *Consumer) consume(ctx context.Context, m *member, records []*kgo.Record) error {
	partitions := m.owned()
	batch := make([]*delivery, 0, len(records))
	for _, r := range records {
		d := c.read(r, partitions[r.Partition])
		batch = append(batch, d)
		if d.refusal != nil && c.DeadLetterTopic == "" {
			break
		}
	}
	c.count(ctx, batch)

	// Even after a signal, allow a few seconds to commit the offsets of what has been counted.
	finishing, cancel := afterGrace(ctx)
	defer cancel()
	done, err := c.setAside(finishing, batch)
	last := map[int32]*kgo.Record{}
	for _, d := range batch[:done] {
		if d.isUnsettled {
			partitions[d.Partition].leaveBehind(d.score.ContestID, d.Record)
		}
		last[d.Partition] = d.Record
	}
	for partition, r := range last {
		partitions[partition].advance(r, c.stalled)
	}
	if commitErr := m.commit(finishing); commitErr != nil {
		c.warn("the offsets were not committed, so those records may come again; they will not count twice",
			"error", commitErr)
	}
	return err
}

// read parses a record. Nothing is left to do for a control record, a tombstone, or a record that was
// settled before its partition was rewound.
func (c *Consumer) read(r *kgo.Record, p *progress) *delivery {
	d := &delivery{Record: r}
	if r.Attrs.IsControl() {
		return d
	}
	if r.Value == nil {
		if p.isDue("", r) {
			c.metrics.tombstones.Inc()
		}
		return d
	}
	score, err := ingest.Parse(recordOf(r), c.ContestID)
	if err == nil {
		d.score = score
		d.isUnsettled = p.isDue(score.ContestID, r)
	} else if p.isDue("", r) {
		d.refusal = err
	}
	return d
}

// count tries until every record is settled, or its contest has stalled. A contest
// stalls at the first try that settles none of its records.
func (c *Consumer) count(ctx context.Context, batch []*delivery) {
	for {
		open := slices.DeleteFunc(slices.Clone(batch), func(d *delivery) bool {
			return !d.isUnsettled || c.stalled.has(d.score.ContestID)
		})
		if len(open) == 0 {
			return
		}
		outcomes := c.counter.Count(ctx, scoresOf(open))
		goesOn := map[string]bool{}
		for i, d := range open {
			if c.mustWait(outcomes[i].Err) {
				continue
			}
			d.isUnsettled = false
			d.refusal = outcomes[i].Err
			goesOn[d.score.ContestID] = ctx.Err() == nil
			if d.refusal == nil {
				c.metrics.count(outcomes[i].Duplicate)
			}
		}
		for i, d := range open {
			if d.isUnsettled && !goesOn[d.score.ContestID] {
				c.stall(d, outcomes[i].Err)
			}
		}
	}
}

// warn logs a message, unless it has done so lately.
func (c *Consumer) warn(message string, attributes ...any) {
	if c.warnings.Allow(message) {
		c.log.Warn(message, attributes...)
	}
}

// pause waits, and reports false if ctx ends first.
func pause(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(wait):
		return true
	}
}

// afterGrace returns a context that ends a few seconds after ctx does.
func afterGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	const grace = 5 * time.Second
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return later, func() {
		stop()
		cancel()
	}
}
