package service

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/leaderboard-dev/leaderboard/ranking"
)

// seedEvents is half of bulkEvents, as several chunks are in memory at once.
const seedEvents = bulkEvents / 2

// Seed gives the users u1 to uN one score each, and creates the contest if
// need be. It passes over users who have an entry, so it can be run again after
// an interruption. It calls progress with the size of each committed chunk.
func (s *Service) Seed(ctx context.Context, contestID string, users int, progress func(users int)) error {
	c, _, err := s.EnsureContest(ctx, contestID, nil)
	if err != nil {
		return err
	}
	done := 0
	committed := func(users int) {
		done += users
		progress(users)
	}
	if c.Seq == 0 {
		// Whatever stopped it, the loop below either gets past that or reports it.
		if err := s.seedEmpty(ctx, *c, users, committed); err != nil {
			s.log.Debug("seeding goes on one chunk at a time", "contest_id", contestID, "error", err)
		}
	}
	for done < users && ctx.Err() == nil {
		chunk := seedChunk(done, users)
		if _, err := s.Submit(ctx, contestID, chunk); err != nil {
			return err
		}
		committed(len(chunk.Drafts))
	}
	return ctx.Err()
}

// seedEmpty is the fast way, for as long as nothing else writes to the contest.
// Every user is then new, so a chunk needs nothing from those before it, and
// several can be on their way. They still commit in order.
func (s *Service) seedEmpty(ctx context.Context, c ranking.Contest, users int, committed func(users int)) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.db.Overlap())
	last := make(chan struct{})
	close(last)
	for done := 0; done < users && ctx.Err() == nil; done += seedEvents {
		forecast, err := c.Forecast(s.now(), seedChunk(done, users))
		if err != nil {
			return cmp.Or(group.Wait(), err)
		}
		turn, next := last, make(chan struct{})
		last = next
		awaitTurn := func() error {
			select {
			case <-turn:
			case <-ctx.Done():
			}
			return ctx.Err()
		}
		group.Go(func() error {
			_, err := s.commit(ctx, slowTimeout, func(ctx context.Context) (ranking.Commit, error) {
				return s.db.WriteAhead(ctx, forecast, awaitTurn)
			})
			if err == nil {
				committed(len(forecast.Events))
				close(next)
			}
			return err
		})
	}
	return group.Wait()
}

// seedChunk has the scores of the users after the first so many.
func seedChunk(after, users int) ranking.Request {
	drafts := make([]ranking.Draft, min(seedEvents, users-after))
	for i := range drafts {
		drafts[i] = seedDraft(after + i + 1)
	}
	return ranking.Request{Drafts: drafts, Bulk: true, NewUsersOnly: true}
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
