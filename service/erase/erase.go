// Package erase removes every trace of a user, as privacy laws ask.
package erase

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/profiles"
	"github.com/leaderboard-dev/leaderboard/service/series"
	"github.com/leaderboard-dev/leaderboard/service/store"
	"github.com/leaderboard-dev/leaderboard/service/write"
)

const (
	// eraseEvents is how many events one commit erases, and so bounds its hold on the lock.
	eraseEvents = 1000
	// maxErasureTime is how long one call works on long logs, so that its client gets an answer.
	maxErasureTime = 45 * time.Second
)

// An Eraser erases users.
type Eraser struct {
	db       *repository.DB
	store    *store.Store
	cache    *cache.Cache // nil if there is none
	profiles *profiles.Profiles
	series   *series.Updater
}

// New returns an Eraser. The cache may be nil.
func New(db *repository.DB, s *store.Store, c *cache.Cache, p *profiles.Profiles, u *series.Updater) *Eraser {
	return &Eraser{db: db, store: s, cache: c, profiles: p, series: u}
}

// Erase removes a user's profile, their entries and their id in each log. After a
// failure the caller must repeat it, which is safe.
func (eraser *Eraser) Erase(ctx context.Context, userID string) error {
	if err := eraser.profiles.Delete(ctx, userID); err != nil {
		return err
	}
	e := erasure{Eraser: eraser, userID: userID, visited: map[string]bool{}, began: time.Now()}
	steps := []func(context.Context) error{
		e.eraseFromOwnContests, e.eraseFromSeries, e.eraseFromDeleted, e.eraseFromCache, e.forget,
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// An erasure is one call of [Eraser.Erase].
type erasure struct {
	*Eraser
	userID  string
	began   time.Time
	visited map[string]bool // the partitions that it has erased the user from
}

// eraseFromOwnContests looks twice, since a copy of a contest may have taken the user's events meanwhile.
func (e *erasure) eraseFromOwnContests(ctx context.Context) error {
	if err := e.eraseFromUnvisited(ctx); err != nil {
		return err
	}
	return e.eraseFromUnvisited(ctx)
}

func (e *erasure) eraseFromUnvisited(ctx context.Context) error {
	ctx, cancel := store.WithOwnTimeout(ctx, store.SlowTimeout)
	defer cancel()
	ids, err := e.db.ContestsOf(ctx, e.userID)
	ids = slices.DeleteFunc(ids, func(id string) bool { return e.visited[id] })
	for i := 0; i < len(ids) && err == nil; i++ {
		err = e.eraseFrom(ctx, ids[i])
	}
	return err
}

// eraseFromSeries visits every series that has one of the user's contests as a source, since a step of
// that series may have just summed the user. The visit gives the series a new version, which keeps such a
// step from committing. If the step has committed, the visit erases its sum. No series is the source of
// another, so the order of the visits does not matter.
func (e *erasure) eraseFromSeries(ctx context.Context) error {
	all, err := e.series.All(ctx)
	contests := map[string]bool{}
	for id := range e.visited {
		contests[ranking.ContestOf(id)] = true
	}
	wasVisited := func(source ranking.SeriesSource) bool { return contests[source.ContestID] }
	for id, p := range all {
		if err == nil && slices.ContainsFunc(p.Sources, wasVisited) {
			err = e.eraseFrom(ctx, id)
		}
	}
	return err
}

func (e *erasure) eraseFrom(ctx context.Context, partitionID string) error {
	e.visited[partitionID] = true
	ctx = repository.InBackground(ctx)
	for more := true; more; {
		_, err := e.store.Write(ctx, partitionID, store.SlowTimeout, func(tx *repository.Tx) (err error) {
			more, err = e.eraseSome(tx)
			return err
		})
		if ranking.IsNoContest(err) {
			return nil
		}
		if err != nil {
			return err
		}
		if more && time.Since(e.began) > maxErasureTime {
			return ranking.Unavailable.Errorf("erasure_unfinished",
				"the user has more events than one request can erase; repeat it to go on")
		}
	}
	return nil
}

// eraseSome erases the user's oldest events, and reports whether others are left. If so, it first appends
// an event that cancels all the earlier ones and deletes the user's rows. The log then agrees with the
// rows at every step, however many of its events are gone.
func (e *erasure) eraseSome(tx *repository.Tx) (more bool, err error) {
	seqs, err := tx.FirstEvents(e.userID, eraseEvents+1)
	if err != nil {
		return false, err
	}
	if len(seqs) <= eraseEvents {
		return false, tx.Erase(e.userID)
	}
	records, err := tx.RecordsWithoutLogs([]string{e.userID})
	if err != nil {
		return false, err
	}
	if !records[e.userID].Equal(&ranking.Record{}) {
		undo := ranking.Request{Derived: true, Drafts: []ranking.Draft{{Kind: ranking.KindErase, UserID: e.userID}}}
		if _, err := write.InTx(tx, e.store.Now(), undo); err != nil {
			return false, err
		}
	}
	if err := tx.RemoveFromBase(e.userID, ranking.KindErase); err != nil {
		return false, err
	}
	return true, tx.EraseEvents(seqs[:eraseEvents])
}

func (e *erasure) eraseFromDeleted(ctx context.Context) error {
	ctx, cancel := store.WithOwnTimeout(ctx, store.SlowTimeout)
	defer cancel()
	ids, err := e.db.ContestsWithJob(ctx, repository.JobPurge)
	for i := 0; i < len(ids) && err == nil; i++ {
		e.store.DropCache(ctx, ids[i])
		err = e.db.EraseFromDeleted(ctx, ids[i], e.userID)
	}
	return err
}

// eraseFromCache removes the user from Redis. A cache at the database's version cannot hold the user. Any
// other is dropped, either by the check of its version or as an orphan.
func (e *erasure) eraseFromCache(ctx context.Context) error {
	if e.cache == nil {
		return nil
	}
	for id := range e.visited {
		_, err := e.store.CachedVersion(ctx, id, true)
		if errors.Is(err, store.ErrBypass) {
			return cacheUnanswered()
		}
		if err != nil && !ranking.IsNoContest(err) {
			return err
		}
	}
	ctx, cancel := store.WithOwnTimeout(ctx, store.SlowTimeout)
	defer cancel()
	cached := map[string]bool{}
	err := e.cache.DropOrphansOf(ctx, e.userID, func(id string) bool {
		cached[id] = true
		return e.visited[id]
	})
	if e.store.CacheFailed(err) {
		return cacheUnanswered()
	}
	return e.dropDeleted(ctx, cached)
}

// dropDeleted drops those of the cached contests that no longer exist. Redis has missed
// their deletion, and the database cannot tell any more whether the user was in them.
func (e *erasure) dropDeleted(ctx context.Context, cached map[string]bool) error {
	existing, err := e.db.Versions(ctx, slices.Collect(maps.Keys(cached)))
	if err != nil {
		return err
	}
	for id := range existing {
		delete(cached, id)
	}
	if len(cached) == 0 {
		return nil
	}
	for id := range cached {
		if e.store.CacheFailed(e.cache.Drop(ctx, id)) {
			return cacheUnanswered()
		}
	}
	if e.store.CacheFailed(e.cache.DropOrphansOf(ctx, "", func(id string) bool { return cached[id] })) {
		return cacheUnanswered()
	}
	return nil
}

func cacheUnanswered() error {
	return ranking.Unavailable.Errorf("cache_unavailable",
		"the user is erased from the database, but Redis did not answer; repeat the request")
}

// forget takes the user off the lists of participants. It comes last, because a repeated erasure finds the
// user's contests through those lists.
func (e *erasure) forget(ctx context.Context) error {
	for id := range e.visited {
		if err := e.forgetIn(ctx, id); err != nil {
			return err
		}
	}
	ctx, cancel := store.WithOwnTimeout(ctx, store.WriteTimeout)
	defer cancel()
	return e.db.Scrub(ctx)
}

func (e *erasure) forgetIn(ctx context.Context, partitionID string) error {
	_, err := e.store.Write(ctx, partitionID, store.WriteTimeout, func(tx *repository.Tx) error {
		return tx.ForgetParticipant(e.userID)
	})
	if !ranking.IsNoContest(err) {
		return err
	}
	ctx, cancel := store.WithOwnTimeout(ctx, store.WriteTimeout)
	defer cancel()
	return e.db.ForgetParticipantOfDeleted(ctx, partitionID, e.userID)
}
