// Package profiles stores users' nicknames and photos, and keeps those that are
// being shown in memory: for a moment, or with a board that is held there (held.go).
package profiles

import (
	"context"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/leaderboard-dev/leaderboard/internal/limit"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/store"
)

const (
	// A profile stays in memory for lifetime, and is then shown in a page that is kept
	// for up to a second. Together that is under the 2 s in which a change must show.
	lifetime = 750 * time.Millisecond
	// maxBytes bounds the profiles in memory.
	maxBytes = 8 << 20
	// maxSharedUsers is how many users the pages of one contest put in one query.
	maxSharedUsers = 200
	// usersQueue is the store's queue for reads of a single profile, which belong to no contest.
	usersQueue = "/users"
)

// ByUser holds the profiles of those users who have one.
type ByUser = map[string]ranking.Profile

// Profiles are shared by all contests.
type Profiles struct {
	db     *repository.DB
	store  *store.Store
	recent limit.Cache[string, ranking.Profile] // A user without a profile has the zero value.

	forTops, forPages sharedQueries
	stamper           stamper
}

type sharedQueries = store.BatchedCalls[string, string, ByUser]

// New returns the profiles of a database.
func New(db *repository.DB, s *store.Store) *Profiles {
	const overheadBytes = 192
	p := &Profiles{db: db, store: s, recent: otter.Must(&otter.Options[string, ranking.Profile]{
		MaximumWeight: maxBytes,
		Weigher: func(id string, p ranking.Profile) uint32 {
			return uint32(overheadBytes + len(id) + len(p.Nickname) + len(p.AvatarURL))
		},
		ExpiryCalculator: otter.ExpiryWriting[string, ranking.Profile](lifetime),
	})}
	p.stamper.read = func(ctx context.Context) (changes *[repository.ProfileBuckets]repository.ProfileChange, err error) {
		err = s.QueryForTop(ctx, usersQueue, func(ctx context.Context) (err error) {
			changes, err = db.ProfileChanges(ctx)
			return err
		})
		return changes, err
	}
	return p
}

// A query is [store.Store.Query] or [store.Store.QueryForTop].
type query func(ctx context.Context, queue string, fn func(context.Context) error) error

// ForTop returns recent profiles for a page of a cached top.
func (p *Profiles) ForTop(ctx context.Context, part *ranking.Partition, userIDs []string) (ByUser, error) {
	byUser, err := p.readRecent(ctx, &p.forTops, p.store.QueryForTop, part.ID, userIDs)
	if err != nil {
		return nil, err
	}
	return byUser, p.addNames(ctx, p.store.QueryForTop, part, userIDs, byUser)
}

// ForPage returns recent profiles for any other page.
func (p *Profiles) ForPage(ctx context.Context, part *ranking.Partition, userIDs []string) (ByUser, error) {
	byUser, err := p.readRecent(ctx, &p.forPages, p.store.Query, part.ID, userIDs)
	if err != nil {
		return nil, err
	}
	return byUser, p.addNames(ctx, p.store.Query, part, userIDs, byUser)
}

// Uncached reads profiles from the database, and does not keep them in memory. It is for users who are
// unlikely to be shown again soon, and who would only push out those who are.
func (p *Profiles) Uncached(ctx context.Context, part *ranking.Partition, userIDs []string) (ByUser, error) {
	byUser, err := p.readStored(ctx, p.store.Query, part.ID, userIDs)
	if err != nil {
		return nil, err
	}
	return byUser, p.addNames(ctx, p.store.Query, part, userIDs, byUser)
}

// addNames puts the names that a contest gives its entrants in place of their nicknames.
func (p *Profiles) addNames(
	ctx context.Context, run query, part *ranking.Partition, userIDs []string, byUser ByUser,
) error {
	if !part.Upkeep.Names || len(userIDs) == 0 {
		return nil
	}
	return run(ctx, part.ID, func(ctx context.Context) error {
		names, err := p.db.Names(ctx, part, userIDs)
		for id, name := range names {
			byUser[id] = ranking.Profile{Nickname: name, AvatarURL: byUser[id].AvatarURL}
		}
		return err
	})
}

// Stored returns profiles as last committed, without waiting behind readers.
func (p *Profiles) Stored(ctx context.Context, userIDs []string) (ByUser, error) {
	defer store.TraceDatabase(ctx, time.Now())
	ctx, cancel := store.WithOwnTimeout(ctx, store.ReadTimeout)
	defer cancel()
	return p.db.Profiles(ctx, userIDs)
}

func (p *Profiles) readRecent(
	ctx context.Context, shared *sharedQueries, run query, contestID string, userIDs []string,
) (ByUser, error) {
	found := ByUser{}
	var unknown []string
	for _, id := range userIDs {
		if profile, known := p.recent.GetIfPresent(id); !known {
			unknown = append(unknown, id)
		} else if profile != (ranking.Profile{}) {
			found[id] = profile
		}
	}
	if len(unknown) == 0 {
		return found, nil
	}
	// The readers of a contest's many small boards share no batch of entries, but can share this query.
	stored, err := p.readShared(ctx, shared, run, contestID, unknown)
	if err != nil {
		return nil, err
	}
	for _, id := range unknown {
		p.recent.Set(id, stored[id])
		if profile, has := stored[id]; has {
			found[id] = profile
		}
	}
	return found, nil
}

// readShared may return the profiles of other readers too, in a map that must not be changed.
func (p *Profiles) readShared(
	ctx context.Context, shared *sharedQueries, run query, contestID string, userIDs []string,
) (ByUser, error) {
	weight := float64(len(userIDs)) / maxSharedUsers
	read := func(ctx context.Context, userIDs []string) (ByUser, error) {
		return p.readStored(ctx, run, contestID, userIDs)
	}
	stored, _, err := shared.Do(ctx, contestID, userIDs, weight, read)
	return stored, err
}

func (p *Profiles) readStored(
	ctx context.Context, run query, queue string, userIDs []string,
) (stored ByUser, err error) {
	if len(userIDs) == 0 {
		return ByUser{}, nil
	}
	err = run(ctx, queue, func(ctx context.Context) (err error) {
		stored, err = p.db.Profiles(ctx, userIDs)
		return err
	})
	return stored, err
}

// User returns a user's profile as last committed.
func (p *Profiles) User(ctx context.Context, id string) (ranking.User, error) {
	stored, err := p.readStored(ctx, p.store.Query, usersQueue, []string{id})
	profile, found := stored[id]
	if err == nil && !found {
		err = ranking.NotFound.Errorf("user_not_found", "user %q has no profile", id)
	}
	return ranking.User{ID: id, Profile: profile}, err
}

// Save stores profiles, or none if any is refused.
func (p *Profiles) Save(ctx context.Context, users []ranking.User) error {
	for i, u := range users {
		if err := u.Check(); err != nil {
			return &ranking.ItemError{Index: i, Err: err}
		}
	}
	defer store.TraceDatabase(ctx, time.Now())
	ctx, cancel := store.WithOwnTimeout(ctx, store.WriteTimeout)
	defer cancel()
	err := p.db.SaveUsers(ctx, users)
	userIDs := make([]string, len(users))
	for i, u := range users {
		userIDs[i] = u.ID
	}
	p.forget(userIDs...)
	return err
}

// forget lets this instance show its own change at once.
func (p *Profiles) forget(userIDs ...string) {
	for _, id := range userIDs {
		p.recent.Invalidate(id)
	}
	p.stamper.noteOwn(userIDs...)
}

// Delete deletes a profile. The user's scores stay.
func (p *Profiles) Delete(ctx context.Context, id string) error {
	defer store.TraceDatabase(ctx, time.Now())
	ctx, cancel := store.WithOwnTimeout(ctx, store.WriteTimeout)
	defer cancel()
	defer p.forget(id)
	return p.db.DeleteUser(ctx, id)
}

// WithWord returns up to limit users whose profiles' nicknames, or one of whose words, may begin with a text.
func (p *Profiles) WithWord(ctx context.Context, contestID, text string, limit int) (userIDs []string, err error) {
	err = p.store.Query(ctx, contestID, func(ctx context.Context) error {
		userIDs, err = p.db.UsersWithWord(ctx, text, limit)
		return err
	})
	return userIDs, err
}

// Named returns up to limit users after an id, in order, whose profiles' nicknames may be a folded text.
func (p *Profiles) Named(ctx context.Context, contestID, folded, after string, limit int) (userIDs []string, err error) {
	err = p.store.Query(ctx, contestID, func(ctx context.Context) error {
		userIDs, err = p.db.UsersNamed(ctx, folded, after, limit)
		return err
	})
	return userIDs, err
}
