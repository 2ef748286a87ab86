// Package ingest counts the scores that a queue delivers, such as Kafka or SQS.
//
// A queue delivers a record at least once, and every score has an event id, so it counts
// once. A record that is refused keeps no other from counting.
package ingest

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/leaderboard-dev/leaderboard/internal/panics"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/contests"
	"github.com/leaderboard-dev/leaderboard/service/write"
)

const (
	// maxRequestScores is the size of a batch of the API.
	maxRequestScores = 1000
	// contestsAtOnce is how many contests an instance commits to side by side.
	contestsAtOnce = 8
)

// A Counter commits the scores of a queue.
type Counter struct {
	// Submit is [write.Writer.Submit].
	Submit   func(ctx context.Context, contestID string, r ranking.Request) (write.Receipt, error)
	Contests *contests.Manager
}

// An Outcome is what became of one score.
type Outcome struct {
	Duplicate bool
	Err       error
}

// IsTransient reports whether an error may be gone at another try. Any other error is the record's own
// fault. So is a panic, since [Counter.Count] reports one only if the record has caused it twice,
// submitted alone.
func IsTransient(err error) bool {
	if err == nil || errors.Is(err, panics.ErrPanicked) {
		return false
	}
	kind := ranking.KindOf(err)
	return kind == 0 || kind == ranking.Unavailable || kind == ranking.Busy
}

// Count tries once to commit scores, those of each contest in their order.
func (c Counter) Count(ctx context.Context, scores []Score) []Outcome {
	outcomes := make([]Outcome, len(scores))
	byContest := map[string][]int{}
	for i, s := range scores {
		byContest[s.ContestID] = append(byContest[s.ContestID], i)
	}
	var group errgroup.Group
	group.SetLimit(contestsAtOnce)
	for id, indexes := range byContest {
		group.Go(func() error {
			drafts := make([]ranking.Draft, len(indexes))
			for i, index := range indexes {
				drafts[i] = scores[index].draft
			}
			for i, outcome := range c.countInContest(ctx, id, drafts) {
				outcomes[indexes[i]] = outcome
			}
			return nil
		})
	}
	_ = group.Wait() // The errors are in the outcomes.
	return outcomes
}

// countInContest commits one contest's scores in order. After a transient error it reports every later
// refusal as that error too. The refused score may replace one that has yet to count, and so be accepted
// at the next try.
func (c Counter) countInContest(ctx context.Context, contestID string, drafts []ranking.Draft) (outcomes []Outcome) {
	var transient error
	add := func(duplicate bool, err error) {
		if transient == nil && IsTransient(err) {
			transient = err
		} else if transient != nil && err != nil {
			err = transient
		}
		outcomes = append(outcomes, Outcome{duplicate, err})
	}
	for size := maxRequestScores; len(drafts) > 0 && transient == nil; {
		size = min(size, len(drafts))
		results, err := c.submit(ctx, contestID, drafts[:size])
		panicked := errors.Is(err, panics.ErrPanicked)
		if size > 1 && (panicked || errors.Is(err, ranking.ErrReplayTooLarge)) {
			size /= 2
			continue
		}
		if panicked { // Try once more, since the cause may not have been this record.
			results, err = c.submit(ctx, contestID, drafts[:size])
		}
		for i := range size {
			if err != nil {
				add(false, err)
			} else {
				add(results[i].Duplicate, results[i].Refusal)
			}
		}
		drafts = drafts[size:]
	}
	for range drafts {
		add(false, transient)
	}
	return outcomes
}

func (c Counter) submit(ctx context.Context, contestID string, drafts []ranking.Draft) ([]ranking.Result, error) {
	var receipt write.Receipt
	try := panics.Caught(func() (err error) {
		receipt, err = c.Submit(ctx, contestID, ranking.Request{Drafts: drafts, Separately: true})
		return err
	})
	var err error
	if contestID == contests.GameContest {
		err = c.Contests.InGame(ctx, try)
	} else {
		err = try()
	}
	return receipt.Results, err
}
