package controller

import (
	"cmp"
	"net/http"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
)

// The game API is the ordinary routes with other defaults.
const (
	gameLimit  = 10
	gameAround = 4
)

type pointsRequest struct {
	UserID  scalar `json:"user_id"`
	Points  scalar `json:"points"`
	At      scalar `json:"at"`
	EventID scalar `json:"event_id"`
}

func (a *api) addPoints(c *exchange) error {
	body, err := readBody[pointsRequest](c)
	c.refuse(err)
	draft, err := (&scoreRequest{UserID: body.UserID, Score: body.Points, At: body.At, EventID: body.EventID}).draftWith("points")
	c.refuse(err)
	c.refuse(useIdempotencyKey(c, &draft))
	request := ranking.Request{Drafts: []ranking.Draft{draft}, Period: ranking.Monthly, Ranked: c.flag("rank")}
	if c.invalid != nil {
		return c.invalid
	}
	return a.service.InGame(c.ctx, func() error {
		receipt, err := a.service.Submit(c.ctx, service.GameContest, request)
		if err != nil {
			return err
		}
		return reply(c, http.StatusOK, replyOfReceipt(receipt)[0])
	})
}

func (a *api) gameQuery(c *exchange, sources []service.Source) service.BoardQuery {
	q := a.boardQuery(c, service.GameContest, sources)
	q.Period = cmp.Or(q.Period, "month")
	return q
}

func (a *api) getGameTop(c *exchange) error {
	return a.service.InGame(c.ctx, func() error { return a.servePage(c, a.gameQuery(c, pageSources), gameLimit) })
}

func (a *api) getGameRank(c *exchange) error {
	return a.service.InGame(c.ctx, func() error { return a.serveRank(c, a.gameQuery(c, rankSources), gameAround) })
}
