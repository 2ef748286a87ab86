package controller

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

const defaultContestsLimit = 100

type contestReply struct {
	ContestID string `json:"contest_id"`
	ranking.Settings
}

type contestsReply struct {
	Contests   []contestReply `json:"contests"`
	NextCursor string         `json:"next_cursor,omitzero"`
}

func (a *api) listContests(c *gin.Context) error {
	p := readParams(c)
	limit, after := p.limit(defaultContestsLimit), p.afterID()
	if p.err != nil {
		return p.err
	}
	contests, more, err := a.service.PublicContests(c.Request.Context(), after, limit)
	if err != nil {
		return err
	}
	var list contestsReply
	for _, contest := range contests {
		list.Contests = append(list.Contests, contestReply{contest.ID, contest.Settings})
	}
	if more {
		list.NextCursor = cursorAfter(contests[len(contests)-1].ID)
	}
	return reply(c, http.StatusOK, list)
}

func (a *api) getContest(c *gin.Context) error {
	p := readParams(c)
	id := p.contestID()
	if p.err != nil {
		return p.err
	}
	contest, err := a.service.Contest(c.Request.Context(), id)
	if err == nil {
		err = contest.CheckAccess(a.trusts(p))
	}
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, contestReply{id, contest.Settings})
}

// readPatch takes a contest's own id in the body too, so that what GET gave
// can be sent back.
func readPatch(c *gin.Context) (string, ranking.Patch, error) {
	p := readParams(c)
	id := p.contestID()
	patch, err := readBody[ranking.Patch](c)
	p.refuse(err)
	if string(patch["contest_id"]) == `"`+id+`"` {
		delete(patch, "contest_id")
	}
	return id, patch, p.err
}

func (a *api) putContest(c *gin.Context) error {
	id, patch, err := readPatch(c)
	if err != nil {
		return err
	}
	contest, created, err := a.service.EnsureContest(c.Request.Context(), id, patch)
	if err != nil {
		return err
	}
	status := http.StatusOK
	if created {
		status = http.StatusCreated
	}
	return reply(c, status, contestReply{id, contest.Settings})
}

func (a *api) patchContest(c *gin.Context) error {
	id, patch, err := readPatch(c)
	if err != nil {
		return err
	}
	contest, err := a.service.Configure(c.Request.Context(), id, patch)
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, contestReply{id, contest.Settings})
}

func (a *api) deleteContest(c *gin.Context) error {
	p := readParams(c)
	id := p.contestID()
	if p.err != nil {
		return p.err
	}
	if err := a.service.DeleteContest(c.Request.Context(), id); err != nil {
		return err
	}
	return noContent(c)
}
