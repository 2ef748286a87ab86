package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	json "github.com/go-json-experiment/json/v1"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
	"github.com/leaderboard-dev/leaderboard/service/importer"
)

// A createFlag is --create, with or without settings.
type createFlag struct {
	settings ranking.Patch // nil if the flag is absent
	complete ranking.Patch // those of a new contest, with what other flags and the file add
}

// Decode takes the next argument for the settings only if it opens a JSON
// object, so that a bare --create may stand before the file's name.
func (f *createFlag) Decode(ctx *kong.DecodeContext) error {
	text := "{}"
	next := ctx.Scan.Peek()
	if next.Type == kong.FlagValueToken || strings.HasPrefix(strings.TrimSpace(next.String()), "{") {
		text = ctx.Scan.Pop().String()
	}
	switch text { // An environment variable may give the flag as true or false.
	case "", "false":
		f.settings = nil
		return nil
	case "true":
		text = "{}"
	}
	if err := json.Unmarshal([]byte(text), &f.settings); err != nil || f.settings == nil {
		return errors.New(`the settings must be a JSON object, such as '{"order": "asc", "decimals": 2}'`)
	}
	return nil
}

// findContest returns the contest to check the file against. One that --create
// will make is not stored yet, so that a dry run or a bad file leaves nothing.
func (c *importCommand) findContest(
	ctx context.Context, svc *service.Service,
) (contest *ranking.Partition, isNew bool, err error) {
	settings := c.Create.settings
	if string(settings["contest_id"]) == `"`+c.Contest+`"` { // as GET /contests/{id} gives it
		delete(settings, "contest_id")
	}
	contest, err = svc.Store.Partition(ctx, c.Contest)
	switch {
	case ranking.IsNoContest(err) && settings == nil:
		return nil, false, fmt.Errorf("%w; pass --create to make it", err)
	case ranking.IsNoContest(err):
		contest, err = c.newContest(nil)
		return contest, true, err
	case err != nil:
		return nil, false, err
	}
	if err := c.checkTiebreakFlags(contest); err != nil || settings == nil {
		return contest, false, err
	}
	if settings["tiebreaks"] != nil {
		decimals := map[string]int{}
		for _, t := range contest.Tiebreaks {
			decimals[t.Name] = t.Decimals
		}
		if settings, err = c.withTiebreakFlags(decimals); err != nil {
			return nil, false, err
		}
	}
	contest, _, err = svc.Contests.Ensure(ctx, c.Contest, settings) // It exists, so this only compares the settings.
	return contest, false, err
}

// newContest works out the contest that --create will make, given the decimals that each tie-break needs.
func (c *importCommand) newContest(decimals map[string]int) (contest *ranking.Partition, err error) {
	if c.Create.complete, err = c.withTiebreakFlags(decimals); err != nil {
		return nil, err
	}
	return ranking.FirstPartition(c.Contest, c.Create.complete, ranking.InstantOf(time.Now()))
}

// checkOrder refuses to guess the order of a new contest of times, which cannot
// be changed once it has scores.
func (f *createFlag) checkOrder(checked *importer.Import) error {
	if checked.HasTimes && f.settings["order"] == nil {
		return errors.New(`nothing was loaded: the scores are times, so say which of them win: ` +
			`"order": "asc" in the settings of --create for the lowest, or "desc" for the highest`)
	}
	return nil
}

// createAndLoad deletes the contest again if the log refuses the file before any score is in.
func (c *importCommand) createAndLoad(ctx context.Context, svc *service.Service, checked *importer.Import) error {
	settings := c.Create.complete
	if checked.HasTimes && settings["format"] == nil {
		settings["format"] = json.RawMessage(strconv.Quote(string(ranking.FormatTime)))
	}
	contest, created, err := svc.Contests.Ensure(ctx, c.Contest, settings)
	if err != nil {
		return err
	}
	loadErr := c.load(ctx, checked)
	if !created {
		return loadErr
	}
	if current, err := svc.Store.Partition(context.WithoutCancel(ctx), c.Contest); err == nil && current.IsUnused() {
		if loadErr == nil {
			loadErr = errors.New("nothing was loaded, so the contest was not created")
		}
		return errors.Join(loadErr, svc.Contests.Delete(ctx, c.Contest))
	}
	fmt.Printf("Created contest %s with %s.\n", c.Contest, describeRules(contest))
	return loadErr
}

// describeRules names the settings that are fixed by the first score.
func describeRules(contest *ranking.Partition) string {
	return fmt.Sprintf("order %s, operator %s and decimals %d", contest.Order, contest.Operator, contest.Decimals)
}
