package controller

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"slices"
	"strconv"

	"github.com/gin-gonic/gin"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
)

const (
	defaultLimit = 50
	maxLimit     = 1000
	maxAround    = 50
	maxFriends   = 200
)

// params reads a request's path and query. It keeps the first error, so that a
// handler reads all it needs and checks once. An empty value is no value.
type params struct {
	c     *gin.Context
	query url.Values
	err   error
}

func readParams(c *gin.Context) *params {
	p := &params{c: c}
	if raw := c.Request.URL.RawQuery; raw != "" {
		var err error
		if p.query, err = url.ParseQuery(raw); err != nil {
			p.refuse(ranking.Invalid.Errorf("malformed_query", "the query string is malformed; percent-encode each value"))
		}
	}
	return p
}

func (p *params) refuse(err error) { p.err = cmp.Or(p.err, err) }

func (p *params) contestID() string {
	id, _ := url.PathUnescape(p.c.Param("id")) // net/http has refused a bad escape
	p.refuse(ranking.CheckContestID(id))
	return id
}

func (p *params) pathID(name string) string {
	id, _ := url.PathUnescape(p.c.Param(name))
	p.refuse(ranking.CheckID(name, id))
	return id
}

func (p *params) text(name string) string {
	if len(p.query[name]) > 1 {
		p.refuse(ranking.InvalidField(name, "may be given only once"))
	}
	return p.query.Get(name)
}

func (p *params) flag(name string) bool {
	value, err := strconv.ParseBool(cmp.Or(p.text(name), "false"))
	if err != nil {
		p.refuse(ranking.InvalidField(name, "must be true or false"))
	}
	return value
}

func (p *params) integer(name string, fallback, lowest, highest int64) int64 {
	text := p.text(name)
	if text == "" {
		return fallback
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < lowest || n > highest {
		p.refuse(ranking.InvalidField(name, "must be a whole number from %d to %d", lowest, highest))
	}
	return n
}

func (p *params) limit(fallback int64) int { return int(p.integer("limit", fallback, 1, maxLimit)) }

// id reads an optional id from the query.
func (p *params) id(name string) string {
	id := p.text(name)
	if id != "" {
		p.refuse(ranking.CheckID(name, id))
	}
	return id
}

// afterID reads the cursor of a list that is ordered by id; see cursorAfter.
func (p *params) afterID() string {
	id, err := base64.RawURLEncoding.DecodeString(p.text("cursor"))
	if err != nil || len(id) > 0 && ranking.CheckID("cursor", string(id)) != nil {
		p.refuse(ranking.InvalidField("cursor", "must be the next_cursor of an earlier page, unchanged"))
	}
	return string(id)
}

func cursorAfter(id string) string { return base64.RawURLEncoding.EncodeToString([]byte(id)) }

// boardQuery reads the parameters that choose a board. sources are those that
// the route can compare.
func (a *api) boardQuery(p *params, contestID string, sources []service.Source) service.BoardQuery {
	view := p.text("view")
	if view != "" && view != "live" && view != "public" {
		p.refuse(ranking.InvalidField("view", "must be live or public"))
	}
	q := service.BoardQuery{
		ContestID: contestID, Filter: ranking.Filter{Period: p.text("period"), Division: p.id("division"), Live: view == "live"},
		Trusted: a.trusts(p), Tasks: p.flag("tasks"), Fresh: p.flag("fresh"), Source: service.Source(p.text("source")),
	}
	if q.Source != "" && !a.compare {
		p.refuse(ranking.InvalidField("source", "works only on a server started with --compare"))
	}
	if q.Source != "" && !slices.Contains(sources, q.Source) {
		p.refuse(ranking.InvalidField("source", "must be one that this route takes: %v", sources))
	}
	return q
}

// selection reads which entries of a board a page shows.
func (p *params) selection(limit int64) ranking.Selection {
	friends := p.query["user_id"]
	if friends != nil {
		limit = maxFriends
	}
	w := ranking.Window{Limit: p.limit(limit), Offset: p.integer("offset", 0, 0, ranking.MaxScore)}
	if cursor := p.text("cursor"); cursor != "" {
		var err error
		w.After, err = ranking.ParseCursor(cursor)
		p.refuse(err)
		if w.Offset > 0 {
			p.refuse(ranking.InvalidField("offset", "cannot be combined with cursor; use one of them"))
		}
	}
	if friends == nil {
		return w
	}
	if len(friends) > maxFriends {
		p.refuse(ranking.InvalidField("user_id", "may be given at most %d times", maxFriends))
	}
	for _, id := range friends {
		p.refuse(ranking.CheckID("user_id", id))
	}
	return ranking.Friends{UserIDs: friends, Window: w}
}
