package controller

import (
	"errors"
	"strconv"
	"strings"

	"github.com/leaderboard-dev/leaderboard/internal/wire"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/read"
)

// maxUserBoards is more than a profile screen shows.
const maxUserBoards = 50

// boardQueries reads the parameter board, each of which is CONTEST or CONTEST:PERIOD.
func (a *api) boardQueries(c *exchange) []read.Query {
	a.identifyReader(c)
	names := c.query["board"]
	if len(names) == 0 || len(names) > maxUserBoards {
		c.refuse(ranking.InvalidField("board", "must be given 1 to %d times, as in board=arena&board=arena:week", maxUserBoards))
		return nil
	}
	queries := make([]read.Query, len(names))
	for i, name := range names {
		id, period, _ := strings.Cut(strings.Clone(name), ":")
		c.refuse(aboutBoard(name, ranking.CheckContestID(id)))
		queries[i] = read.Query{
			ContestID: id, Filter: ranking.Filter{Period: period},
			Trusted: c.grants.Allow(RoleRead, id), Invited: c.grants.Allow(RoleView, id),
		}
	}
	return queries
}

// aboutBoard makes a refusal say which of the boards it is about.
func aboutBoard(name string, err error) error {
	if refusal, ok := errors.AsType[*ranking.Error](err); ok {
		return refusal.Kind.Errorf(refusal.Code, "board %.80q: %s", name, refusal.Detail).Because(refusal.Cause)
	}
	return err
}

func (a *api) getUserEntries(c *exchange) error {
	userID := c.pathID("user_id")
	queries := a.boardQueries(c)
	if c.invalid != nil {
		return c.invalid
	}
	pages, err := a.service.Reader.EntriesOf(c.ctx, userID, queries)
	if refused, ok := errors.AsType[*ranking.ItemError](err); ok {
		return aboutBoard(c.query["board"][refused.Index], refused.Err)
	}
	b := append(make([]byte, 0, 2*typicalRowBytes*len(pages)), `{"entries":[`...)
	for i, page := range pages {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendUserEntry(b, queries[i], page)
	}
	return sendBody(c, jsonType, newPayload(append(b, "]}\n"...)))
}

// appendUserEntry shows a board that the caller cannot read as one that is empty.
func appendUserEntry(b []byte, q read.Query, page *read.Page) []byte {
	if page == nil {
		page = &read.Page{Period: q.Period}
	}
	period := page.Period
	if period == "" {
		period = "all"
	}
	b = wire.AppendString(append(b, `{"contest_id":`...), q.ContestID)
	b = wire.AppendString(append(b, `,"period":`...), period)
	b = append(strconv.AppendInt(append(b, `,"total":`...), page.Total, 10), `,"entry":`...)
	if len(page.Rows) == 0 {
		return append(b, "null}"...)
	}
	return append(page.Rows[0].AppendJSON(b, page.Contest), '}')
}
