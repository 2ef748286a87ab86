package controller

import (
	"net/http"

	"github.com/leaderboard-dev/leaderboard/internal/wire"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/read"
)

// defaultLeaguesLimit is below maxLimit, since each league's entries are counted.
const defaultLeaguesLimit = 100

// A leagueReply is part of other replies. Its zero value is left out of them.
type leagueReply struct {
	League string  `json:"league,omitzero"`
	Tier   *string `json:"tier,omitzero"`
}

func replyOfLeague(b ranking.Board) leagueReply {
	if !b.League.Exists() {
		return leagueReply{}
	}
	return leagueReply{b.LeagueID(), new(b.League.Tier())}
}

type leagueTotalReply struct {
	leagueReply
	Total int64 `json:"total"`
}

type leaguesReply struct {
	Period     string             `json:"period"`
	Final      bool               `json:"final,omitzero"`
	Leagues    []leagueTotalReply `json:"leagues"`
	NextCursor string             `json:"next_cursor,omitzero"`
}

// tier reads the parameter that narrows all of a period's leagues to one tier's.
func (c *exchange) tier() *string {
	tier := c.text("tier")
	if c.refuse(ranking.CheckTier(tier)); tier == "" {
		return nil
	}
	return &tier
}

// checkNoLeague refuses a parameter that chooses one league, on a route that is about all of them.
func (c *exchange) checkNoLeague(q read.Query) {
	if q.League != "" || q.LeagueOf != "" {
		c.refuse(ranking.InvalidField("league and league_of", "choose one league, and this request is for all of them"))
	}
}

func (a *api) getLeagues(c *exchange) error {
	q := a.boardQuery(c, c.contestID(), nil)
	c.checkNoLeague(q)
	filter := read.LeagueFilter{Tier: c.tier(), After: ranking.League(c.afterID())}
	limit := c.limit(defaultLeaguesLimit)
	if c.invalid != nil {
		return c.invalid
	}
	found, err := a.service.Reader.Leagues(c.ctx, q, filter, limit)
	if err != nil {
		return err
	}
	board := found.Board
	list := leaguesReply{Period: board.Period, Final: found.Contest.IsFinal(board)}
	for _, item := range found.List {
		board.League = item.League
		list.Leagues = append(list.Leagues, leagueTotalReply{replyOfLeague(board), item.Total})
	}
	if found.More {
		list.NextCursor = wire.IDCursor(string(board.League))
	}
	return reply(c, http.StatusOK, list)
}
