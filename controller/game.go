package controller

import (
	"cmp"
	"net/http"

	"github.com/gin-gonic/gin"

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

func (a *api) addPoints(c *gin.Context) error {
	p := readParams(c)
	body, err := readBody[pointsRequest](c)
	p.refuse(err)
	draft, err := (&scoreRequest{UserID: body.UserID, Score: body.Points, At: body.At, EventID: body.EventID}).draftWith("points")
	p.refuse(err)
	p.refuse(useIdempotencyKey(c, &draft))
	request := ranking.Request{Drafts: []ranking.Draft{draft}, Period: ranking.Monthly, Ranked: p.flag("rank")}
	if p.err != nil {
		return p.err
	}
	return a.service.InGame(c.Request.Context(), func() error {
		receipt, err := a.service.Submit(c.Request.Context(), service.GameContest, request)
		if err != nil {
			return err
		}
		return reply(c, http.StatusOK, replyOfReceipt(receipt)[0])
	})
}

func (a *api) gameQuery(p *params, sources []service.Source) service.BoardQuery {
	q := a.boardQuery(p, service.GameContest, sources)
	q.Period = cmp.Or(q.Period, "month")
	return q
}

func (a *api) getGameTop(c *gin.Context) error {
	p := readParams(c)
	return a.service.InGame(c.Request.Context(), func() error { return a.servePage(p, a.gameQuery(p, pageSources), gameLimit) })
}

func (a *api) getGameRank(c *gin.Context) error {
	p := readParams(c)
	return a.service.InGame(c.Request.Context(), func() error { return a.serveRank(p, a.gameQuery(p, rankSources), gameAround) })
}
