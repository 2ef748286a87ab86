package controller

import (
	"cmp"
	"net/http"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
)

type scoreRequest struct {
	UserID   scalar `json:"user_id"`
	Score    scalar `json:"score"`
	Penalty  scalar `json:"penalty"`
	At       scalar `json:"at"`
	EventID  scalar `json:"event_id"`
	Task     scalar `json:"task"`
	Replaces scalar `json:"replaces"`
}

type scoresRequest struct {
	Scores []scoreRequest `json:"scores"`
}

func (r *scoreRequest) draft() (ranking.Draft, error) { return r.draftWith("score") }

// draftWith takes the name of the score's field, which differs in the game API.
func (r *scoreRequest) draftWith(scoreField string) (ranking.Draft, error) {
	d := ranking.Draft{Kind: ranking.KindScore, AtGiven: r.At.given(), ScoreField: scoreField}
	var userErr, eventErr, taskErr, replacesErr, scoreErr, penaltyErr, atErr error
	d.UserID, userErr = r.UserID.requiredID("user_id")
	d.EventID, eventErr = r.EventID.id("event_id")
	d.Task, taskErr = r.Task.id("task")
	d.TargetID, replacesErr = r.Replaces.id("replaces")
	if d.Score, scoreErr = ranking.ParseDecimal(scoreField, r.Score.text); !r.Score.given() {
		scoreErr = ranking.InvalidField(scoreField, "is required")
	}
	if r.Penalty.given() {
		d.Penalty, penaltyErr = ranking.ParseInteger("penalty", r.Penalty.text)
	}
	if d.AtGiven {
		d.At, atErr = ranking.ParseInstant("at", r.At.text)
	}
	return d, cmp.Or(userErr, scoreErr, penaltyErr, atErr, eventErr, taskErr, replacesErr)
}

type resultReply struct {
	Seq       int64       `json:"seq"`
	Duplicate bool        `json:"duplicate"`
	Void      bool        `json:"void,omitzero"`
	Period    string      `json:"period,omitzero"`
	Entry     *entryReply `json:"entry"`
}

type resultsReply struct {
	Results []resultReply `json:"results"`
}

type entryReply struct {
	Rank       int64           `json:"rank,omitzero"`
	UserID     string          `json:"user_id"`
	Score      ranking.Decimal `json:"score"`
	Penalty    int64           `json:"penalty"`
	AchievedAt ranking.Instant `json:"achieved_at"`
}

func replyOfReceipt(receipt service.Receipt) []resultReply {
	replies := make([]resultReply, len(receipt.Results))
	for i, r := range receipt.Results {
		replies[i] = resultReply{Seq: r.Seq, Duplicate: r.Duplicate, Void: r.Void, Period: r.Board.Period}
		if e := r.Entry; e != nil {
			replies[i].Entry = &entryReply{
				Rank: r.Rank, UserID: e.UserID, Score: receipt.Contest.Points(e.Score), Penalty: e.Penalty, AchievedAt: e.AchievedAt,
			}
		}
	}
	return replies
}

const idempotencyHeader = "Idempotency-Key"

// useIdempotencyKey lets the header stand for event_id.
func useIdempotencyKey(c *exchange, d *ranking.Draft) error {
	key := c.GetHeader(idempotencyHeader)
	if key == "" {
		return nil
	}
	if d.EventID != "" && d.EventID != key {
		return ranking.InvalidField("event_id", "differs from the %s header; send one of them", idempotencyHeader)
	}
	d.EventID = key
	return ranking.CheckID(idempotencyHeader, key)
}

func (a *api) addScore(c *exchange) error {
	id := c.contestID()
	ranked := c.flag("rank")
	body, err := readBody[scoreRequest](c)
	c.refuse(err)
	draft, err := body.draft()
	c.refuse(err)
	c.refuse(useIdempotencyKey(c, &draft))
	if c.invalid != nil {
		return c.invalid
	}
	receipt, err := a.service.Submit(c.ctx, id, ranking.Request{Drafts: []ranking.Draft{draft}, Ranked: ranked})
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, replyOfReceipt(receipt)[0])
}

func (a *api) addScores(c *exchange) error {
	id := c.contestID()
	ranked := c.flag("rank")
	body, err := readBody[scoresRequest](c)
	c.refuse(err)
	drafts, err := parseBatch("scores", body.Scores, (*scoreRequest).draft)
	c.refuse(err)
	if c.GetHeader(idempotencyHeader) != "" {
		c.refuse(ranking.InvalidField(idempotencyHeader, "cannot stand for a whole batch; give each score its event_id"))
	}
	if c.invalid != nil {
		return c.invalid
	}
	receipt, err := a.service.Submit(c.ctx, id, ranking.Request{Drafts: drafts, Ranked: ranked})
	if err != nil {
		return batchError{"scores", err}
	}
	return reply(c, http.StatusOK, resultsReply{replyOfReceipt(receipt)})
}
