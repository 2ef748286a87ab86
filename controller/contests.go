package controller

import (
	"context"
	"net/http"

	"github.com/leaderboard-dev/leaderboard/internal/wire"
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

func (a *api) listContests(c *exchange) error {
	text := c.searchText()
	limit := c.limit(defaultContestsLimit)
	after := c.afterID()
	var private []string
	if c.flag("private") {
		a.identifyReader(c)
		if len(c.grants) == 0 {
			return ranking.NeedsReadKey("private=true")
		}
		private = c.grants.Patterns(RoleView)
	}
	if c.invalid != nil {
		return c.invalid
	}
	contests, last, err := a.service.Contests.Search(c.ctx, text, private, after, limit)
	if err != nil {
		return err
	}
	list := contestsReply{NextCursor: wire.IDCursor(last)}
	for _, contest := range contests {
		r := contestReply{contest.ID, contest.Settings}
		r.Tasks, r.TaskOrder = nil, nil // One contest's tasks may be longer than all the rest of the list.
		list.Contests = append(list.Contests, r)
	}
	return reply(c, http.StatusOK, list)
}

func (a *api) getContest(c *exchange) error {
	id := c.contestID()
	if c.invalid != nil {
		return c.invalid
	}
	a.identifyReader(c)
	contest, err := a.service.Store.Partition(c.ctx, id)
	if err == nil {
		err = contest.CheckAccess(c.may(RoleView))
	}
	if err != nil {
		return err
	}
	r := contestReply{id, contest.Settings}
	now := a.service.Store.Now()
	r.Tasks = contest.ShownTasks(c.may(RoleRead), now)
	// The order would reveal the tasks before the start.
	if !c.may(RoleRead) && r.StartsAt != nil && now < *r.StartsAt {
		r.TaskOrder = nil
	}
	return reply(c, http.StatusOK, r)
}

// readPatch reads the contest's id from the path and its settings from the body. The body may repeat the
// id, so that the reply to a GET can be sent back.
func readPatch(c *exchange) (string, ranking.Patch, error) {
	id := c.contestID()
	patch, err := readBody[ranking.Patch](c)
	c.refuse(err)
	if string(patch["contest_id"]) == `"`+id+`"` {
		delete(patch, "contest_id")
	}
	c.refuse(c.checkSources(patch))
	return id, patch, c.invalid
}

func (a *api) putContest(c *exchange) error {
	id, patch, err := readPatch(c)
	if err != nil {
		return err
	}
	contest, created, err := a.service.Contests.Ensure(c.ctx, id, patch)
	if err != nil {
		return err
	}
	status := http.StatusOK
	if created {
		status = http.StatusCreated
	}
	return reply(c, status, contestReply{id, contest.Settings})
}

func (a *api) patchContest(c *exchange) error {
	id, patch, err := readPatch(c)
	if err != nil {
		return err
	}
	if err := a.checkGoingPrivate(c, id, patch); err != nil {
		return err
	}
	contest, err := a.service.Contests.Configure(c.ctx, id, patch)
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, contestReply{id, contest.Settings})
}

func (a *api) deleteContest(c *exchange) error {
	id := c.contestID()
	if c.invalid != nil {
		return c.invalid
	}
	return noContent(c, a.service.Contests.Delete(c.ctx, id))
}

// sealing handles the routes that seal and unseal.
func sealing(change func(ctx context.Context, contestID, period, keyLabel string) error) handler {
	return func(c *exchange) error {
		id := c.contestID()
		period := c.text("period")
		if c.invalid != nil {
			return c.invalid
		}
		return noContent(c, change(c.ctx, id, period, c.keyLabel()))
	}
}
