package service

import (
	"context"
	"maps"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

const (
	// A profile is remembered for profileLife and then shown in a page that
	// lives for topLife. Together they stay under the promised 2 s.
	profileLife      = 750 * time.Millisecond
	maxProfilesBytes = 8 << 20
)

func newProfiles() *otter.Cache[string, ranking.Profile] {
	const overheadBytes = 128
	return otter.Must(&otter.Options[string, ranking.Profile]{
		MaximumWeight: maxProfilesBytes,
		Weigher: func(id string, p ranking.Profile) uint32 {
			return uint32(overheadBytes + len(id) + len(p.Nickname) + len(p.AvatarURL))
		},
		ExpiryCalculator: otter.ExpiryWriting[string, ranking.Profile](profileLife),
	})
}

// profilesOf returns the profiles of those of a contest's users who have one.
// That a user has none is remembered too.
func (s *Service) profilesOf(ctx context.Context, g *gate, contestID string, userIDs []string) (map[string]ranking.Profile, error) {
	profiles := map[string]ranking.Profile{}
	var unknown []string
	for _, id := range userIDs {
		if profile, known := s.profiles.GetIfPresent(id); !known {
			unknown = append(unknown, id)
		} else if profile != (ranking.Profile{}) {
			profiles[id] = profile
		}
	}
	if len(unknown) == 0 {
		return profiles, nil
	}
	stored, err := s.readProfilesInTurn(ctx, g, contestID, unknown)
	if err != nil {
		return nil, err
	}
	for _, id := range unknown {
		s.profiles.Set(id, stored[id])
	}
	maps.Copy(profiles, stored)
	return profiles, nil
}

// readProfilesInTurn may be called in a snapshot: a turn for profiles never waits for one.
func (s *Service) readProfilesInTurn(ctx context.Context, g *gate, contestID string, userIDs []string) (profiles map[string]ranking.Profile, err error) {
	err = admit(ctx, g, contestID, readTimeout, func(ctx context.Context) (err error) {
		profiles, err = s.db.Profiles(ctx, userIDs)
		return err
	})
	return profiles, err
}

func (s *Service) readProfiles(ctx context.Context, userIDs []string) (map[string]ranking.Profile, error) {
	defer traceOf(ctx).database(time.Now())
	ctx, cancel := within(ctx, readTimeout)
	defer cancel()
	return s.db.Profiles(ctx, userIDs)
}

// User returns a user's profile as last committed.
func (s *Service) User(ctx context.Context, id string) (ranking.User, error) {
	profiles, err := s.readProfilesInTurn(ctx, s.lookups, profilesByID, []string{id})
	profile, found := profiles[id]
	if err == nil && !found {
		err = ranking.NotFound.Errorf("user_not_found", "user %q has no profile", id)
	}
	return ranking.User{ID: id, Profile: profile}, err
}

// SaveUsers stores profiles, or none if any is refused.
func (s *Service) SaveUsers(ctx context.Context, users []ranking.User) error {
	for i, u := range users {
		if err := u.Check(); err != nil {
			return &ranking.ItemError{Index: i, Err: err}
		}
	}
	defer traceOf(ctx).database(time.Now())
	ctx, cancel := within(ctx, writeTimeout)
	defer cancel()
	err := s.db.SaveUsers(ctx, users)
	for _, u := range users {
		s.profiles.Invalidate(u.ID)
	}
	return err
}

// DeleteUser deletes a profile. The user's scores stay.
func (s *Service) DeleteUser(ctx context.Context, id string) error {
	defer traceOf(ctx).database(time.Now())
	ctx, cancel := within(ctx, writeTimeout)
	defer cancel()
	defer s.profiles.Invalidate(id)
	return s.db.DeleteUser(ctx, id)
}
