package service

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

const (
	demoContest = "1"
	demoTitle   = "Demo contest"
	demoUsers   = 2000
	demoPace    = 300 * time.Millisecond
)

// PrepareDemo fills the demo's contest if it does not exist. It reports false
// if that id belongs to a real contest, which must get no invented scores.
func (s *Service) PrepareDemo(ctx context.Context) (bool, error) {
	title := json.RawMessage(strconv.Quote(demoTitle))
	c, created, err := s.EnsureContest(ctx, demoContest, ranking.Patch{"title": title})
	if ranking.KindOf(err) == ranking.Conflict {
		return false, nil
	}
	if err == nil && (created || c.Seq == 0) {
		err = s.Seed(ctx, demoContest, demoUsers, func(int) {})
	}
	return err == nil, err
}

// RunDemo keeps scores moving in the demo's contest until ctx ends.
func (s *Service) RunDemo(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(demoPace):
		}
		if err := s.playDemo(ctx); err != nil {
			s.log.Debug("the demo could not score", "error", err)
		}
	}
}

// playDemo gives points to one of the leaders, where the change can be seen.
func (s *Service) playDemo(ctx context.Context) error {
	page, err := s.Read(ctx, BoardQuery{ContestID: demoContest}, ranking.Window{Limit: 30})
	if err != nil || len(page.Rows) == 0 || page.Contest.Title != demoTitle {
		return err
	}
	draft := ranking.Draft{
		Kind: ranking.KindScore, UserID: page.Rows[rand.IntN(len(page.Rows))].UserID,
		Score: ranking.Decimal{Units: 10 + rand.Int64N(200)},
	}
	_, err = s.Submit(ctx, demoContest, ranking.Request{Drafts: []ranking.Draft{draft}})
	return err
}
