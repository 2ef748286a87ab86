package series

import (
	"context"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/internal/store"
)

// MaxSeries bounds what every instance polls.
const MaxSeries = 20_000

func (u *Updater) sourcesOf(ctx context.Context, series *ranking.Contest) (map[string]*ranking.Contest, error) {
	ids := make([]string, len(series.Sources))
	for i, source := range series.Sources {
		ids[i] = source.ContestID
	}
	ctx, cancel := store.Within(ctx, store.ReadTimeout)
	defer cancel()
	return u.db.ContestsByID(ctx, ids)
}

// CheckSources refuses a series whose sources cannot be summed. It looks at other
// contests, so it must come before the transaction that stores the series. A source
// that is deleted or made private later counts as empty.
func (u *Updater) CheckSources(ctx context.Context, series *ranking.Contest) error {
	if !series.IsSeries() {
		return nil
	}
	contests, err := u.sourcesOf(ctx, series)
	if err != nil {
		return err
	}
	for _, source := range series.Sources {
		if contests[source.ContestID] == nil {
			return ranking.InvalidField("sources", "names %s, which does not exist; create it first", source.ContestID)
		}
		if _, err := series.SourceBoard(source, contests[source.ContestID], u.store.Now()); ranking.KindOf(err) == ranking.Invalid {
			return err
		}
	}
	return u.checkAmongOtherSeries(ctx, series.ID)
}

// CheckThawed refuses to seal a series while a freeze hides scores of a source from it.
func (u *Updater) CheckThawed(ctx context.Context, series *ranking.Contest) error {
	contests, err := u.sourcesOf(ctx, series)
	for _, source := range series.Sources {
		from := contests[source.ContestID]
		if from == nil || !from.IsFrozen(u.store.Now()) {
			continue
		}
		if board, err := series.SourceBoard(source, from, u.store.Now()); err == nil && board.View == ranking.Frozen {
			return ranking.Conflict.Errorf("frozen", "the source %s is frozen, so the series is not the result; thaw that first", from.ID)
		}
	}
	return err
}

func (u *Updater) checkAmongOtherSeries(ctx context.Context, contestID string) error {
	others, err := u.All(ctx)
	if others[contestID] == nil && len(others) >= MaxSeries {
		return ranking.Conflict.Errorf("too_many_series", "there are already %d series; delete one that has ended", MaxSeries)
	}
	for _, other := range others {
		if slices.ContainsFunc(other.Sources, func(source ranking.SeriesSource) bool { return source.ContestID == contestID }) {
			return ranking.InvalidField("sources", "would make a series of %s, which is a source of %s", contestID, other.ID)
		}
	}
	return err
}
