package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/importer/results"
)

// An entrant is what a file says of a user, apart from their results.
type entrant struct {
	userID, nickname, name string
	divisions              []string
}

// update takes in the user's next row. A blank changes nothing.
func (e *entrant) update(row results.Row) {
	e.userID = row.Draft.UserID
	e.nickname = cmp.Or(row.Nickname, e.nickname)
	e.name = cmp.Or(row.Name, e.name)
	if row.Divisions != nil {
		e.divisions = row.Divisions
	}
}

// entrantsOf returns one for each user of whom some rows say anything.
func entrantsOf(events []pendingEvent) (entrants []entrant) {
	places := map[string]int{}
	for _, event := range events {
		if event.Nickname == "" && event.Name == "" && event.Divisions == nil {
			continue
		}
		place, isKnown := places[event.Draft.UserID]
		if !isKnown {
			place = len(entrants)
			places[event.Draft.UserID] = place
			entrants = append(entrants, entrant{})
		}
		entrants[place].update(event.Row)
	}
	return entrants
}

// saveEntrants stores names, divisions and nicknames. What is unchanged adds no event.
func (l *loader) saveEntrants(ctx context.Context, entrants []entrant) error {
	var names, divisions []ranking.Draft
	nicknames := map[string]string{}
	for _, e := range entrants {
		if e.name != "" {
			names = append(names, ranking.Draft{Kind: ranking.KindName, UserID: e.userID, Name: e.name})
		}
		if e.divisions != nil {
			division := ranking.Draft{Kind: ranking.KindDivision, UserID: e.userID, Divisions: e.divisions}
			divisions = append(divisions, division)
		}
		if e.nickname != "" {
			nicknames[e.userID] = e.nickname
		}
	}
	for _, drafts := range [...][]ranking.Draft{names, divisions} {
		if err := l.submitStatus(ctx, drafts); err != nil {
			return err
		}
	}
	return l.importer.saveNicknames(ctx, nicknames)
}

// submitStatus commits events about users. It halves them if those users' logs are too long to replay together.
func (l *loader) submitStatus(ctx context.Context, drafts []ranking.Draft) error {
	if len(drafts) == 0 {
		return nil
	}
	_, err := l.importer.writer.Submit(ctx, l.contest.ID, l.request(drafts))
	if half := len(drafts) / 2; half > 0 && errors.Is(err, ranking.ErrReplayTooLarge) {
		if err := l.submitStatus(ctx, drafts[:half]); err != nil {
			return err
		}
		return l.submitStatus(ctx, drafts[half:])
	}
	// Its index is in these drafts, and must not be taken for that of a row.
	if refusal, isRefused := errors.AsType[*ranking.ItemError](err); isRefused {
		return fmt.Errorf("the entrant %q cannot be changed: %w", drafts[refusal.Index].UserID, refusal.Err)
	}
	return err
}

// saveNicknames stores those that are new, and keeps each user's avatar.
func (i *Importer) saveNicknames(ctx context.Context, nicknames map[string]string) error {
	if len(nicknames) == 0 {
		return nil
	}
	ids := slices.Sorted(maps.Keys(nicknames))
	byUser, err := i.profiles.Stored(ctx, ids)
	if err != nil {
		return err
	}
	var changed []ranking.User
	for _, id := range ids {
		if profile := byUser[id]; profile.Nickname != nicknames[id] {
			profile.Nickname = nicknames[id]
			changed = append(changed, ranking.User{ID: id, Profile: profile})
		}
	}
	if len(changed) == 0 {
		return nil
	}
	return i.profiles.Save(ctx, changed)
}
