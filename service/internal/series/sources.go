package series

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/internal/store"
)

// MaxSeries bounds what every instance polls.
const MaxSeries = 20_000

// maxSourceLogs bounds the partitions of all the sources of one series, which has a cursor in each.
const maxSourceLogs = 1024

// sourcesOf returns all the partitions of a series' sources.
func (u *Updater) sourcesOf(ctx context.Context, series *ranking.Contest) (map[string]*ranking.Contest, error) {
	ids := make([]string, len(series.Sources))
	for i, source := range series.Sources {
		ids[i] = source.ContestID
	}
	ctx, cancel := store.Within(ctx, store.ReadTimeout)
	defer cancel()
	return withPartitions(ctx, ids, u.db.ContestsByID)
}

// withPartitions reads contests, and then the further partitions of those that have any.
func withPartitions(
	ctx context.Context, ids []string, read func(context.Context, []string) (map[string]*ranking.Contest, error),
) (map[string]*ranking.Contest, error) {
	contests, err := read(ctx, ids)
	var further []string
	for _, c := range contests {
		if c != nil {
			further = append(further, c.PartitionIDs()[1:]...)
		}
	}
	if len(further) == 0 {
		return contests, err
	}
	partitions, laterErr := read(ctx, further)
	if partitions == nil {
		return nil, laterErr
	}
	maps.Copy(contests, partitions)
	return contests, cmp.Or(err, laterErr)
}

// logsOf repeats each source of a series for each of its partitions, under that partition's id.
// Every user is in one of them, so their sum is that over the sources.
func logsOf(series *ranking.Contest, contests map[string]*ranking.Contest) (logs []ranking.SeriesSource) {
	for _, source := range series.Sources {
		ids := []string{source.ContestID}
		if from := contests[source.ContestID]; from != nil {
			ids = from.PartitionIDs()
		}
		for _, source.ContestID = range ids {
			logs = append(logs, source)
		}
	}
	return logs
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
	if len(logsOf(series, contests)) > maxSourceLogs {
		return ranking.InvalidField("sources", "may have at most %d partitions in all", maxSourceLogs)
	}
	return u.checkAmongOtherSeries(ctx, series.ID)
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
