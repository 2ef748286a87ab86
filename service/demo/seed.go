package demo

import (
	"cmp"
	"context"
	"log/slog"
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/leaderboard-dev/leaderboard/internal/panics"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
	"github.com/leaderboard-dev/leaderboard/service/contests"
	"github.com/leaderboard-dev/leaderboard/service/store"
	"github.com/leaderboard-dev/leaderboard/service/write"
)

// seedEvents is the size of a chunk. Several are in memory at once.
const seedEvents = 2500

// A Seeder fills contests for benchmarks.
type Seeder struct {
	db       *repository.DB
	store    *store.Store
	contests *contests.Manager
	writer   *write.Writer
	log      *slog.Logger
}

// NewSeeder returns a Seeder.
func NewSeeder(db *repository.DB, s *store.Store, m *contests.Manager, w *write.Writer, log *slog.Logger) *Seeder {
	return &Seeder{db: db, store: s, contests: m, writer: w, log: log}
}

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
	done := 0
	committed := func(users int) {
		done += users
		progress(users)
	}
	for done < users && ctx.Err() == nil {
		// Each user seeded so far has one event. So if the log is just that long, it has no other user,
		// and the fast way is safe. It is not with seal_after, because only the write queue makes the
		// seals that are due.
		if c.Seq == int64(done) && c.SealAfter == nil {
			err := s.seedAhead(ctx, *c, users, committed)
			if done == users || ctx.Err() != nil {
				break
			}
			// The fast way has stopped early. The write queue will either get past the cause or report it.
			s.log.Debug("a seed's next chunk goes through the queue", "contest_id", contestID, "error", err)
		}
		chunk := seedChunk(c, done, users)
		receipt, err := s.writer.Submit(ctx, contestID, chunk)
		if err != nil {
			return err
		}
		committed(len(chunk.Drafts))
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

// seedAhead is the fast way, for as long as nothing else writes to the contest.
// Every user is then new, so a chunk needs nothing from those before it, and
// several can be on their way. They still append, and commit, in order.
func (s *Seeder) seedAhead(ctx context.Context, c ranking.Partition, users int, committed func(users int)) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.db.Overlap())
	appends, commits := turns{}, turns{}
	for int(c.Seq) < users && ctx.Err() == nil {
		forecast, err := ranking.NewForecast(c, s.store.Now(), seedChunk(&c, int(c.Seq), users))
		if err != nil {
			return cmp.Or(group.Wait(), err)
		}
		c = forecast.Partition
		awaitAppend, passAppend := appends.next(ctx)
		awaitCommit, passCommit := commits.next(ctx)
		group.Go(panics.Caught(func() error {
			if err := awaitAppend(); err != nil {
				return err
			}
			ctx, cancel := store.WithOwnTimeout(ctx, store.SlowTimeout)
			defer cancel()
			commit, err := s.db.WriteAhead(ctx, forecast, passAppend, awaitCommit)
			if err == nil {
				s.store.UpdateCache(ctx, commit)
				committed(len(forecast.Events))
				passCommit()
			}
			return err
		}))
	}
	return group.Wait()
}

// turns let goroutines through one step, in the order of the calls of next.
type turns struct{ last chan struct{} }

func (t *turns) next(ctx context.Context) (await func() error, pass func()) {
	before := t.last
	mine := make(chan struct{})
	t.last = mine
	await = func() error {
		if before != nil {
			select {
			case <-before:
			case <-ctx.Done():
			}
		}
		return ctx.Err()
	}
	return await, func() { close(mine) }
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
