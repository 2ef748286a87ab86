package contests

import (
	"context"
	"time"

	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// jobHeadStart is how long a request works on the job that it has caused.
const jobHeadStart = 2 * time.Second

// startJob works for a moment on a job of some partitions, in order, so that for a small
// contest it is done before the reply.
func (m *Manager) startJob(ctx context.Context, kind repository.JobKind, partitionIDs ...string) {
	ctx, cancel := store.WithOwnTimeout(ctx, jobHeadStart)
	defer cancel()
	for _, id := range partitionIDs {
		// The job is stored, so what fails or is left over is done in the background.
		_ = m.jobs.Finish(ctx, kind, id)
	}
}
