package controller

import (
	"errors"
	"net/http"

	"github.com/leaderboard-dev/leaderboard/internal/wire"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

// An entrantRequest changes only the fields that it gives. A field that is null counts as absent.
type entrantRequest struct {
	UserID    wire.Scalar   `json:"user_id"`
	Divisions []wire.Scalar `json:"divisions"`
	Name      *string       `json:"name"`
	Listed    *bool         `json:"listed"`
	Unranked  *bool         `json:"unranked"`
}

type entrantsRequest struct {
	Entrants []entrantRequest `json:"entrants"`
}

// draftsFor returns an event for each field.
func (r *entrantRequest) draftsFor(c *exchange, userID string) (drafts []ranking.Draft, err error) {
	if (r.Divisions != nil || r.Unranked != nil) && !c.may(RoleAdmin) {
		return nil, forbidden("divisions and unranked need the role admin")
	}
	if r.Divisions != nil {
		d := ranking.Draft{Kind: ranking.KindDivision, UserID: userID, Divisions: make([]string, len(r.Divisions))}
		for i, item := range r.Divisions {
			if d.Divisions[i], err = item.RequiredID("each of divisions"); err != nil {
				return nil, err
			}
		}
		drafts = append(drafts, d)
	}
	if r.Name != nil {
		drafts = append(drafts, ranking.Draft{Kind: ranking.KindName, UserID: userID, Name: *r.Name})
	}
	if r.Unranked != nil { // This comes first, since where lower wins only an unranked entrant may be listed.
		kind := ranking.KindRerank
		if *r.Unranked {
			kind = ranking.KindUnrank
		}
		drafts = append(drafts, ranking.Draft{Kind: kind, UserID: userID})
	}
	if r.Listed != nil {
		kind := ranking.KindUnlist
		if *r.Listed {
			kind = ranking.KindList
		}
		drafts = append(drafts, ranking.Draft{Kind: kind, UserID: userID})
	}
	if drafts == nil {
		return nil, ranking.InvalidField("divisions, name, listed or unranked", `is required; [], "" and false take each away`)
	}
	return drafts, nil
}

func (a *api) putEntrant(c *exchange) error {
	id := c.contestID()
	userID := c.pathID("user_id")
	body, err := readBody[entrantRequest](c)
	c.refuse(err)
	c.refuse(checkSameAsPath(body.UserID, userID))
	drafts, err := body.draftsFor(c, userID)
	c.refuse(err)
	if c.invalid != nil {
		return c.invalid
	}
	_, err = a.service.Writer.Submit(c.ctx, id, ranking.Request{Drafts: drafts, KeyLabel: c.keyLabel()})
	return noContent(c, err)
}

func (a *api) putEntrants(c *exchange) error {
	id := c.contestID()
	body, err := readBody[entrantsRequest](c)
	c.refuse(err)
	lists, err := parseBatch("entrants", body.Entrants, func(r *entrantRequest) ([]ranking.Draft, error) {
		userID, err := r.UserID.RequiredID("user_id")
		if err != nil {
			return nil, err
		}
		return r.draftsFor(c, userID)
	})
	c.refuse(err)
	if c.invalid != nil {
		return c.invalid
	}
	request := ranking.Request{KeyLabel: c.keyLabel()}
	var itemOfDraft []int
	for i, drafts := range lists {
		for _, d := range drafts {
			request.Drafts = append(request.Drafts, d)
			itemOfDraft = append(itemOfDraft, i)
		}
	}
	_, err = a.service.Writer.Submit(c.ctx, id, request)
	if refused, ok := errors.AsType[*ranking.ItemError](err); ok {
		return batchError{"entrants", &ranking.ItemError{Index: itemOfDraft[refused.Index], Err: refused.Err}}
	}
	return noContent(c, err)
}

type entrantReply struct {
	UserID       string   `json:"user_id"`
	Name         string   `json:"name,omitzero"`
	Divisions    []string `json:"divisions"`
	Listed       bool     `json:"listed"`
	Hidden       bool     `json:"hidden"`
	Unranked     bool     `json:"unranked,omitzero"`
	Disqualified []string `json:"disqualified,omitempty"`
}

type entrantsReply struct {
	Entrants   []entrantReply `json:"entrants"`
	NextCursor string         `json:"next_cursor,omitzero"`
}

func replyOfEntrant(r ranking.Record) entrantReply {
	return entrantReply{
		UserID: r.UserID, Name: r.Name, Divisions: r.Divisions,
		Listed: r.IsListed(), Hidden: r.Hidden, Unranked: r.Unranked, Disqualified: r.Disqualified,
	}
}

func (a *api) getEntrant(c *exchange) error {
	id := c.contestID()
	userID := c.pathID("user_id")
	if c.invalid != nil {
		return c.invalid
	}
	found, err := a.service.Feed.Entrants(c.ctx, id, userID, 1)
	if err != nil {
		return err
	}
	if len(found) == 0 || found[0].UserID != userID {
		return ranking.NotFound.Errorf("entrant_not_found",
			"user %q has no name or division in this contest, and is not listed, unranked, hidden or disqualified", userID)
	}
	return reply(c, http.StatusOK, replyOfEntrant(found[0]))
}

// listEntrants serves a page of entrants. Its cursor holds the first id of the next page, and not the last
// of this.
func (a *api) listEntrants(c *exchange) error {
	id := c.contestID()
	from := c.afterID()
	limit := c.limit(maxLimit)
	if c.invalid != nil {
		return c.invalid
	}
	found, err := a.service.Feed.Entrants(c.ctx, id, from, limit+1)
	if err != nil {
		return err
	}
	var list entrantsReply
	for _, r := range found[:min(limit, len(found))] {
		list.Entrants = append(list.Entrants, replyOfEntrant(r))
	}
	if len(found) > limit {
		list.NextCursor = wire.IDCursor(found[limit].UserID)
	}
	return reply(c, http.StatusOK, list)
}
