package controller

import (
	"fmt"
	"net/http"

	"github.com/leaderboard-dev/leaderboard/internal/wire"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/read"
)

var (
	pageSources = []read.Source{read.FromScan, read.FromIndex, read.FromMiss, read.FromZSet, read.FromCache}
	rankSources = []read.Source{read.FromCount, read.FromRanges}
)

// noNeighbors stands for a request without around. It gets no field neighbors, whereas around=0 does.
const noNeighbors = -1

func (a *api) getLeaderboard(c *exchange) error {
	return a.servePage(c, a.boardQuery(c, c.contestID(), pageSources), defaultLimit)
}

func (a *api) servePage(c *exchange, q read.Query, defaultLimit int64) error {
	selection := c.selection(defaultLimit)
	withState := c.flag("state")
	// ?user_id=X&around=N is another way to ask for a rank. It can name the users "." and "..", which a
	// browser removes from a path.
	friends, hasUserIDs := selection.(ranking.Friends)
	isAround := hasUserIDs && len(friends.UserIDs) == 1 && c.text("around") != ""
	if isAround {
		each := int(c.integer("around", 0, 1, maxAround))
		selection = ranking.Around{UserID: friends.UserIDs[0], Each: each, CountsUnranked: true}
	}
	if c.invalid != nil {
		return c.invalid
	}
	page, err := a.service.Reader.Read(c.ctx, q, selection)
	if err != nil {
		return err
	}
	if err := c.claimReply(page, page.Size()); err != nil {
		return err
	}
	body := render(page).body
	opening := []byte("{")
	if withState {
		opening = stateOpening(page, a.service.Store.Now())
	}
	if isAround {
		opening = fmt.Appendf(opening, `"offset":%d,`, page.Offset)
	}
	if page.Unranked > 0 {
		opening = fmt.Appendf(opening, `"unranked":%d,`, page.Unranked)
	}
	if len(opening) > 1 {
		body = newPayload(append(opening, body.Bytes[1:]...))
	}
	return sendBody(c, jsonType, body)
}

func (a *api) getRank(c *exchange) error {
	return a.serveRank(c, a.boardQuery(c, c.contestID(), rankSources), noNeighbors)
}

func (a *api) serveRank(c *exchange, q read.Query, defaultAround int64) error {
	userID := c.pathID("user_id")
	around := c.integer("around", defaultAround, 0, maxAround)
	if c.invalid != nil {
		return c.invalid
	}
	selection := ranking.Around{UserID: userID, Each: int(max(around, 0)), CountsUnranked: true}
	page, err := a.service.Reader.Read(c.ctx, q, selection)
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
	Divisions  []string `json:"divisions"`
	NextCursor string   `json:"next_cursor,omitzero"`
}

func (a *api) getDivisions(c *exchange) error {
	q := a.boardQuery(c, c.contestID(), nil)
	after := c.afterID()
	limit := c.limit(maxLimit)
	if c.invalid != nil {
		return c.invalid
	}
	divisions, more, err := a.service.Reader.Divisions(c.ctx, q, after, limit)
	if err != nil {
		return err
	}
	list := divisionsReply{Divisions: divisions}
	if more {
		list.NextCursor = wire.IDCursor(divisions[len(divisions)-1])
	}
	return reply(c, http.StatusOK, list)
}
