package controller

import (
	"net/http"

	"github.com/leaderboard-dev/leaderboard/internal/wire"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

type userRequest struct {
	UserID    wire.Scalar `json:"user_id"`
	Nickname  string      `json:"nickname"`
	AvatarURL string      `json:"avatar_url"`
}

type usersRequest struct {
	Users []userRequest `json:"users"`
}

func (r *userRequest) profile() ranking.Profile {
	return ranking.Profile{Nickname: r.Nickname, AvatarURL: r.AvatarURL}
}

func (r *userRequest) user() (ranking.User, error) {
	id, err := r.UserID.RequiredID("user_id")
	return ranking.User{ID: id, Profile: r.profile()}, err
}

type userReply struct {
	UserID    string `json:"user_id"`
	Nickname  string `json:"nickname,omitzero"`
	AvatarURL string `json:"avatar_url,omitzero"`
}

func (a *api) getUser(c *exchange) error {
	id := c.pathID("user_id")
	if c.invalid != nil {
		return c.invalid
	}
	user, err := a.service.Profiles.User(c.ctx, id)
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, userReply{id, user.Nickname, user.AvatarURL})
}

func (a *api) putUser(c *exchange) error {
	id := c.pathID("user_id")
	body, err := readBody[userRequest](c)
	c.refuse(err)
	c.refuse(checkSameAsPath(body.UserID, id))
	if c.invalid != nil {
		return c.invalid
	}
	return noContent(c, a.service.Profiles.Save(c.ctx, []ranking.User{{ID: id, Profile: body.profile()}}))
}

func (a *api) putUsers(c *exchange) error {
	body, err := readBody[usersRequest](c)
	if err != nil {
		return err
	}
	users, err := parseBatch("users", body.Users, (*userRequest).user)
	if err != nil {
		return err
	}
	if err := a.service.Profiles.Save(c.ctx, users); err != nil {
		return batchError{"users", err}
	}
	return noContent(c, nil)
}

func (a *api) deleteUser(c *exchange) error {
	id := c.pathID("user_id")
	remove := a.service.Profiles.Delete
	if c.flag("erase") {
		remove = a.service.Eraser.Erase
	}
	if c.invalid != nil {
		return c.invalid
	}
	return noContent(c, remove(c.ctx, id))
}
