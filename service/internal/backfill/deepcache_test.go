package backfill_test

import (
	"fmt"
	"net/http"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestTheWholeBoardIsCachedUnderEveryTieRule(t *testing.T) {
	site.SkipWithPartitions(t, site.LooksInsideOneLog)
	s := site.Cached(t)
	s.Create(`{"cache_size":"all"}`)
	require.Contains(t, s.Get(site.Contest).Body, `"cache_size":"all"`)
	for batch := range 2 {
		var items []string
		for n := 600 * batch; len(items) < 600; n++ {
			items = append(items, fmt.Sprintf(`{"user_id":"u%d","score":%d,"penalty":%d,"at":"2026-01-0%dT00:00:00Z"}`, n, n%3-1, n%2, 1+n%5))
		}
		s.Post(site.Scores+"/batch", site.BatchJSON(items)).Results()
	}
	cursor := s.Get(site.Board + "?limit=777").Board().NextCursor
	for _, ties := range []string{"earliest", "shared", "earliest_shared"} {
		s.Patch(site.Contest, `{"ties":"`+ties+`"}`).Expect(http.StatusOK)
		for _, path := range []string{
			"", "?offset=411&limit=300", "?offset=1190", "?cursor=" + cursor, "?user_id=u7&user_id=u900&user_id=nobody",
			"/u2?around=4", "/u613", "/u613?around=50", "/u1179?around=4",
		} {
			s.ExpectCached(site.Board + path)
		}
		missing := s.Instance(1).Get(site.Board + "/nobody")
		missing.Problem(http.StatusNotFound)
		require.Equal(t, "hit", missing.Header.Get("X-Cache"))
	}
	require.EqualValues(t, 1200, s.Redis.Client.ZCard(t.Context(), site.ZSetKey).Val())
}

func TestADeepCacheIsTrimmedToItsSizeAndRefilledAfterLosses(t *testing.T) {
	site.SkipWithPartitions(t, site.LooksInsideOneLog)
	s := site.DeepFilled(t)
	s.Patch(site.Contest, `{"cache_size":10}`).Expect(http.StatusOK)
	held := func() [2]int64 {
		return [2]int64{s.Redis.Client.ZCard(t.Context(), site.ZSetKey).Val(), s.Redis.Client.HLen(t.Context(), site.UsersKey).Val()}
	}
	s.ExpectCached(site.Board + "/u10")
	s.Score("new", 99)
	require.Equal(t, [2]int64{10, 10}, held())
	for _, beyond := range []string{"/u10", "/u9?around=1", "?offset=8&limit=3"} {
		require.Equal(t, "bypass", s.Get(site.Board+beyond).Expect(http.StatusOK).Header.Get("X-Cache"), beyond)
	}

	s.Score("u1", 0)
	require.Equal(t, [2]int64{9, 9}, held())
	require.Equal(t, "hit", s.Get(site.Board+"/u9").Header.Get("X-Cache"))
	s.Score("u2", 0)
	s.ExpectCached(site.Board + "/u11?around=0")
	require.Equal(t, [2]int64{10, 10}, held())
}

// A member that was altered by hand shows that the board was not filled again.
func TestADeepCacheCatchesUpFromTheLog(t *testing.T) {
	site.SkipWithPartitions(t, site.LooksInsideOneLog)
	s := site.DeepFilled(t)
	lowest := s.Redis.Client.ZRange(t.Context(), site.ZSetKey, 0, 0).Val()[0]
	s.Redis.Client.ZIncrBy(t.Context(), site.ZSetKey, -7, lowest)

	withoutRedis := s.StartWithoutRedis()
	for i := range 8 {
		withoutRedis.Post(site.Scores, site.ScoreJSON(fmt.Sprint("u", 2*i+1), 10+i)).Result()
	}
	withoutRedis.Delete(site.Board + "/u4").Expect(http.StatusNoContent)
	s.Score("new", 15)
	require.Contains(t, s.Verify(), `the cache gives user "u20" place 20 (score -6,`)
	s.ExpectCached(site.Board + "?limit=19")

	s.Rebuild()
	s.ExpectCached(site.Board + "?limit=20")
}

func TestADeepCacheIsRefilledWhenItCannotCatchUpFromTheLog(t *testing.T) {
	site.SkipWithPartitions(t, site.LooksInsideOneLog)
	for name, fault := range map[string]func(*site.Site){
		"a missed erasure": func(s *site.Site) { s.StartWithoutRedis().Delete("/users/u9?erase=true").Expect(http.StatusNoContent) },
		"a removal whose user was then erased": func(s *site.Site) {
			withoutRedis := s.StartWithoutRedis()
			withoutRedis.Delete(site.Board + "/u9").Expect(http.StatusNoContent)
			withoutRedis.Delete("/users/u9?erase=true").Expect(http.StatusNoContent)
		},
		"a restore, and as many events again": func(s *site.Site) {
			restore := s.BackUp()
			s.Score("lost", 9)
			restore()
			s.CommitOnly("kept", 8)
			s.CommitOnly("u5", 1)
		},
		"a contest made again": func(s *site.Site) {
			withoutRedis := s.StartWithoutRedis()
			withoutRedis.Delete(site.Contest).Expect(http.StatusNoContent)
			withoutRedis.Put(site.Contest, `{"cache_size":"all","operator":"set"}`).Expect(http.StatusCreated)
			for i := range 21 {
				s.CommitOnly(fmt.Sprint("v", i), 1)
			}
		},
		"an evicted ZSet": func(s *site.Site) { s.Redis.Client.Del(s.T.Context(), site.ZSetKey); s.Score("u7", 1) },
		"an evicted hash": func(s *site.Site) { s.Redis.Client.Del(s.T.Context(), site.UsersKey); s.Score("u7", 1) },
		"an evicted head": func(s *site.Site) { s.Redis.Client.Del(s.T.Context(), site.HeadKey); s.Score("u7", 1) },
	} {
		t.Run(name, func(t *testing.T) {
			s := site.DeepFilled(t)
			fault(s)
			s.AgeCache()
			s.ExpectCached(site.Board)
			require.Empty(t, s.Verify())
		})
	}
}

func TestTheKeysOfADeepCacheAreDroppedAfterItsHeadExpires(t *testing.T) {
	site.SkipWithPartitions(t, site.LooksInsideOneLog)
	s := site.DeepFilled(t)
	ctx, r := t.Context(), s.Redis.Client
	require.True(t, r.Expire(ctx, site.HeadKey, time.Minute).Val())
	s.Get(site.Board + "?fresh=true").Board()
	require.Greater(t, r.TTL(ctx, site.HeadKey).Val(), 30*time.Minute, "a read keeps it alive")
	for _, key := range []string{site.ZSetKey, site.UsersKey} {
		require.Greater(t, r.TTL(ctx, key).Val(), r.TTL(ctx, site.HeadKey).Val()+time.Hour, key)
	}
	require.NoError(t, s.Instance(0).Cache.DropOrphans(ctx, ""))
	require.Len(t, s.Redis.Keys(t), 3)

	require.True(t, r.Expire(ctx, site.HeadKey, 0).Val())
	require.NoError(t, s.Instance(0).Cache.DropOrphans(ctx, ""))
	require.Empty(t, s.Redis.Keys(t))
}

func TestADeepBoardThatNobodyReadsIsDropped(t *testing.T) {
	site.SkipWithPartitions(t, site.LooksInsideOneLog)
	s := site.DeepFilled(t)
	ctx, r := t.Context(), s.Redis.Client
	s.ExpectCached(site.Board + "?division=none&limit=1")
	for _, field := range []string{"board:live||", "board:live||none"} {
		old := regexp.MustCompile(`"read":"\d+"`).ReplaceAllString(r.HGet(ctx, site.HeadKey, field).Val(), `"read":"1"`)
		require.NoError(t, r.HSet(ctx, site.HeadKey, field, old).Err())
	}
	s.ExpectCached(site.Board + "/u9")
	require.True(t, r.Expire(ctx, site.HeadKey, time.Minute).Val())
	require.Equal(t, "hit", s.Get(site.Board+"/u9?fresh=true").Header.Get("X-Cache"))
	require.False(t, r.HExists(ctx, site.HeadKey, "board:live||none").Val())
}

func TestADeepCacheFillsBesideWritesThatNeverPause(t *testing.T) {
	s := site.Deep(t)
	s.Create(`{"cache_size":"all","operator":"set"}`)
	s.Ladder(60)
	for _, in := range s.Instances {
		in.Cache.Depths.Chunk = 10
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
					_, err := s.Instance(w).Try(http.MethodPost, site.Scores, site.ScoreJSON(fmt.Sprint("u", 1+i%70), i*i%61))
					assert.NoError(t, err)
				}
			}
		})
	}
	s.AwaitHit(site.Board + "/u30")
	require.Empty(t, s.Verify())
}
