package service

import (
	"context"
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// bulkEvents is the size of a bulk request: large enough that the commit
// hardly counts, and short enough not to hold up live writes for long.
const bulkEvents = 5000

// Seed gives the users u1 to uN one score each, and creates the contest if
// need be. It passes over users who have an entry, so it can be run again after
// an interruption. It calls progress with the size of each committed chunk.
func (s *Service) Seed(ctx context.Context, contestID string, users int, progress func(users int)) error {
	if _, _, err := s.EnsureContest(ctx, contestID, nil); err != nil {
		return err
	}
	for first := 1; first <= users && ctx.Err() == nil; first += bulkEvents {
		drafts := make([]ranking.Draft, min(bulkEvents, users-first+1))
		for i := range drafts {
			drafts[i] = seedDraft(first + i)
		}
		if _, err := s.Submit(ctx, contestID, ranking.Request{Drafts: drafts, Bulk: true, NewUsersOnly: true}); err != nil {
			return err
		}
		progress(len(drafts))
	}
	return ctx.Err()
}

var seedEpoch = ranking.InstantOf(time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC))

// seedDraft depends on n alone. Scores are log-normal around 150, as in a game:
// large ties among casual players, and a few leaders far ahead.
func seedDraft(n int) ranking.Draft {
	normal := rand.New(rand.NewPCG(uint64(n), 0x5eed)).NormFloat64()
	return ranking.Draft{
		Kind: ranking.KindScore, UserID: "u" + strconv.Itoa(n),
		Score: ranking.Decimal{Units: int64(150 * math.Exp(1.2*normal))},
		At:    seedEpoch.Add(time.Duration(n) * time.Millisecond), AtGiven: true,
	}
}
