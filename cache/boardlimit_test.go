package cache_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

// cachedBoardsLimit is how many boards of one contest the cache takes.
const cachedBoardsLimit = 1000

func TestReadsOfEmptyBoardsDoNotUseUpTheLimitOfCachedBoards(t *testing.T) {
	t.Parallel()
	madeUp := func(i int) ranking.Board {
		if i%2 == 0 {
			return ranking.Board{Period: fmt.Sprint(3000+i, "-01")}
		}
		return ranking.Board{Division: fmt.Sprint("none", i)}
	}
	// These are the calls that a read of an empty board makes on the cache. A
	// thousand whole requests would take seconds.
	fill := func(s *site.Site, p *ranking.Partition, b ranking.Board) {
		require.NoError(s.T, s.Instance(0).Cache.Fill(s.T.Context(), cache.Ticket{}, p, b, ranking.Prefix{}))
	}
	fillInDepth := func(s *site.Site, p *ranking.Partition, b ranking.Board) {
		ctx, redis := s.T.Context(), s.Instance(0).Cache
		progress, err := redis.Claim(ctx, p.ID, b, true)
		for _, kind := range []cache.StepKind{cache.Complete, cache.Finish} {
			if progress != nil {
				progress, err = redis.Advance(ctx, progress, cache.Ticket{}, cache.Step{Kind: kind, Partition: p})
			}
		}
		require.NoError(s.T, err)
	}
	for name, test := range map[string]struct {
		cacheSize string
		read      func(*site.Site, *ranking.Partition, ranking.Board)
	}{
		"tops":                {`3`, fill},
		"tops, in deep cache": {`"all"`, fill},
		"ranks":               {`"all"`, fillInDepth},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := site.Deep(t)
			s.Create(`{"periods":["monthly"],"cache_size":` + test.cacheSize + `}`)
			s.Ladder(5)
			s.Put(site.Contest+"/entrants/u2", `{"divisions":["KR"]}`).Expect(http.StatusNoContent)
			s.ExpectCached(site.Board + "?limit=3&division=nobody")
			p, err := s.Instance(0).Service.Store.Partition(t.Context(), "c")
			require.NoError(t, err)
			for i := range cachedBoardsLimit {
				test.read(s, p, madeUp(i))
			}

			for _, filter := range []string{"", "&division=KR", "&period=month"} {
				s.AwaitHit(site.Board + "?limit=3&source=zset" + filter)
			}
			require.Zero(t, s.Read(site.Board+"?division=one-more").Total)
			require.Empty(t, s.Verify())
		})
	}
}

func TestTheOverallBoardIsCachedHoweverManyOthersAre(t *testing.T) {
	s := site.Cached(t)
	s.Create(`{}`)
	s.ExpectCached(site.Board + "?division=first")
	p, err := s.Instance(0).Service.Store.Partition(t.Context(), "c")
	require.NoError(t, err)
	oneEntry := ranking.Prefix{Of: 1, Entries: []ranking.Entry{{UserID: "A"}}}
	for i := range cachedBoardsLimit + 50 {
		require.NoError(t, s.Instance(0).Cache.Fill(t.Context(), cache.Ticket{}, p, ranking.Board{Division: fmt.Sprint(i)}, oneEntry))
	}
	require.LessOrEqual(t, s.Redis.Client.HLen(t.Context(), s.HeadKey()).Val(), int64(cachedBoardsLimit+1))
	s.AwaitHit(site.Board + "?source=zset")
	require.Equal(t, "bypass", s.Get(site.Board+"?division=one-more").Header.Get("X-Cache"), "a board that has no room is not offered")
}
