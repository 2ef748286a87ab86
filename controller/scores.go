package controller

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
)

type scoreRequest struct {
	UserID  scalar `json:"user_id"`
	Score   scalar `json:"score"`
	Penalty scalar `json:"penalty"`
	At      scalar `json:"at"`
	EventID scalar `json:"event_id"`
}

type scoresRequest struct {
	Scores []scoreRequest `json:"scores"`
}

func (r *scoreRequest) draft() (d ranking.Draft, err error) {
	d.Kind = ranking.KindScore
	if d.UserID, err = r.UserID.requiredID("user_id"); err != nil {
		return d, err
	}
	if d.EventID, err = r.EventID.id("event_id"); err != nil {
		return d, err
	}
	if !r.Score.given() {
		return d, ranking.InvalidField("score", "is required")
	}
	if d.Score, err = ranking.ParseDecimal("score", r.Score.text); err != nil {
		return d, err
	}
	if r.Penalty.given() {
		if d.Penalty, err = ranking.ParseInteger("penalty", r.Penalty.text); err != nil {
			return d, err
		}
	}
	if d.AtGiven = r.At.given(); d.AtGiven {
		d.At, err = ranking.ParseInstant("at", r.At.text)
	}
	return d, err
}

type resultReply struct {
	Seq       int64       `json:"seq"`
	Duplicate bool        `json:"duplicate"`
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
		replies[i] = resultReply{Seq: r.Seq, Duplicate: r.Duplicate}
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
func useIdempotencyKey(c *gin.Context, d *ranking.Draft) error {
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

func (a *api) addScore(c *gin.Context) error {
	p := readParams(c)
	id := p.contestID()
	ranked := p.flag("rank")
	body, err := readBody[scoreRequest](c)
	p.refuse(err)
	draft, err := body.draft()
	p.refuse(err)
	p.refuse(useIdempotencyKey(c, &draft))
	if p.err != nil {
		return p.err
	}
	receipt, err := a.service.Submit(c.Request.Context(), id, ranking.Request{Drafts: []ranking.Draft{draft}, Ranked: ranked})
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, replyOfReceipt(receipt)[0])
}

func (a *api) addScores(c *gin.Context) error {
	p := readParams(c)
	id := p.contestID()
	ranked := p.flag("rank")
	body, err := readBody[scoresRequest](c)
	p.refuse(err)
	drafts, err := parseBatch("scores", body.Scores, (*scoreRequest).draft)
	p.refuse(err)
	if c.GetHeader(idempotencyHeader) != "" {
		p.refuse(ranking.InvalidField(idempotencyHeader, "cannot stand for a whole batch; give each score its event_id"))
	}
	if p.err != nil {
		return p.err
	}
	receipt, err := a.service.Submit(c.Request.Context(), id, ranking.Request{Drafts: drafts, Ranked: ranked})
	if err != nil {
		return batchError{"scores", err}
	}
	return reply(c, http.StatusOK, resultsReply{replyOfReceipt(receipt)})
}

func (a *api) removeEntry(c *gin.Context) error {
	p := readParams(c)
	id, draft := p.contestID(), ranking.Draft{Kind: ranking.KindRemove, UserID: p.pathID("user_id")}
	if p.err != nil {
		return p.err
	}
	if _, err := a.service.Submit(c.Request.Context(), id, ranking.Request{Drafts: []ranking.Draft{draft}}); err != nil {
		return err
	}
	return noContent(c)
}
