package controller

import (
	"cmp"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/leaderboard-dev/leaderboard/internal/wire"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/contests"
	"github.com/leaderboard-dev/leaderboard/service/read"
)

// The game API is the ordinary routes with other defaults.
const (
	gamePath   = "/v1/scores"
	gameLimit  = 10
	gameAround = 4
)

type pointsRequest struct {
	UserID  wire.Scalar `json:"user_id"`
	Points  wire.Scalar `json:"points"`
	At      wire.Scalar `json:"at"`
	EventID wire.Scalar `json:"event_id"`

	Metadata jsontext.Value `json:"metadata"`
}

func (a *api) addPoints(c *exchange) error {
	body, err := readBody[pointsRequest](c)
	c.refuse(err)
	score := wire.Score{
		UserID:   body.UserID,
		Score:    body.Points,
		At:       body.At,
		EventID:  body.EventID,
		Metadata: body.Metadata,
	}
	draft, err := score.Draft("points")
	c.refuse(err)
	c.refuse(useIdempotencyKey(c, &draft))
	request := c.writeRequest(ranking.Monthly)
	request.Drafts = []ranking.Draft{draft}
	if c.invalid != nil {
		return c.invalid
	}
	return a.service.Contests.InGame(c.ctx, func() error {
		results, err := a.submitScores(c, contests.GameContest, request)
		if err != nil {
			return err
		}
		return reply(c, http.StatusOK, results[0])
	})
}

func (a *api) gameQuery(c *exchange, sources []read.Source) read.Query {
	q := a.boardQuery(c, contests.GameContest, sources)
	q.Period = cmp.Or(q.Period, "month")
	return q
}

func (a *api) getGameTop(c *exchange) error {
	return a.service.Contests.InGame(c.ctx, func() error {
		return a.servePage(c, a.gameQuery(c, pageSources), gameLimit)
	})
}

func (a *api) getGameRank(c *exchange) error {
	return a.service.Contests.InGame(c.ctx, func() error {
		return a.serveRank(c, a.gameQuery(c, rankSources), gameAround)
	})
}
