package controller

import (
	"fmt"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
)

var (
	pageSources = []service.Source{service.FromScan, service.FromIndex, service.FromMiss, service.FromZSet, service.FromCache}
	rankSources = []service.Source{service.FromCount, service.FromRanges}
)

// noNeighbors is an absent around, which is not the same as around=0.
const noNeighbors = -1

func (a *api) getLeaderboard(c *gin.Context) error {
	p := readParams(c)
	return a.servePage(p, a.boardQuery(p, p.contestID(), pageSources), defaultLimit)
}

func (a *api) servePage(p *params, q service.BoardQuery, defaultLimit int64) error {
	selection := p.selection(defaultLimit)
	if p.err != nil {
		return p.err
	}
	page, err := a.service.Read(p.c.Request.Context(), q, selection)
	if err != nil {
		return err
	}
	if err := exchangeOf(p.c).claimReply(page, page.Size()); err != nil {
		return err
	}
	return sendBody(p.c, jsonType, service.RenderOnce(page, renderPage))
}

func (a *api) getRank(c *gin.Context) error {
	p := readParams(c)
	return a.serveRank(p, a.boardQuery(p, p.contestID(), rankSources), noNeighbors)
}

func (a *api) serveRank(p *params, q service.BoardQuery, defaultAround int64) error {
	userID, around := p.pathID("user_id"), p.integer("around", defaultAround, 0, maxAround)
	if p.err != nil {
		return p.err
	}
	page, err := a.service.Read(p.c.Request.Context(), q, ranking.Around{UserID: userID, Each: int(max(around, 0))})
	if err != nil {
		return err
	}
	if err := exchangeOf(p.c).claimReply(nil, page.Size()); err != nil {
		return err
	}
	for i := range page.Rows {
		if page.Rows[i].UserID == userID {
			return sendBody(p.c, jsonType, renderRank(page, &page.Rows[i], around != noNeighbors))
		}
	}
	return fmt.Errorf("the counts of contest %s do not match its entries; run leaderboard verify", q.ContestID)
}

type divisionsReply struct {
	Divisions []string `json:"divisions"`
}

func (a *api) getDivisions(c *gin.Context) error {
	p := readParams(c)
	q := a.boardQuery(p, p.contestID(), nil)
	if p.err != nil {
		return p.err
	}
	divisions, err := a.service.Divisions(c.Request.Context(), q)
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, divisionsReply{divisions})
}
