package controller

import (
	"net/http"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
)

const defaultEventsLimit = 100

type eventReply struct {
	Seq       int64             `json:"seq"`
	Kind      ranking.EventKind `json:"kind"`
	UserID    string            `json:"user_id,omitzero"`
	At        *ranking.Instant  `json:"at,omitzero"`
	Score     *ranking.Decimal  `json:"score,omitzero"`
	Penalty   *int64            `json:"penalty,omitzero"`
	Task      string            `json:"task,omitzero"`
	EventID   string            `json:"event_id,omitzero"`
	Replaces  string            `json:"replaces,omitzero"`
	TargetSeq int64             `json:"target_seq,omitzero"`
	Divisions *[]string         `json:"divisions,omitzero"`
}

type eventsReply struct {
	Events []eventReply `json:"events"`
}

func replyOfEvent(c *ranking.Contest, e *ranking.Event) eventReply {
	r := eventReply{
		Seq: e.Seq, Kind: e.Kind, UserID: e.UserID, At: &e.At,
		Task: e.Task, EventID: e.EventID, Replaces: e.Replaces, TargetSeq: e.TargetSeq,
	}
	switch e.Kind {
	case ranking.KindScore:
		r.Score, r.Penalty = &ranking.Decimal{Units: e.Score, Places: c.Decimals}, &e.Penalty
	case ranking.KindDivision:
		r.Divisions = &e.Divisions
	case ranking.KindErased:
		r.At = nil
	default:
	}
	return r
}

func (a *api) getEvents(c *gin.Context) error {
	p := readParams(c)
	q := service.FeedQuery{
		ContestID: p.contestID(), After: p.integer("after", 0, 0, ranking.MaxScore), Limit: p.limit(defaultEventsLimit),
		UserID: p.id("user_id"), Task: p.id("task"),
		Wait: time.Second * time.Duration(p.integer("wait", 0, 0, int64(service.MaxFeedWait.Seconds()))),
	}
	if p.err != nil {
		return p.err
	}
	contest, events, err := a.service.Events(c.Request.Context(), q)
	if err != nil {
		return err
	}
	var feed eventsReply
	for i := range events {
		feed.Events = append(feed.Events, replyOfEvent(contest, &events[i]))
	}
	return reply(c, http.StatusOK, feed)
}

type hiddenReply struct {
	Hidden     []string `json:"hidden"`
	NextCursor string   `json:"next_cursor,omitzero"`
}

func (a *api) getHidden(c *gin.Context) error {
	p := readParams(c)
	id, after, limit := p.contestID(), p.afterID(), p.limit(maxLimit)
	if p.err != nil {
		return p.err
	}
	hidden, more, err := a.service.Hidden(c.Request.Context(), id, after, limit)
	if err != nil {
		return err
	}
	list := hiddenReply{Hidden: hidden}
	if more {
		list.NextCursor = cursorAfter(hidden[len(hidden)-1])
	}
	return reply(c, http.StatusOK, list)
}

// correct handles the routes that append one event other than a score. The
// path says whom or what it is about.
func (a *api) correct(kind ranking.EventKind) gin.HandlerFunc {
	return handle(func(c *gin.Context) error {
		p := readParams(c)
		id, draft := p.contestID(), ranking.Draft{Kind: kind}
		switch about := c.Params[len(c.Params)-1]; about.Key {
		case "user_id":
			draft.UserID = p.pathID(about.Key)
		case "event_id":
			draft.TargetID = p.pathID(about.Key)
		default:
			if draft.TargetSeq, _ = strconv.ParseInt(about.Value, 10, 64); draft.TargetSeq < 1 {
				p.refuse(ranking.InvalidField("seq", "must be a whole number from 1 up"))
			}
		}
		if kind == ranking.KindDivision {
			draft.Divisions = readDivisions(p)
		}
		if p.err != nil {
			return p.err
		}
		if _, err := a.service.Submit(c.Request.Context(), id, ranking.Request{Drafts: []ranking.Draft{draft}}); err != nil {
			return err
		}
		return noContent(c)
	})
}

type entrantRequest struct {
	Divisions []scalar `json:"divisions"`
}

func readDivisions(p *params) (divisions []string) {
	body, err := readBody[entrantRequest](p.c)
	if p.refuse(err); body.Divisions == nil {
		p.refuse(ranking.InvalidField("divisions", "is required; [] takes the user out of all"))
	}
	for _, item := range body.Divisions {
		division, err := item.requiredID("each of divisions")
		p.refuse(err)
		divisions = append(divisions, division)
	}
	return divisions
}
