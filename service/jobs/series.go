package jobs

import (
	"context"

	"github.com/leaderboard-dev/leaderboard/service/series"
)

// seriesPerPoll lets one poll list every series, so that each is found soon after it has fallen behind.
const seriesPerPoll = series.MaxSeries + 1

// A seriesJob keeps a series within 2 s of its sources. It is always due, and
// [Runner.Due] leaves it out while the series is up to date.
type seriesJob struct{ updater *series.Updater }

func (j seriesJob) step(ctx context.Context, partitionID string) (more bool, err error) {
	return j.updater.Step(ctx, partitionID)
}
