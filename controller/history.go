package controller

import (
	"net/http"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

const maxHistoryUsers = 20

type historyReply struct {
	Users []userHistoryReply `json:"users"`
}

type userHistoryReply struct {
	UserID   string       `json:"user_id"`
	Nickname string       `json:"nickname,omitzero"`
	Points   []pointReply `json:"points"`
}

type pointReply struct {
	At      ranking.Instant `json:"at"`
	Score   ranking.Decimal `json:"score"`
	Penalty int64           `json:"penalty"`
}

func (a *api) getHistory(c *exchange) error {
	q := a.boardQuery(c, c.contestID(), nil)
	userIDs := c.userIDs(maxHistoryUsers)
	if c.invalid != nil {
		return c.invalid
	}
	history, err := a.service.Reader.History(c.ctx, q, userIDs)
	if err != nil {
		return err
	}
	var r historyReply
	for _, user := range history.Users {
		points := make([]pointReply, len(user.Points))
		for i, p := range user.Points {
			points[i] = pointReply{p.At, history.Contest.Points(p.Score), p.Penalty}
		}
		r.Users = append(r.Users, userHistoryReply{user.UserID, user.Nickname, points})
	}
	return reply(c, http.StatusOK, r)
}
