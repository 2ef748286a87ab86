package controller

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

type userRequest struct {
	UserID    scalar `json:"user_id"`
	Nickname  string `json:"nickname"`
	AvatarURL string `json:"avatar_url"`
}

type usersRequest struct {
	Users []userRequest `json:"users"`
}

func (r *userRequest) profile() ranking.Profile {
	return ranking.Profile{Nickname: r.Nickname, AvatarURL: r.AvatarURL}
}

func (r *userRequest) user() (ranking.User, error) {
	id, err := r.UserID.requiredID("user_id")
	return ranking.User{ID: id, Profile: r.profile()}, err
}

type userReply struct {
	UserID    string `json:"user_id"`
	Nickname  string `json:"nickname,omitzero"`
	AvatarURL string `json:"avatar_url,omitzero"`
}

func (a *api) getUser(c *gin.Context) error {
	p := readParams(c)
	id := p.pathID("user_id")
	if p.err != nil {
		return p.err
	}
	user, err := a.service.User(c.Request.Context(), id)
	if err != nil {
		return err
	}
	return reply(c, http.StatusOK, userReply{id, user.Nickname, user.AvatarURL})
}

func (a *api) putUser(c *gin.Context) error {
	p := readParams(c)
	id := p.pathID("user_id")
	body, err := readBody[userRequest](c)
	p.refuse(err)
	if body.UserID.given() && body.UserID.text != id {
		p.refuse(ranking.InvalidField("user_id", "differs from the path; leave it out"))
	}
	if p.err != nil {
		return p.err
	}
	if err := a.service.SaveUsers(c.Request.Context(), []ranking.User{{ID: id, Profile: body.profile()}}); err != nil {
		return err
	}
	return noContent(c)
}

func (a *api) putUsers(c *gin.Context) error {
	body, err := readBody[usersRequest](c)
	if err != nil {
		return err
	}
	users, err := parseBatch("users", body.Users, (*userRequest).user)
	if err != nil {
		return err
	}
	if err := a.service.SaveUsers(c.Request.Context(), users); err != nil {
		return batchError{"users", err}
	}
	return noContent(c)
}

func (a *api) deleteUser(c *gin.Context) error {
	p := readParams(c)
	id := p.pathID("user_id")
	remove := a.service.DeleteUser
	if p.flag("erase") {
		remove = a.service.Erase
	}
	if p.err != nil {
		return p.err
	}
	if err := remove(c.Request.Context(), id); err != nil {
		return err
	}
	return noContent(c)
}
