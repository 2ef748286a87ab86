package series

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"

	json "github.com/go-json-experiment/json/v1"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// MaxSeries bounds what every instance polls.
const MaxSeries = 20_000

// maxSourceLogs bounds the partitions of all the sources of one series, which has a cursor in each.
const maxSourceLogs = 1024

// sourcesOf returns all the partitions of a series' sources.
func (u *Updater) sourcesOf(ctx context.Context, series *ranking.Partition) (map[string]*ranking.Partition, error) {
	ids := make([]string, len(series.Sources))
	for i, source := range series.Sources {
		ids[i] = source.ContestID
	}
	ctx, cancel := store.WithOwnTimeout(ctx, store.ReadTimeout)
	defer cancel()
	return withPartitions(ctx, ids, u.db.PartitionsWithoutTasks)
}

// withPartitions reads contests, and then the further partitions of those that have any.
func withPartitions(
	ctx context.Context, ids []string, read func(context.Context, []string) (map[string]*ranking.Partition, error),
) (map[string]*ranking.Partition, error) {
	contests, err := read(ctx, ids)
	var further []string
	for _, p := range contests {
		if p != nil {
			further = append(further, p.PartitionIDs()[1:]...)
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

// logsOf returns the logs that a series reads: a copy of each source for each of its partitions, with that
// partition's id. A user is in only one partition of a source, so the sum over the logs is the sum over
// the sources.
func logsOf(series *ranking.Partition, contests map[string]*ranking.Partition) (logs []ranking.SeriesSource) {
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

// WithOrder adds an order to a patch that gives sources or points and none: desc with points, and otherwise that of
// the sources. A contest that has an order of its own keeps it, unless it is a series that gains or loses its points.
func (u *Updater) WithOrder(ctx context.Context, before ranking.Settings, patch ranking.Patch) (ranking.Patch, error) {
	restoresDefault := string(patch["order"]) == "null"
	if !restoresDefault && (patch["order"] != nil || patch["sources"] == nil && patch["points"] == nil) {
		return patch, nil
	}
	next, err := before.With(patch)
	if err != nil || !next.IsSeries() {
		return patch, err
	}
	kept := !restoresDefault && before.Order != ranking.DefaultSettings().Order
	if before.IsSeries() {
		kept = !restoresDefault && before.HasPlacePoints() == next.HasPlacePoints()
	}
	order := ranking.Descending
	switch {
	case !next.HasPlacePoints():
		contests, err := u.sourcesOf(ctx, &ranking.Partition{Settings: next})
		if err != nil {
			return nil, err
		}
		if order, err = before.OrderOver(contestsOf(next.Sources, contests), kept); err != nil {
			return nil, err
		}
	case kept:
		order = before.Order
	}
	patch = maps.Clone(patch)
	patch["order"], err = json.Marshal(order)
	return patch, err
}

// WithFormat makes a new series that adds up times show times, with the most decimals that a source has.
// It leaves alone what the patch names.
func (u *Updater) WithFormat(ctx context.Context, patch ranking.Patch) (ranking.Patch, error) {
	next, err := ranking.DefaultSettings().With(patch)
	if err != nil || !next.IsSeries() || next.HasPlacePoints() {
		return patch, err
	}
	contests, err := u.sourcesOf(ctx, &ranking.Partition{Settings: next})
	if err != nil {
		return nil, err
	}
	decimals := 0
	for _, from := range contestsOf(next.Sources, contests) {
		if from.Format != ranking.FormatTime {
			return patch, nil
		}
		decimals = max(decimals, from.Decimals)
	}
	filled := ranking.Patch{"format": []byte(strconv.Quote(string(ranking.FormatTime))), "decimals": []byte(strconv.Itoa(decimals))}
	maps.Copy(filled, patch)
	return filled, nil
}

// contestsOf returns the contests of those sources that exist.
func contestsOf(sources []ranking.SeriesSource, contests map[string]*ranking.Partition) (found []*ranking.Partition) {
	for _, source := range sources {
		if from := contests[source.ContestID]; from != nil {
			found = append(found, from)
		}
	}
	return found
}

// CheckSources refuses a series whose sources cannot be summed. It looks at other
// contests, so it must come before the transaction that stores the series. It checks the series' cells
// only if those are new, so that what a source has changed since cannot keep the series from going private.
func (u *Updater) CheckSources(ctx context.Context, series *ranking.Partition, hasNewCells bool) error {
	if !series.IsSeries() {
		return nil
	}
	contests, err := u.sourcesOf(ctx, series)
	if err != nil {
		return err
	}
	for _, source := range series.Sources {
		_, err := series.SourceBoard(source, contests[source.ContestID], u.store.Now())
		if ranking.KindOf(err) == ranking.Gone {
			return ranking.Invalid.Errorf("invalid_field", "%v", err)
		}
		if ranking.KindOf(err) == ranking.Invalid {
			return err
		}
	}
	if hasNewCells {
		if err := cmp.Or(series.CheckCellIDs(), series.CheckCarried(contestsOf(series.Sources, contests))); err != nil {
			return err
		}
	}
	s := step{Updater: u, series: series}
	s.survey = s.surveyOf(contests)
	if len(s.logs) > maxSourceLogs {
		return ranking.InvalidField("sources", "may have at most %d partitions in all", maxSourceLogs)
	}
	if err := u.checkAmongOtherSeries(ctx, series.ID); err != nil || s.waits || series.HasPlacePoints() {
		return err
	}
	if err := s.checkExtremes(ctx); !errors.Is(err, errOutdated) {
		return err
	}
	return nil
}

// checkExtremes sums the first and the last user of each source, whose sums are the
// likeliest to be too large. If another user's sum is too large, the series halts later.
func (s *step) checkExtremes(ctx context.Context) error {
	users := map[string]bool{}
	for _, source := range s.logs {
		err := s.snapshot(ctx, source.ContestID, func(snapshot *repository.Snapshot) error {
			board, _, err := s.boardOf(source, snapshot.Partition)
			if err != nil {
				return errOutdated
			}
			ends, err := firstAndLast(snapshot, board)
			for _, e := range ends {
				users[e.UserID] = true
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	sums, err := s.sums(ctx, slices.Sorted(maps.Keys(users)))
	if err != nil {
		return err
	}
	for _, sum := range sums {
		if _, err := s.series.DraftsForSum(&ranking.Record{}, sum); err != nil {
			return err
		}
	}
	return nil
}

// firstAndLast returns the first and the last entry of a board, or nothing if it is empty.
func firstAndLast(snapshot *repository.Snapshot, board ranking.Board) ([]ranking.Entry, error) {
	standing, err := snapshot.Standing(board)
	if err != nil || standing.Total() == 0 {
		return nil, err
	}
	ends, err := standing.List([]ranking.Stretch{{Limit: 1}, {Position: standing.Total() - 1, Limit: 1}})
	return slices.Concat(ends...), err
}

func (u *Updater) checkAmongOtherSeries(ctx context.Context, contestID string) error {
	others, err := u.All(ctx)
	if others[contestID] == nil && len(others) >= MaxSeries {
		return ranking.Conflict.Errorf("too_many_series",
			"there are already %d series; delete one that has ended", MaxSeries)
	}
	isThis := func(source ranking.SeriesSource) bool { return source.ContestID == contestID }
	for _, other := range others {
		if slices.ContainsFunc(other.Sources, isThis) {
			return ranking.InvalidField("sources",
				"would make a series of %s, which is a source of %s", contestID, other.ID)
		}
	}
	return err
}
