package jobs

import (
	"context"

	"github.com/leaderboard-dev/leaderboard/service/partition"
)

// A spreadJob takes a change from a contest's first partition to the others, all in one
// step. The contest cannot be read until that is done.
type spreadJob struct{ spreader *partition.Spreader }

func (j spreadJob) step(ctx context.Context, partitionID string) (more bool, err error) {
	return false, j.spreader.Step(ctx, partitionID)
}
