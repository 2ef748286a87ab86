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
	// With so many contests stalled or so many of their records held, it is most likely the
	// database that is away. Nothing more is read then.
	maxStalled, maxHeld = 100, 10_000
	// The pause before each retry doubles from the first to the last.
	firstPause, lastPause = 100 * time.Millisecond, 5 * time.Second
)

// stalls has the contests that cannot commit now, each with its records of the batch that failed. Those are
// tried again in the background, and the contest's later ones are passed over until all of them are settled.
// To try only the first would not do, since the cause may lie in any of them.
type stalls map[string][]*delivery

func (s stalls) has(contestID string) bool { return len(s[contestID]) > 0 }

// hold keeps only the place of the record, whose value would hold on to a whole fetch.
func (s stalls) hold(d *delivery) {
	held := &delivery{Record: &kgo.Record{Partition: d.Partition, Offset: d.Offset}, score: d.score}
	s[d.score.ContestID] = append(s[d.score.ContestID], held)
}

func (s stalls) areFull() bool {
	held := 0
	for _, deliveries := range s {
		held += len(deliveries)
	}
	return len(s) >= maxStalled || held >= maxHeld
}

// A retry is one try of the records that the stalled contests hold.
type retry struct {
	deliveries []*delivery
	outcomes   []ingest.Outcome // set before ended is closed, unless the consumer stops first
	ended      chan struct{}
}

// mustWait reports whether a failed record is to be tried again. One that causes a panic is no
// fault of its sender's, so with nowhere to set it aside it holds up only its own contest.
func (c *Consumer) mustWait(err error) bool {
	return ingest.IsPassing(err) || c.DeadLetterTopic == "" && errors.Is(err, panics.ErrPanicked)
}

// stall holds a record that has failed, and reports the first of each contest.
func (c *Consumer) stall(d *delivery, cause error) {
	isFirst := !c.stalled.has(d.score.ContestID)
	c.stalled.hold(d)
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
			c.resume(m, c.retry)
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

// resume goes back to the records of the contests that can commit again.
func (c *Consumer) resume(m *member, r *retry) {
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
