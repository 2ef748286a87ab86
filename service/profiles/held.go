package profiles

import (
	"context"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository/memory"
)

// loaderQueue is the store's queue for [Profiles.Preload].
const loaderQueue = "/loader"

// ForBoard returns profiles for any part of a board. Where memory holds the board, it
// holds its users' profiles too. The rest are read in a query that readers share.
func (p *Profiles) ForBoard(
	ctx context.Context, part *ranking.Partition, b ranking.Board, userIDs []string,
) (ByUser, error) {
	byUser := make(ByUser, len(userIDs))
	var current *stamps
	var unknown []string
	outdated := map[*memory.Board][]string{}
	for _, id := range userIDs {
		partitionID := ranking.PartitionID(ranking.ContestOf(part.ID), part.Partitions.OfUser(id))
		if held := p.db.Memory.Get(memory.ID{PartitionID: partitionID, Board: b}); held != nil {
			if current == nil {
				current = p.stamper.current(ctx)
			}
			stamp := current.in(part, id)
			if profile := held.Profile(id); stamp != 0 && profile.Stamp == stamp {
				byUser[id] = profile.Profile
				continue
			} else if stamp != 0 {
				outdated[held] = append(outdated[held], id)
			}
		}
		unknown = append(unknown, id)
	}
	if len(unknown) == 0 {
		return byUser, nil
	}

	stored, err := p.readShared(ctx, &p.forPages, p.store.Query, part.ID, unknown)
	if err != nil {
		return nil, err
	}
	for _, id := range unknown {
		byUser[id] = stored[id]
	}
	if err := p.addNames(ctx, p.store.Query, part, unknown, byUser); err != nil {
		return nil, err
	}
	for held, userIDs := range outdated {
		held.SetProfiles(userIDs, func(id string) memory.StampedProfile {
			return memory.StampedProfile{Profile: byUser[id], Stamp: current.in(part, id)}
		})
	}
	return byUser, nil
}

// in returns the stamp of a user's profile as a contest shows it. A name that
// the contest gives its entrant may change with any commit, and so with its version.
func (s *stamps) in(part *ranking.Partition, userID string) uint64 {
	stamp := s.of(userID)
	if stamp != 0 && part.Upkeep.Names {
		stamp += uint64(part.Version.Nonce)
	}
	return stamp
}

// Preload gives a board in memory the profiles of some of its users, ahead of their ranks.
func (p *Profiles) Preload(ctx context.Context, held *memory.Board, userIDs []string) error {
	current := p.stamper.current(ctx)
	stored, err := p.readStored(ctx, p.store.Query, loaderQueue, userIDs)
	if err == nil {
		held.SetProfiles(userIDs, func(id string) memory.StampedProfile {
			return memory.StampedProfile{Profile: stored[id], Stamp: current.of(id)}
		})
	}
	return err
}
