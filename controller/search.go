package controller

import (
	"net/http"
	"strconv"
	"unicode/utf8"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/read"
)

const defaultSearchLimit, maxSearchLimit = 10, 50

func (c *exchange) searchText() string {
	text := c.text("q")
	if !utf8.ValidString(text) || utf8.RuneCountInString(text) > ranking.MaxNameRunes {
		c.refuse(ranking.InvalidField("q", "must be at most %d characters of UTF-8", ranking.MaxNameRunes))
	}
	return text
}

func (a *api) search(c *exchange) error {
	q := a.boardQuery(c, c.contestID(), nil)
	sought := read.Sought{
		Text:  c.searchText(),
		Whole: c.flag("whole"),
		Limit: int(c.integer("limit", defaultSearchLimit, 1, maxSearchLimit)),
	}
	if c.invalid != nil {
		return c.invalid
	}
	found, err := a.service.Reader.Search(c.ctx, q, sought)
	if err != nil {
		return err
	}
	body := appendRows([]byte(`{"entries":`), found.Page.Contest, found.Rows)
	body = append(strconv.AppendBool(append(body, `,"more":`...), found.More), "}\n"...)
	if err := c.claimReply(nil, len(body)); err != nil {
		return err
	}
	send(c, http.StatusOK, jsonType, body)
	return nil
}
