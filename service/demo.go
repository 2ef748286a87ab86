package service

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

const (
	demoContest = "1"
	demoTitle   = "Demo contest"
	// demoPace lets one row finish moving on the page before the next sets off.
	demoPace = 700 * time.Millisecond
	// demoLeaders is about what a screen shows.
	demoLeaders = 15
)

// PrepareDemo fills the demo's contest if it does not exist. It reports false
// if that id belongs to a real contest, which must get no invented scores.
func (s *Service) PrepareDemo(ctx context.Context) (bool, error) {
	// Only the title marks the demo, so that a user may try other settings on it.
	title := json.RawMessage(strconv.Quote(demoTitle))
	c, created, err := s.EnsureContest(ctx, demoContest, ranking.Patch{"title": title})
	if ranking.KindOf(err) == ranking.Conflict {
		return false, nil
	}
	if err == nil && (created || c.Seq == 0) {
		err = s.fillDemo(ctx)
	}
	return err == nil, err
}

// fillDemo writes its events last and in one commit, so a start that was
// interrupted leaves an empty contest, which the next one fills.
func (s *Service) fillDemo(ctx context.Context) error {
	if _, err := s.Configure(ctx, demoContest, ranking.Patch{"periods": json.RawMessage(`["daily"]`)}); err != nil {
		return err
	}
	users, drafts := demoCast(s.now())
	if err := s.saveNewUsers(ctx, users); err != nil {
		return err
	}
	_, err := s.Submit(ctx, demoContest, ranking.Request{Drafts: drafts, Bulk: true})
	return err
}

// saveNewUsers keeps the profiles that exist, since all contests share them.
func (s *Service) saveNewUsers(ctx context.Context, users []ranking.User) error {
	ids := make([]string, len(users))
	for i, u := range users {
		ids[i] = u.ID
	}
	existing, err := s.readProfiles(ctx, ids)
	if err != nil || len(existing) == len(users) {
		return err
	}
	return s.SaveUsers(ctx, slices.DeleteFunc(users, func(u ranking.User) bool {
		_, exists := existing[u.ID]
		return exists
	}))
}

// RunDemo keeps scores moving in the demo's contest until ctx ends.
func (s *Service) RunDemo(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(demoPace):
		}
		if err := s.playDemo(ctx); err != nil {
			s.log.Debug("the demo could not score", "error", err)
		}
	}
}

// playDemo lets one of the leaders overtake a few others, where it can be seen.
// A user whom a visitor has added gets no points, and is not chased.
func (s *Service) playDemo(ctx context.Context) error {
	q := BoardQuery{ContestID: demoContest, Filter: ranking.Filter{Live: true}, Trusted: true}
	page, err := s.Read(ctx, q, ranking.Window{Limit: demoLeaders})
	if err != nil || page.Contest.Title != demoTitle {
		return err
	}
	rows := slices.DeleteFunc(slices.Clone(page.Rows), func(r Row) bool { return !strings.HasPrefix(r.UserID, demoUserPrefix) })
	if len(rows) < 2 {
		return nil
	}
	chaser := 1 + rand.IntN(len(rows)-1)
	overtaken := max(0, chaser-1-rand.IntN(3))
	draft := ranking.Draft{
		Kind: ranking.KindScore, UserID: rows[chaser].UserID, Task: demoTasks[rand.IntN(len(demoTasks))],
		Score: ranking.Decimal{Units: rows[overtaken].Score - rows[chaser].Score + 1 + rand.Int64N(30)},
	}
	_, err = s.Submit(ctx, demoContest, ranking.Request{Drafts: []ranking.Draft{draft}})
	return err
}
