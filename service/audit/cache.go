package audit

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/repository/ranges"
)

// A cache that is not at the database's version is compared again up to cacheTries times, after a pause.
const cacheTries, cachePause = 20, 10 * time.Millisecond

var errCacheBehind = errors.New("the cache is at another version")

func (a run) checkCache(ctx context.Context, boards []ranking.Board) error {
	for _, b := range boards {
		fault, err := a.cacheFault(ctx, b)
		if err != nil && !a.Mend {
			return fmt.Errorf("compare the cache: %w", err)
		}
		if err != nil { // The cache is dropped below, which repairs this too.
			a.Report(fmt.Sprintf("board %s: the cache cannot be compared: %v", b, err))
			break
		}
		if fault != "" {
			a.Report(fmt.Sprintf("board %s: the cache %s", b, fault))
		}
	}
	if !a.Mend {
		return nil
	}
	if err := a.cache.Drop(ctx, a.partitionID); err != nil {
		return fmt.Errorf("drop the cache: %w", err)
	}
	return nil
}

// cacheFault says how a cached board first differs from the stored one, or is "".
// A cache that stays behind is no fault, as it is not served.
func (a run) cacheFault(ctx context.Context, b ranking.Board) (fault string, err error) {
	from := ranges.Everything.From
	for tries := 0; fault == "" && from != ranges.Everything.To && ctx.Err() == nil; {
		if tries == cacheTries {
			a.log.Warn("a board's cache stayed behind the database, so not all of it was compared",
				"contest_id", a.partitionID, "board", b)
			break
		}
		// A deep board that has missed a commit will be served once it has caught up, so it must be checked.
		if err := a.backfills.CatchUp(ctx, a.partitionID, b); err != nil && !errors.Is(err, cache.ErrBackfillBroken) {
			return "", err
		}
		// Writes are held off. Otherwise Redis and the database might never be seen at the same version.
		err := a.store.ReadLocked(ctx, a.partitionID, func(snapshot *repository.Snapshot) error {
			st, err := snapshot.Standing(b)
			if err == nil && from == ranges.Everything.From {
				fault, err = a.topFault(ctx, st)
			}
			if err == nil && fault == "" {
				fault, from, err = a.depthFault(ctx, st, from)
			}
			return err
		})
		if errors.Is(err, errCacheBehind) {
			tries++
			time.Sleep(cachePause)
			continue
		}
		if err != nil {
			return "", err
		}
		tries = 0
	}
	return fault, context.Cause(ctx)
}

func (a run) topFault(ctx context.Context, st *repository.Standing) (string, error) {
	p := st.Partition
	head, cached, err := a.cache.Top(ctx, p.ID, st.Board)
	if err != nil || cached == nil {
		return "", err
	}
	if head.Partition.Version != p.Version {
		return "", errCacheBehind
	}
	if names := p.Diff(head.Partition.Settings); len(names) > 0 {
		return "has another " + strings.Join(names, ", "), nil
	}
	size := a.cache.TopSize(p)
	if a.cache.Deep(p) { // A deep board may rightly be shorter than the top size.
		size = len(cached.Entries)
	}
	top, err := ranking.PrefixOf(st, size)
	return top.Fault(&p.Settings, cached), err
}

// depthFault looks up a chunk of a deep board's users in the cache, which tests
// its hash and its ZSet at once. It returns the key to go on from.
func (a run) depthFault(
	ctx context.Context, st *repository.Standing, from ranking.Key,
) (fault string, next ranking.Key, err error) {
	p, end := st.Partition, ranges.Everything.To
	if !a.cache.Deep(p) {
		return "", end, nil
	}
	entries, err := st.ListFrom(from, a.cache.Depths.Chunk)
	if err != nil || len(entries) == 0 {
		return "", end, err
	}
	first, err := ranking.Earliest.Rank(st, entries[:1])
	if err != nil {
		return "", from, err
	}
	var lookups []ranking.Lookup
	for _, e := range entries {
		lookups = append(lookups, ranking.Lookup{UserID: e.UserID, Limit: 1})
	}
	r, err := a.cache.Runs(ctx, p.ID, st.Board, ranking.Earliest, lookups)
	if err != nil {
		return "", from, err
	}
	switch {
	case r.Runs == nil && !r.Filling:
		return "", end, nil
	case r.Filling || r.Partition.Version != p.Version:
		return "", from, errCacheBehind
	case r.Cached > st.Total():
		return fmt.Sprintf("has %d entries, and the database %d", r.Cached, st.Total()), end, nil
	}
	for i, run := range r.Runs {
		want := ranking.Ranked{Entry: entries[i], Rank: first[0].Rank + int64(i)}
		if want.Rank > r.Cached {
			return "", end, nil
		}
		if fault := want.Fault(&p.Settings, run); fault != "" {
			return fault, end, nil
		}
	}
	return "", entries[len(entries)-1].Next(), nil
}
