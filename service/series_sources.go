package service

import (
	"context"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// maxSeries bounds what every instance polls.
const maxSeries = 20_000

func (s *Service) sourcesOf(ctx context.Context, series *ranking.Contest) (map[string]*ranking.Contest, error) {
	ids := make([]string, len(series.Sources))
	for i, source := range series.Sources {
		ids[i] = source.ContestID
	}
	ctx, cancel := within(ctx, readTimeout)
	defer cancel()
	return s.db.ContestsByID(ctx, ids)
}

// checkSources refuses a series whose sources cannot be followed. It looks at
// other contests, so it is done before the transaction and not under its lock;
// a source that goes bad later counts as empty.
func (s *Service) checkSources(ctx context.Context, series *ranking.Contest) error {
	if !series.IsSeries() {
		return nil
	}
	contests, err := s.sourcesOf(ctx, series)
	if err != nil {
		return err
	}
	for _, source := range series.Sources {
		if contests[source.ContestID] == nil {
			return ranking.InvalidField("sources", "names %s, which does not exist; create it first", source.ContestID)
		}
		if _, err := series.SourceBoard(source, contests[source.ContestID], s.now()); ranking.KindOf(err) == ranking.Invalid {
			return err
		}
	}
	return s.checkAmongOtherSeries(ctx, series.ID)
}

func (s *Service) checkAmongOtherSeries(ctx context.Context, contestID string) error {
	others, err := s.allSeries(ctx)
	if others[contestID] == nil && len(others) >= maxSeries {
		return ranking.Conflict.Errorf("too_many_series", "there are already %d series; delete one that has ended", maxSeries)
	}
	for _, other := range others {
		if slices.ContainsFunc(other.Sources, func(source ranking.Source) bool { return source.ContestID == contestID }) {
			return ranking.InvalidField("sources", "would make a series of %s, which is a source of %s", contestID, other.ID)
		}
	}
	return err
}
