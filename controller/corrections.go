package controller

import (
	"strconv"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

type reasonRequest struct {
	Reason string `json:"reason"`
}

// readReason reads the optional body of a correction.
func readReason(c *exchange) (string, error) {
	text, err := receiveBody(c)
	if err != nil || noBody.Match(text) {
		return "", err
	}
	body, err := decodeBody[reasonRequest](text)
	return body.Reason, err
}

// correct handles the routes that append one event other than a score. The path says whom or
// what it is about. If the route takes no body or period, [takes] has refused them.
func (a *api) correct(kind ranking.EventKind) handler {
	return func(c *exchange) error {
		reason, err := readReason(c)
		c.refuse(err)
		id := c.contestID()
		draft := ranking.Draft{Kind: kind, Period: c.text("period"), Reason: reason}
		switch about := c.Params[len(c.Params)-1]; about.Key {
		case "user_id":
			draft.UserID = c.pathID(about.Key)
		case "event_id":
			draft.TargetID = c.pathID(about.Key)
		default:
			if draft.TargetSeq, _ = strconv.ParseInt(about.Value, 10, 64); draft.TargetSeq < 1 {
				c.refuse(ranking.InvalidField("seq", "must be a whole number from 1 up"))
			}
		}
		if c.invalid != nil {
			return c.invalid
		}
		_, err = a.service.Writer.Submit(c.ctx, id, ranking.Request{Drafts: []ranking.Draft{draft}, KeyLabel: c.keyLabel()})
		return noContent(c, err)
	}
}
