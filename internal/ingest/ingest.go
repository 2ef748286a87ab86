// Package ingest counts the scores that a queue delivers, such as Kafka or SQS.
//
// A queue delivers a record at least once, and every score has an event id, so it counts
// once. A record that is refused keeps no other from counting.
package ingest

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
)

const (
	// maxRequestScores is the size of a batch of the API.
	maxRequestScores = 1000
	// contestsAtOnce is how many an instance commits side by side.
	contestsAtOnce = 8
)

// An Outcome is what became of one score.
type Outcome struct {
	Duplicate bool
	Err       error
}

// IsPassing reports whether an error may be gone at another try. Any other is the record's own fault.
func IsPassing(err error) bool {
	kind := ranking.KindOf(err)
	return err != nil && (kind == 0 || kind == ranking.Unavailable || kind == ranking.Busy)
}

// Count tries once to commit scores, those of each contest in their order.
func Count(ctx context.Context, svc *service.Service, scores []Score) []Outcome {
	outcomes, byContest := make([]Outcome, len(scores)), map[string][]int{}
	for i, s := range scores {
		byContest[s.ContestID] = append(byContest[s.ContestID], i)
	}
	var contests errgroup.Group
	contests.SetLimit(contestsAtOnce)
	for id, indexes := range byContest {
		contests.Go(func() error {
			drafts := make([]ranking.Draft, len(indexes))
			for i, index := range indexes {
				drafts[i] = scores[index].draft
			}
			for i, outcome := range countInContest(ctx, svc, id, drafts) {
				outcomes[indexes[i]] = outcome
			}
			return nil
		})
	}
	_ = contests.Wait() // The errors are in the outcomes.
	return outcomes
}

// countInContest trusts no refusal that comes after a passing error, since the refused
// score may replace one that has yet to count.
func countInContest(ctx context.Context, svc *service.Service, contestID string, drafts []ranking.Draft) (outcomes []Outcome) {
	var passing error
	add := func(duplicate bool, err error) {
		if passing == nil && IsPassing(err) {
			passing = err
		} else if passing != nil && err != nil {
			err = passing
		}
		outcomes = append(outcomes, Outcome{duplicate, err})
	}
	for size := maxRequestScores; len(drafts) > 0 && passing == nil; {
		size = min(size, len(drafts))
		results, err := submit(ctx, svc, contestID, drafts[:size])
		if size > 1 && errors.Is(err, ranking.ErrReplayTooLarge) {
			size /= 2
			continue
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
		add(false, passing)
	}
	return outcomes
}

func submit(ctx context.Context, svc *service.Service, contestID string, drafts []ranking.Draft) ([]ranking.Result, error) {
	var receipt service.Receipt
	try := func() (err error) {
		receipt, err = svc.Submit(ctx, contestID, ranking.Request{Drafts: drafts, Separately: true})
		return err
	}
	var err error
	if contestID == service.GameContest {
		err = svc.InGame(ctx, try)
	} else {
		err = try()
	}
	return receipt.Results, err
}
