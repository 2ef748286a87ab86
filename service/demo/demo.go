// Package demo invents data: a few contests for a first look, and any number of
// seeded users for benchmarks.
package demo

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/leaderboard-dev/leaderboard/internal/panics"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/contests"
	"github.com/leaderboard-dev/leaderboard/service/profiles"
	"github.com/leaderboard-dev/leaderboard/service/read"
	"github.com/leaderboard-dev/leaderboard/service/store"
	"github.com/leaderboard-dev/leaderboard/service/write"
)

const (
	demoContest = "1"
	demoTitle   = "Demo contest"
	// demoPace lets one row finish moving on the page before the next sets off.
	demoPace = 700 * time.Millisecond
	// turnsPerOvertake makes the season slower, since one overtake changes two rows.
	turnsPerOvertake = 3
	// demoLeaders is about what a screen shows.
	demoLeaders = 15
)

// A Demo is the contest that a first start shows.
type Demo struct {
	store    *store.Store
	contests *contests.Manager
	writer   *write.Writer
	reader   *read.Reader
	profiles *profiles.Profiles
	log      *slog.Logger
}

// New returns a Demo, which writes nothing until it is called.
func New(
	s *store.Store, m *contests.Manager, w *write.Writer, r *read.Reader, p *profiles.Profiles, log *slog.Logger,
) *Demo {
	return &Demo{store: s, contests: m, writer: w, reader: r, profiles: p, log: log}
}

// Prepare creates and fills those of the demo's contests that do not exist. It reports false if contest 1,
// in which the demo keeps scoring, is a real contest. That must get no invented scores.
func (d *Demo) Prepare(ctx context.Context) (bool, error) {
	err := errors.Join(d.prepareRound(ctx, icpcRound()), d.prepareRound(ctx, ctfRound()), d.prepareSeason(ctx))
	if err != nil {
		return false, err
	}
	// Only the title marks the demo, so that a user may try other settings on it.
	title := []byte(strconv.Quote(demoTitle))
	c, created, err := d.contests.Ensure(ctx, demoContest, ranking.Patch{"title": title})
	if ranking.KindOf(err) == ranking.Conflict {
		return false, nil
	}
	if err == nil && (created || c.IsUnused()) {
		err = d.fill(ctx)
	}
	return err == nil, err
}

// prepareContest takes the settings as JSON members. It leaves alone any contest of that id
// that is not empty, or is not the demo's.
func (d *Demo) prepareContest(ctx context.Context, id, title, settings string, drafts []ranking.Draft) error {
	c, _, err := d.contests.Ensure(ctx, id, ranking.Patch{"title": []byte(strconv.Quote(title))})
	if ranking.KindOf(err) == ranking.Conflict || err == nil && !c.IsUnused() {
		return nil
	}
	if err != nil {
		return err
	}
	var patch ranking.Patch
	if err := json.Unmarshal([]byte("{"+settings+"}"), &patch); err != nil {
		return err
	}
	if _, err := d.contests.Configure(ctx, id, patch); err != nil {
		return err
	}
	_, err = d.writer.Submit(ctx, id, ranking.Request{Drafts: drafts, Bulk: true})
	return err
}

// fill writes its events last and in one commit, so a start that was
// interrupted leaves an empty contest, which the next one fills.
func (d *Demo) fill(ctx context.Context) error {
	daily := ranking.Patch{"periods": []byte(`["daily"]`)}
	if _, err := d.contests.Configure(ctx, demoContest, daily); err != nil {
		return err
	}
	users, drafts := invent(d.store.Now())
	if err := d.saveNewUsers(ctx, users); err != nil {
		return err
	}
	_, err := d.writer.Submit(ctx, demoContest, ranking.Request{Drafts: drafts, Bulk: true})
	return err
}

// saveNewUsers keeps the profiles that exist, since all contests share them.
func (d *Demo) saveNewUsers(ctx context.Context, users []ranking.User) error {
	ids := make([]string, len(users))
	for i, u := range users {
		ids[i] = u.ID
	}
	existing, err := d.profiles.Stored(ctx, ids)
	if err != nil || len(existing) == len(users) {
		return err
	}
	return d.profiles.Save(ctx, slices.DeleteFunc(users, func(u ranking.User) bool {
		_, exists := existing[u.ID]
		return exists
	}))
}

// Run keeps scores moving in the demo's contest and in its season until ctx ends.
func (d *Demo) Run(ctx context.Context) {
	for turn := 1; ; turn++ {
		select {
		case <-ctx.Done():
			return
		case <-time.After(demoPace):
		}
		d.try(ctx, d.play)
		if turn%turnsPerOvertake == 0 {
			d.try(ctx, d.overtake)
		}
	}
}

func (d *Demo) try(ctx context.Context, score func(context.Context) error) {
	switch err := panics.Catch(func() error { return score(ctx) }); {
	case errors.Is(err, panics.ErrPanicked):
		d.log.Error("the demo could not score", "error", err)
	case err != nil:
		d.log.Debug("the demo could not score", "error", err)
	}
}

// play lets one of the leaders overtake a few others, where it can be seen.
// A user whom a visitor has added gets no points, and is not chased.
func (d *Demo) play(ctx context.Context) error {
	q := read.Query{ContestID: demoContest, Filter: ranking.Filter{Live: true}, Trusted: true}
	page, err := d.reader.Read(ctx, q, ranking.Window{Limit: demoLeaders})
	if err != nil || page.Contest.Title != demoTitle {
		return err
	}
	rows := slices.DeleteFunc(slices.Clone(page.Rows), func(r read.Row) bool {
		return !strings.HasPrefix(r.UserID, demoUserPrefix)
	})
	if len(rows) < 2 {
		return nil
	}
	chaser := 1 + rand.IntN(len(rows)-1)
	overtaken := max(0, chaser-1-rand.IntN(3))
	draft := ranking.Draft{
		Kind: ranking.KindScore, UserID: rows[chaser].UserID, Task: demoTasks[rand.IntN(len(demoTasks))],
		Score: ranking.Decimal{Units: rows[overtaken].Score - rows[chaser].Score + 1 + rand.Int64N(30)},
	}
	_, err = d.writer.Submit(ctx, demoContest, ranking.Request{Drafts: []ranking.Draft{draft}})
	return err
}
