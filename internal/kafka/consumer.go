// Package kafka counts the scores on a Kafka topic.
//
// It takes a batch of records, commits them to the database, and only then commits their
// offsets. After a crash or a rebalance some are delivered again, and their event ids keep
// them from counting twice.
package kafka

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/leaderboard-dev/leaderboard/internal/ingest"
	"github.com/leaderboard-dev/leaderboard/service"
)

const (
	// batchRecords is how many records are counted together.
	batchRecords = 1000
	// The pause after a try that the database has failed doubles from the first to the last.
	firstPause, lastPause = 100 * time.Millisecond, 5 * time.Second
	// warnEvery keeps a long outage from flooding the log.
	warnEvery = time.Minute
)

// A Consumer is one member of a consumer group.
type Consumer struct {
	Config
	client  *kgo.Client
	service *service.Service
	log     *slog.Logger
	metrics *metrics

	warnedAt time.Time
}

// Run consumes until ctx ends, or until it meets a record that it can neither count nor set aside.
func (c *Consumer) Run(ctx context.Context) error {
	for ctx.Err() == nil {
		fetches := c.client.PollRecords(ctx, batchRecords)
		err := c.consume(ctx, fetches.Records())
		c.client.AllowRebalance()
		if err = errors.Join(err, c.checkFetches(ctx, fetches)); err != nil {
			return err
		}
	}
	return nil
}

// checkFetches returns the errors that the client cannot get past by itself.
func (c *Consumer) checkFetches(ctx context.Context, fetches kgo.Fetches) error {
	for _, failed := range fetches.Errors() {
		_, isTooLarge := errors.AsType[*kgo.ErrDecompressTooLarge](failed.Err)
		switch {
		case ctx.Err() != nil:
		case isTooLarge, errors.Is(failed.Err, kerr.TopicAuthorizationFailed), errors.Is(failed.Err, kerr.GroupAuthorizationFailed):
			return fmt.Errorf("read the topic %s: %w", c.Topic, failed.Err)
		default:
			c.log.Warn("Kafka reports a fault; going on", "partition", failed.Partition, "error", failed.Err)
			pause(ctx, firstPause)
		}
	}
	return nil
}

// A delivery is a record, and what has become of it so far.
type delivery struct {
	*kgo.Record
	score   ingest.Score
	counted bool
	refusal error
}

func (d *delivery) isSettled() bool { return d.counted || d.refusal != nil }

// consume commits the offsets of the records up to the first that is neither counted nor set aside.
func (c *Consumer) consume(ctx context.Context, records []*kgo.Record) error {
	batch := make([]*delivery, 0, len(records))
	for _, r := range records {
		d := &delivery{Record: r}
		d.score, d.refusal = ingest.Parse(recordOf(r), c.ContestID)
		if batch = append(batch, d); d.refusal != nil && c.DeadLetterTopic == "" {
			break
		}
	}
	c.count(ctx, batch)
	if i := slices.IndexFunc(batch, func(d *delivery) bool { return !d.isSettled() }); i >= 0 {
		batch = batch[:i] // ctx has ended.
	}

	// What has been counted is worth a moment more, even after a signal.
	finishing, cancel := afterGrace(ctx)
	defer cancel()
	done, err := c.setAside(finishing, batch)
	if done > 0 {
		if commitErr := c.client.CommitRecords(finishing, records[:done]...); commitErr != nil {
			c.log.Warn("the offsets were not committed, so those records may come again; they will not count twice", "error", commitErr)
		}
	}
	return err
}

// count tries until every record is settled, or ctx ends.
func (c *Consumer) count(ctx context.Context, batch []*delivery) {
	for wait := firstPause; ; wait = min(2*wait, lastPause) {
		open := slices.DeleteFunc(slices.Clone(batch), (*delivery).isSettled)
		scores := make([]ingest.Score, len(open))
		for i, d := range open {
			scores[i] = d.score
		}
		var waiting *delivery // the first that must be tried again
		var cause error
		for i, outcome := range ingest.Count(ctx, c.service, scores) {
			switch d := open[i]; {
			case outcome.Err == nil:
				d.counted, wait = true, firstPause
				c.metrics.count(outcome.Duplicate)
			case !ingest.IsPassing(outcome.Err):
				d.refusal = outcome.Err
			case waiting == nil:
				waiting, cause = d, outcome.Err
			}
		}
		if waiting == nil {
			return
		}
		if c.metrics.retries.Inc(); time.Since(c.warnedAt) >= warnEvery {
			c.warnedAt = time.Now()
			c.log.Warn("a score cannot be committed now; trying again until it can",
				"contest_id", waiting.score.ContestID, "partition", waiting.Partition, "offset", waiting.Offset, "error", cause)
		}
		if !pause(ctx, wait) {
			return
		}
	}
}

// pause reports false if ctx ends first.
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
	return later, func() { stop(); cancel() }
}
