package controller

import (
	"github.com/gin-gonic/gin"

	"github.com/leaderboard-dev/leaderboard/service"
)

var pageSources = []service.Source{service.FromScan, service.FromIndex, service.FromMiss, service.FromZSet, service.FromCache}

func (a *api) getLeaderboard(c *gin.Context) error {
	p := readParams(c)
	q := service.PageQuery{BoardQuery: a.boardQuery(p, p.contestID(), pageSources), Window: p.window(defaultLimit)}
	if p.err != nil {
		return p.err
	}
	page, err := a.service.Page(c.Request.Context(), q)
	if err != nil {
		return err
	}
	return sendBody(c, page.Body(renderPage))
}
