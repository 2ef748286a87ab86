package cache_test

import (
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

// A cachedContest is a cache on a real Redis, and the one contest that it copies.
// A sorted slice is the contest's overall board, so these tests need no database.
type cachedContest struct {
	t     *testing.T
	cache *cache.Cache
	redis *redis.Client

	contest ranking.Partition
	entries []ranking.Entry // best first
	log     []string        // the user of each event
}

// newCachedContest starts with an empty cache, and with users u1 to uN whose
// scores are 10 to 10×N. A size above 8 makes the cache deep.
func newCachedContest(t *testing.T, size ranking.CacheSize, users int) *cachedContest {
	url := testkit.SharedRedis(t).NewDatabase(t)
	c, err := cache.Open(url, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	c.Database = "db"
	c.Depths = cache.Depths{Shallow: 8, Top: 3, Chunk: 7, Piece: 3}
	options, err := redis.ParseURL(url)
	require.NoError(t, err)
	f := &cachedContest{t: t, cache: c, redis: redis.NewClient(options)}
	t.Cleanup(func() {
		require.NoError(t, c.Close())
		require.NoError(t, f.redis.Close())
	})
	f.contest = ranking.Partition{ID: "c", Settings: ranking.DefaultSettings(), Version: ranking.Version{}.Next()}
	f.contest.CacheSize = size
	for n := 1; n <= users; n++ {
		f.commit(map[int]int64{n: 10 * int64(n)})
	}
	return f
}

// leaves is the score that takes a user off the board.
const leaves = -1

// commit sets the scores of some users, by their numbers, and does not tell the cache.
func (f *cachedContest) commit(scores map[int]int64) ranking.Commit {
	from, change := f.contest.Version, ranking.BoardChange{}
	f.entries = slices.Clone(f.entries)
	for _, n := range slices.Sorted(maps.Keys(scores)) {
		id := fmt.Sprint("u", n)
		f.log = append(f.log, id)
		if i := slices.IndexFunc(f.entries, func(e ranking.Entry) bool { return e.UserID == id }); i >= 0 {
			change.Removed = append(change.Removed, f.entries[i])
			f.entries = slices.Delete(f.entries, i, i+1)
		}
		if scores[n] != leaves {
			change.Added = append(change.Added, ranking.Entry{UserID: id, Key: ranking.Key{Score: scores[n], Seq: int64(len(f.log))}})
		}
	}
	f.entries = append(f.entries, change.Added...)
	slices.SortFunc(f.entries, func(a, b ranking.Entry) int { return a.Compare(b.Key) })
	change.Total = int64(len(f.entries))
	f.contest.Version, f.contest.Seq = from.Next(), int64(len(f.log))
	return ranking.Commit{From: from, Partition: f.contest, Boards: []ranking.BoardChange{change}}
}

// randomCommit moves or removes up to three of so many users. Scores are few,
// so ties are common, and some have all 15 digits.
func (f *cachedContest) randomCommit(random *rand.Rand, users int) ranking.Commit {
	scores := map[int]int64{}
	for range 1 + random.IntN(3) {
		scores[1+random.IntN(users)] = []int64{leaves, -5, 0, 10, 10, 50, ranking.MaxScore - 1, ranking.MaxScore}[random.IntN(8)]
	}
	return f.commit(scores)
}

func (f *cachedContest) apply(commit ranking.Commit) {
	require.NoError(f.t, f.cache.Apply(f.t.Context(), commit))
}

func (f *cachedContest) head() cache.Head {
	head, err := f.cache.Head(f.t.Context(), f.contest.ID)
	require.NoError(f.t, err)
	return head
}

// prefix returns the true top of the board.
func (f *cachedContest) prefix(size int) *ranking.Prefix {
	return &ranking.Prefix{Entries: f.entries[:min(size, len(f.entries))], Of: int64(len(f.entries))}
}

// beginFill takes a ticket and then a snapshot, as a reader does after a miss.
// The function that it returns stores that snapshot.
func (f *cachedContest) beginFill() (store func()) {
	ticket := f.head().Ticket
	part, top := f.contest, f.prefix(f.cache.TopSize(&f.contest))
	return func() { require.NoError(f.t, f.cache.Fill(f.t.Context(), ticket, &part, ranking.Overall, *top)) }
}

func (f *cachedContest) fill() { f.beginFill()() }

// top returns what the cache would serve, or nil on a miss.
func (f *cachedContest) top() *ranking.Prefix {
	_, top, err := f.cache.Top(f.t.Context(), f.contest.ID, ranking.Overall)
	require.NoError(f.t, err)
	return top
}

func (f *cachedContest) requireHit() {
	f.t.Helper()
	require.Equal(f.t, f.prefix(f.cache.TopSize(&f.contest)), f.top())
	require.Equal(f.t, f.contest.Version, f.head().Partition.Version)
}

func (f *cachedContest) requireMiss() {
	f.t.Helper()
	require.Nil(f.t, f.top())
}

// The keys of the overall board, as the package's comment gives them.
const (
	headKey  = "leaderboard:db:{c}:head"
	zsetKey  = "leaderboard:db:{c}:board:live||"
	usersKey = "leaderboard:db:{c}:users:live||"
)
