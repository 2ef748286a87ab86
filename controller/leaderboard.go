package controller

import (
	"fmt"
	"net/http"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
)

var (
	pageSources = []service.Source{service.FromScan, service.FromIndex, service.FromMiss, service.FromZSet, service.FromCache}
	rankSources = []service.Source{service.FromCount, service.FromRanges}
)

// noNeighbors is an absent around, which is not the same as around=0.
const noNeighbors = -1

func (a *api) getLeaderboard(c *exchange) error {
	return a.servePage(c, a.boardQuery(c, c.contestID(), pageSources), defaultLimit)
}

func (a *api) servePage(c *exchange, q service.BoardQuery, defaultLimit int64) error {
	selection := c.selection(defaultLimit)
	if c.invalid != nil {
		return c.invalid
	}
	page, err := a.service.Read(c.ctx, q, selection)
	if err != nil {
		return err
	}
	if err := c.claimReply(page, page.Size()); err != nil {
		return err
	}
	return sendBody(c, jsonType, service.RenderOnce(page, renderPage))
}

func (a *api) getRank(c *exchange) error {
	return a.serveRank(c, a.boardQuery(c, c.contestID(), rankSources), noNeighbors)
}

func (a *api) serveRank(c *exchange, q service.BoardQuery, defaultAround int64) error {
	userID, around := c.pathID("user_id"), c.integer("around", defaultAround, 0, maxAround)
	if c.invalid != nil {
		return c.invalid
	}
	page, err := a.service.Read(c.ctx, q, ranking.Around{UserID: userID, Each: int(max(around, 0))})
	if err != nil {
		return err
	}
	if err := c.claimReply(nil, page.Size()); err != nil {
		return err
	}
	for i := range page.Rows {
		if page.Rows[i].UserID == userID {
			return sendBody(c, jsonType, renderRank(page, &page.Rows[i], around != noNeighbors))
		}
	}
	return fmt.Errorf("the counts of contest %s do not match its entries; run leaderboard verify", q.ContestID)
}

type divisionsReply struct {
	Divisions []string `json:"divisions"`
}

func (a *api) getDivisions(c *exchange) error {
	q := a.boardQuery(c, c.contestID(), nil)
	if c.invalid != nil {
		return c.invalid
	}
	divisions, err := a.service.Divisions(c.ctx, q)
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, divisionsReply{divisions})
}
