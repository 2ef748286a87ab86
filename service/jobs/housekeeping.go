package jobs

import (
	"context"
	"errors"
	"time"

	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

// housekeepingEvery is how soon the keys of an expired deep board are freed, and how
// soon a contest that an older release has written to gets its list of participants.
const housekeepingEvery = 10 * time.Minute

// keepHouse does the work that belongs to no one contest, and so has no job.
func (r *Runner) keepHouse(ctx context.Context) error {
	if r.cache != nil {
		r.store.CacheFailed(r.cache.DropOrphans(ctx, ""))
	}
	return errors.Join(r.listParticipants(ctx), r.indexNicknames(ctx))
}

// indexNicknames lets a search find the profiles that an older release has stored.
func (r *Runner) indexNicknames(ctx context.Context) (err error) {
	for more := true; more && err == nil && ctx.Err() == nil; {
		step, cancel := store.Within(ctx, store.SlowTimeout)
		more, err = r.db.BackfillNicknames(step)
		cancel()
	}
	return err
}

// listParticipants records who took part in the small contests that an older
// release has written to. Until then an erasure has to search each of those.
func (r *Runner) listParticipants(ctx context.Context) error {
	for after := ""; ; {
		listing, cancel := store.Within(ctx, store.ReadTimeout)
		ids, err := r.db.ContestsToBackfill(listing, after)
		cancel()
		if err != nil || len(ids) == 0 {
			return err
		}
		for _, id := range ids {
			if ctx.Err() != nil {
				return nil
			}
			if _, err := r.store.Write(ctx, id, store.WriteTimeout, (*repository.Tx).BackfillParticipants); err != nil {
				r.log.Debug("a contest's participants are left for later", "contest_id", id, "error", err)
			}
			after = id
		}
	}
}
