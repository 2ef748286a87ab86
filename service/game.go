package service

import (
	"context"
	"encoding/json"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// GameContest is the contest behind the game API.
const GameContest = "default"

// InGame calls fn, and again after creating the game's contest if that was missing.
func (s *Service) InGame(ctx context.Context, fn func() error) error {
	err := fn()
	if !ranking.IsNoContest(err) {
		return err
	}
	if _, _, err := s.EnsureContest(ctx, GameContest, ranking.Patch{"periods": json.RawMessage(`["monthly"]`)}); err != nil {
		return err
	}
	return fn()
}
