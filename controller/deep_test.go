package controller_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/cache"
)

const usersKey = "leaderboard:{c}:users:live||"

// deepSite has so small chunks that a few users take many steps to cache.
func deepSite(t *testing.T) *site {
	s := cachedSite(t)
	for _, in := range s.instances {
		in.cache.Depths = cache.Depths{Shallow: 4, Top: 2, Chunk: 3, Piece: 2}
	}
	return s
}

// filledSite has u1 to u20 in a deep cache.
func filledSite(t *testing.T) *site {
	s := deepSite(t)
	s.create(`{"cache_size":"all","operator":"set"}`)
	s.ladder(20)
	s.expectCached(board + "?offset=2")
	return s
}

// expectCached waits until the cache answers a read, and wants the database's
// bytes all along.
func (s *site) expectCached(path string) {
	s.t.Helper()
	want := s.start("").Get(path).Expect(http.StatusOK).Body
	await(s.t, "a hit on "+path, func() bool {
		reply := s.instance(1).Get(path)
		require.Equal(s.t, want, reply.Body, path)
		return reply.Header.Get("X-Cache") == "hit"
	})
}

func TestTheWholeBoardIsCachedUnderEveryTieRule(t *testing.T) {
	s := cachedSite(t)
	s.create(`{"cache_size":"all"}`)
	require.Contains(t, s.Get(contest).Body, `"cache_size":"all"`)
	for batch := range 2 {
		var items []string
		for n := 600 * batch; len(items) < 600; n++ {
			items = append(items, fmt.Sprintf(`{"user_id":"u%d","score":%d,"penalty":%d,"at":"2026-01-0%dT00:00:00Z"}`, n, n%3-1, n%2, 1+n%5))
		}
		s.Post(scores+"/batch", batchJSON(items)).Results()
	}
	cursor := s.Get(board + "?limit=777").Board().NextCursor
	for _, ties := range []string{"earliest", "shared", "earliest_shared"} {
		s.Patch(contest, `{"ties":"`+ties+`"}`).Expect(http.StatusOK)
		for _, path := range []string{
			"", "?offset=411&limit=300", "?offset=1190", "?cursor=" + cursor, "?user_id=u7&user_id=u900&user_id=nobody",
			"/u2?around=4", "/u613", "/u613?around=50", "/u1179?around=4",
		} {
			s.expectCached(board + path)
		}
		missing := s.instance(1).Get(board + "/nobody")
		missing.Problem(http.StatusNotFound)
		require.Equal(t, "hit", missing.Header.Get("X-Cache"))
	}
	require.EqualValues(t, 1200, s.redis.client.ZCard(t.Context(), zsetKey).Val())
}

func TestADeepCacheHoldsItsSizeAndFillsItsHoles(t *testing.T) {
	s := filledSite(t)
	s.Patch(contest, `{"cache_size":10}`).Expect(http.StatusOK)
	held := func() [2]int64 {
		return [2]int64{s.redis.client.ZCard(t.Context(), zsetKey).Val(), s.redis.client.HLen(t.Context(), usersKey).Val()}
	}
	s.expectCached(board + "/u10")
	s.score("new", 99)
	require.Equal(t, [2]int64{10, 10}, held())
	for _, beyond := range []string{"/u10", "/u9?around=1", "?offset=8&limit=3"} {
		require.Equal(t, "bypass", s.Get(board+beyond).Expect(http.StatusOK).Header.Get("X-Cache"), beyond)
	}

	s.score("u1", 0)
	require.Equal(t, [2]int64{9, 9}, held())
	require.Equal(t, "hit", s.Get(board+"/u9").Header.Get("X-Cache"))
	s.score("u2", 0)
	s.expectCached(board + "/u11?around=0")
	require.Equal(t, [2]int64{10, 10}, held())
}

// A member that was altered by hand shows that the board was not filled again.
func TestADeepCacheCatchesUpFromTheLog(t *testing.T) {
	s := filledSite(t)
	lowest := s.redis.client.ZRange(t.Context(), zsetKey, 0, 0).Val()[0]
	s.redis.client.ZIncrBy(t.Context(), zsetKey, -7, lowest)

	cutOff := s.start("")
	for i := range 8 {
		cutOff.Post(scores, scoreJSON(fmt.Sprint("u", 2*i+1), 10+i)).Result()
	}
	cutOff.Delete(board + "/u4").Expect(http.StatusNoContent)
	s.score("new", 15)
	require.Contains(t, s.audit(false), `the cache gives user "u20" place 20 (score -6,`)
	s.expectCached(board + "?limit=19")

	s.audit(true)
	s.expectCached(board + "?limit=20")
}

func TestADeepCacheStartsOverWhereTheLogCannotLeadIt(t *testing.T) {
	for name, fault := range map[string]func(*site){
		"a missed erasure": func(s *site) { s.start("").Delete("/users/u9?erase=true").Expect(http.StatusNoContent) },
		"a removal whose user was then erased": func(s *site) {
			cutOff := s.start("")
			cutOff.Delete(board + "/u9").Expect(http.StatusNoContent)
			cutOff.Delete("/users/u9?erase=true").Expect(http.StatusNoContent)
		},
		"a restore, and as many events again": func(s *site) {
			restore := s.backUp()
			s.score("lost", 9)
			restore()
			s.commitOnly("kept", 8)
			s.commitOnly("u5", 1)
		},
		"a contest made again": func(s *site) {
			cutOff := s.start("")
			cutOff.Delete(contest).Expect(http.StatusNoContent)
			cutOff.Put(contest, `{"cache_size":"all","operator":"set"}`).Expect(http.StatusCreated)
			for i := range 21 {
				s.commitOnly(fmt.Sprint("v", i), 1)
			}
		},
		"an evicted ZSet": func(s *site) { s.redis.client.Del(s.t.Context(), zsetKey); s.score("u7", 1) },
		"an evicted hash": func(s *site) { s.redis.client.Del(s.t.Context(), usersKey); s.score("u7", 1) },
		"an evicted head": func(s *site) { s.redis.client.Del(s.t.Context(), headKey); s.score("u7", 1) },
	} {
		t.Run(name, func(t *testing.T) {
			s := filledSite(t)
			fault(s)
			s.ageCache()
			s.expectCached(board)
			require.Empty(t, s.audit(false))
		})
	}
}

func TestADeepCacheOutlivesItsHeadOnlyUntilItIsUnlinked(t *testing.T) {
	s := filledSite(t)
	ctx, r := t.Context(), s.redis.client
	require.True(t, r.Expire(ctx, headKey, time.Minute).Val())
	s.Get(board + "?fresh=true").Board()
	require.Greater(t, r.TTL(ctx, headKey).Val(), 30*time.Minute, "a read keeps it alive")
	for _, key := range []string{zsetKey, usersKey} {
		require.Greater(t, r.TTL(ctx, key).Val(), r.TTL(ctx, headKey).Val()+time.Hour, key)
	}
	require.NoError(t, s.instance(0).cache.DropOrphans(ctx, ""))
	require.Len(t, s.redis.keys(t), 3)

	require.True(t, r.Expire(ctx, headKey, 0).Val())
	require.NoError(t, s.instance(0).cache.DropOrphans(ctx, ""))
	require.Empty(t, s.redis.keys(t))
}

func TestADeepBoardThatNobodyReadsIsDropped(t *testing.T) {
	s := filledSite(t)
	ctx, r := t.Context(), s.redis.client
	s.expectCached(board + "?division=none&limit=1")
	for _, field := range []string{"board:live||", "board:live||none"} {
		old := regexp.MustCompile(`"read":"\d+"`).ReplaceAllString(r.HGet(ctx, headKey, field).Val(), `"read":"1"`)
		require.NoError(t, r.HSet(ctx, headKey, field, old).Err())
	}
	s.expectCached(board + "/u9")
	require.True(t, r.Expire(ctx, headKey, time.Minute).Val())
	require.Equal(t, "hit", s.Get(board+"/u9?fresh=true").Header.Get("X-Cache"))
	require.False(t, r.HExists(ctx, headKey, "board:live||none").Val())
}

func TestVerifyFindsAUserTooManyInADeepCache(t *testing.T) {
	s := filledSite(t)
	ctx, r, tiebreak := t.Context(), s.redis.client, strings.Repeat("x", 24)
	r.ZAdd(ctx, zsetKey, redis.Z{Score: -5, Member: tiebreak + "ghost"})
	r.HSet(ctx, usersKey, "ghost", tiebreak)
	r.HSet(ctx, headKey, "board:live||", strings.Replace(r.HGet(ctx, headKey, "board:live||").Val(), `"held":20`, `"held":21`, 1))
	require.Contains(t, s.audit(false), "the cache has 21 entries, and the database 20")
}

func TestADeepCacheFillsBesideWritesThatNeverPause(t *testing.T) {
	s := deepSite(t)
	s.create(`{"cache_size":"all","operator":"set"}`)
	s.ladder(60)
	for _, in := range s.instances {
		in.cache.Depths.Chunk = 10
	}
	done := make(chan struct{})
	var writers sync.WaitGroup
	defer writers.Wait()
	defer close(done)
	for w := range 2 {
		writers.Go(func() {
			for i := w; ; i += 7 {
				select {
				case <-done:
					return
				default:
					_, err := s.instance(w).Try(http.MethodPost, scores, scoreJSON(fmt.Sprint("u", 1+i%70), i*i%61))
					assert.NoError(t, err)
				}
			}
		})
	}
	s.awaitHit(board + "/u30")
	require.Empty(t, s.audit(false))
}
