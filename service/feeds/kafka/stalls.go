package kafka

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/leaderboard-dev/leaderboard/internal/panics"
	"github.com/leaderboard-dev/leaderboard/service/feeds/ingest"
)

const (
	// If maxStalled contests are stalled, or maxKept of their records are kept, the database itself is
	// most likely down. Nothing more is read then.
	maxStalled, maxKept = 100, 10_000
	// The pause before each retry doubles from the first to the last.
	firstPause = 100 * time.Millisecond
	lastPause  = 5 * time.Second
)

// stalls has the contests that cannot commit now, each with its records of the batch that failed. Those are
// tried again in the background, and the contest's later ones are passed over until all of them are settled.
// To try only the first would not do, since the cause may lie in any of them.
type stalls map[string][]*delivery

func (s stalls) has(contestID string) bool { return len(s[contestID]) > 0 }

// keep stores a record's score and offset. It drops the value, which would keep a whole fetch in memory.
func (s stalls) keep(d *delivery) {
	kept := &delivery{Record: &kgo.Record{Partition: d.Partition, Offset: d.Offset}, score: d.score}
	s[d.score.ContestID] = append(s[d.score.ContestID], kept)
}

func (s stalls) areFull() bool {
	kept := 0
	for _, deliveries := range s {
		kept += len(deliveries)
	}
	return len(s) >= maxStalled || kept >= maxKept
}

// A retry is one try of the records that are kept for the stalled contests.
type retry struct {
	deliveries []*delivery
	outcomes   []ingest.Outcome // set before ended is closed, unless the consumer stops first
	ended      chan struct{}
}

// mustWait reports whether a failed record is to be tried again. A panic is not the sender's fault. So
// without a dead-letter topic it stalls only the record's contest, and does not stop the consumer.
func (c *Consumer) mustWait(err error) bool {
	return ingest.IsTransient(err) || c.DeadLetterTopic == "" && errors.Is(err, panics.ErrPanicked)
}

// stall keeps a record that has failed, and reports the first of each contest.
func (c *Consumer) stall(d *delivery, cause error) {
	isFirst := !c.stalled.has(d.score.ContestID)
	c.stalled.keep(d)
	if !isFirst {
		return
	}
	c.metrics.retries.Inc()
	c.warn("a score cannot be committed now; its contest waits until it can",
		"contest_id", d.score.ContestID, "partition", d.Partition, "offset", d.Offset, "error", cause)
}

// tendStalls takes the outcome of a retry that has ended, and starts the next. It never waits for one.
func (c *Consumer) tendStalls(ctx context.Context, m *member) {
	if c.retry != nil {
		select {
		case <-c.retry.ended:
			c.applyRetry(m, c.retry)
			c.retry = nil
		default:
		}
	}
	if len(c.stalled) == 0 {
		c.retryPause = 0
	} else if c.retry == nil {
		c.retryPause = min(max(2*c.retryPause, firstPause), lastPause)
		c.retry = c.startRetry(ctx, c.retryPause)
	}
	if c.stalled.areFull() || c.stalled.has(c.ContestID) {
		m.client.PauseFetchTopics(c.Topic)
	} else {
		m.client.ResumeFetchTopics(c.Topic)
	}
}

func (c *Consumer) startRetry(ctx context.Context, wait time.Duration) *retry {
	r := &retry{ended: make(chan struct{})}
	for _, deliveries := range c.stalled {
		r.deliveries = append(r.deliveries, deliveries...)
	}
	go func() {
		defer close(r.ended)
		if pause(ctx, wait) {
			r.outcomes = c.counter.Count(ctx, scoresOf(r.deliveries))
		}
	}()
	return r
}

// applyRetry takes the outcome of a retry. For each contest that can commit again, it rewinds the
// partitions to the first record that was passed over.
func (c *Consumer) applyRetry(m *member, r *retry) {
	tried := map[string]bool{}
	for i, outcome := range r.outcomes {
		d := r.deliveries[i]
		if !tried[d.score.ContestID] {
			tried[d.score.ContestID] = true
			delete(c.stalled, d.score.ContestID)
		}
		if c.mustWait(outcome.Err) {
			c.stall(d, outcome.Err)
		} else if outcome.Err == nil && !outcome.Duplicate {
			c.metrics.counted.Inc()
		}
	}
	offsets := map[int32]kgo.EpochOffset{}
	for partition, p := range m.owned() {
		for contestID := range p.behind {
			if tried[contestID] && !c.stalled.has(contestID) {
				offsets[partition] = p.firstDue(c.stalled)
				break
			}
		}
	}
	m.client.SetOffsets(map[string]map[int32]kgo.EpochOffset{c.Topic: offsets})
}

// awaitRetry drops the outcome of the retry under way, whose records are read again in any case.
func (c *Consumer) awaitRetry() {
	if c.retry != nil {
		<-c.retry.ended
	}
	c.retry = nil
}
