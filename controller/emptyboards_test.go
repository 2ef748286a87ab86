package controller_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

// cachedBoardsLimit is how many boards of one contest the cache takes.
const cachedBoardsLimit = 1000

func TestBoardsThatAReaderMakesUpLeaveRoomForRealOnes(t *testing.T) {
	t.Parallel()
	madeUp := func(i int) ranking.Board {
		if i%2 == 0 {
			return ranking.Board{Period: fmt.Sprint(3000+i, "-01")}
		}
		return ranking.Board{Division: fmt.Sprint("none", i)}
	}
	// These are the calls that a read of an empty board makes on the cache. A
	// thousand whole requests would take seconds.
	fill := func(s *site, c *ranking.Contest, b ranking.Board) {
		require.NoError(s.t, s.instance(0).cache.Fill(s.t.Context(), cache.Ticket{}, c, b, ranking.Prefix{}))
	}
	fillInDepth := func(s *site, c *ranking.Contest, b ranking.Board) {
		ctx, redis := s.t.Context(), s.instance(0).cache
		progress, err := redis.Claim(ctx, c.ID, b, true)
		for _, kind := range []cache.StepKind{cache.Complete, cache.Finish} {
			if progress != nil {
				progress, err = redis.Advance(ctx, progress, cache.Ticket{}, cache.Step{Kind: kind, Contest: c})
			}
		}
		require.NoError(s.t, err)
	}
	for name, test := range map[string]struct {
		cacheSize string
		read      func(*site, *ranking.Contest, ranking.Board)
	}{
		"tops":                {`3`, fill},
		"tops, in deep cache": {`"all"`, fill},
		"ranks":               {`"all"`, fillInDepth},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := deepSite(t)
			s.create(`{"periods":["monthly"],"cache_size":` + test.cacheSize + `}`)
			s.ladder(5)
			s.Put(contest+"/entrants/u2", `{"divisions":["KR"]}`).Expect(http.StatusNoContent)
			s.expectCached(board + "?limit=3&division=nobody")
			c, err := s.instance(0).service.Contest(t.Context(), "c")
			require.NoError(t, err)
			for i := range cachedBoardsLimit {
				test.read(s, c, madeUp(i))
			}

			for _, filter := range []string{"", "&division=KR", "&period=month"} {
				s.awaitHit(board + "?limit=3&source=zset" + filter)
			}
			require.Zero(t, s.read(board+"?division=one-more").Total)
			require.Empty(t, s.audit(false))
		})
	}
}

func TestTheOverallBoardIsCachedHoweverManyOthersAre(t *testing.T) {
	s := cachedSite(t)
	s.create(`{}`)
	s.expectCached(board + "?division=first")
	c, err := s.instance(0).service.Contest(t.Context(), "c")
	require.NoError(t, err)
	oneEntry := ranking.Prefix{Of: 1, Entries: []ranking.Entry{{UserID: "A"}}}
	for i := range cachedBoardsLimit + 50 {
		require.NoError(t, s.instance(0).cache.Fill(t.Context(), cache.Ticket{}, c, ranking.Board{Division: fmt.Sprint(i)}, oneEntry))
	}
	require.LessOrEqual(t, s.redis.client.HLen(t.Context(), headKey).Val(), int64(cachedBoardsLimit+1))
	s.awaitHit(board + "?source=zset")
}
