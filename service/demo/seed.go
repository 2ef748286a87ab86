package demo

import (
	"context"
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/contests"
	"github.com/leaderboard-dev/leaderboard/service/write"
)

// seedEvents is the size of a chunk.
const seedEvents = 2500

// A Seeder fills contests for benchmarks.
type Seeder struct {
	contests *contests.Manager
	writer   *write.Writer
}

// NewSeeder returns a Seeder.
func NewSeeder(m *contests.Manager, w *write.Writer) *Seeder { return &Seeder{contests: m, writer: w} }

// Seed gives the users u1 to uN one score each, and creates the contest if
// need be. It passes over users who have an entry, so it can be run again after
// an interruption. It calls progress with the size of each committed chunk.
func (s *Seeder) Seed(ctx context.Context, contestID string, users int, progress func(users int)) error {
	c, _, err := s.contests.Ensure(ctx, contestID, nil)
	if err != nil {
		return err
	}
	if c.Partitions.Several() {
		return s.seedPartitions(ctx, c, users, progress)
	}
	for done := 0; done < users && ctx.Err() == nil; {
		chunk := seedChunk(c, done, users)
		receipt, err := s.writer.Submit(ctx, contestID, chunk)
		if err != nil {
			return err
		}
		done += len(chunk.Drafts)
		progress(len(chunk.Drafts))
		c = receipt.Contest
		if c.Seq < int64(done) {
			return errReplaced(contestID)
		}
	}
	return context.Cause(ctx)
}

func errReplaced(contestID string) error {
	return ranking.Conflict.Errorf("contest_replaced",
		"contest %q was deleted and made again during the seed", contestID)
}

// seedChunk returns the next chunk of scores. It begins with user number after + 1.
func seedChunk(c *ranking.Partition, after, users int) ranking.Request {
	return seedRequest(c, min(seedEvents, users-after), func(i int) int { return after + i + 1 })
}

func seedRequest(c *ranking.Partition, users int, numberOf func(i int) int) ranking.Request {
	tiebreaks := c.ValueNames()
	drafts := make([]ranking.Draft, users)
	for i := range drafts {
		drafts[i] = seedDraft(numberOf(i), tiebreaks)
	}
	return ranking.Request{Drafts: drafts, Bulk: true, NewUsersOnly: true}
}

func seedUser(n int) string { return "u" + strconv.Itoa(n) }

var seedEpoch = ranking.InstantOf(time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC))

// seedDraft depends on n alone. Scores are log-normal around 150, as in a game:
// large ties among casual players, and a few leaders far ahead. Each tie-break gets a value below 100.
func seedDraft(n int, tiebreaks []string) ranking.Draft {
	random := rand.New(rand.NewPCG(uint64(n), 0x5eed))
	normal := random.NormFloat64()
	var values ranking.Values
	if len(tiebreaks) > 0 {
		byName := map[string]ranking.Decimal{}
		for _, name := range tiebreaks {
			byName[name] = ranking.Decimal{Units: random.Int64N(100)}
		}
		values, _ = ranking.NewValues(byName) // The contest has checked the names.
	}
	return ranking.Draft{
		Kind: ranking.KindScore, UserID: seedUser(n),
		Score: ranking.Decimal{Units: int64(150 * math.Exp(1.2*normal))}, Values: values,
		At: seedEpoch.Add(time.Duration(n) * time.Millisecond), AtGiven: true,
	}
}
