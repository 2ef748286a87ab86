package jobs

import (
	"context"
	"time"
)

// dropOrphansEvery is how soon the keys of an expired deep board are freed.
const dropOrphansEvery = 10 * time.Minute

// dropOrphans frees the boards in Redis that no reader can reach. That work belongs
// to no one contest, and so is not a job.
func (r *Runner) dropOrphans(ctx context.Context) {
	if r.cache != nil {
		r.store.CacheFailed(r.cache.DropOrphans(ctx, ""))
	}
}
