package read_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestTheWholeBoardIsCachedUnderEveryTieRule(t *testing.T) {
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
	var cached int64
	for _, key := range s.Redis.Keys(t) {
		if strings.HasSuffix(key, ":board:live||") {
			cached += s.Redis.Client.ZCard(t.Context(), key).Val()
		}
	}
	require.EqualValues(t, 1200, cached)
}

func TestADeepCacheIsTrimmedToItsSizeAndRefilledAfterLosses(t *testing.T) {
	s := site.DeepFilled(t)
	s.Patch(site.Contest, `{"cache_size":10}`).Expect(http.StatusOK)
	held := func() [2]int64 {
		return [2]int64{s.Redis.Client.ZCard(t.Context(), s.ZSetKey()).Val(), s.Redis.Client.HLen(t.Context(), s.UsersKey()).Val()}
	}
	s.ExpectCached(site.Board + s.InOneLog("/u10"))
	s.Score(s.InOneLog("u99"), 99)
	require.Equal(t, [2]int64{10, 10}, held())
	for _, beyond := range []string{"/u10", "/u9?around=1", "?offset=8&limit=3"} {
		require.Equal(t, "bypass", s.Get(site.Board+s.InOneLog(beyond)).Expect(http.StatusOK).Header.Get("X-Cache"), beyond)
	}

	s.Score(s.InOneLog("u1"), 0)
	require.Equal(t, [2]int64{9, 9}, held())
	require.Equal(t, "hit", s.Get(site.Board+s.InOneLog("/u9")).Header.Get("X-Cache"))
	s.Score(s.InOneLog("u2"), 0)
	s.ExpectCached(site.Board + s.InOneLog("/u11?around=0"))
	require.Equal(t, [2]int64{10, 10}, held())
}

// A member that was altered by hand shows that the board was not filled again.
func TestADeepCacheCatchesUpFromTheLog(t *testing.T) {
	s := site.DeepFilled(t)
	lowest := s.Redis.Client.ZRange(t.Context(), s.ZSetKey(), 0, 0).Val()[0]
	s.Redis.Client.ZIncrBy(t.Context(), s.ZSetKey(), -7, lowest)

	withoutRedis := s.StartWithoutRedis()
	for i := range 8 {
		withoutRedis.Post(site.Scores, site.ScoreJSON(s.InOneLog(fmt.Sprint("u", 2*i+1)), 10+i)).Result()
	}
	withoutRedis.Delete(site.Board + s.InOneLog("/u4")).Expect(http.StatusNoContent)
	s.Score(s.InOneLog("u99"), 15)
	require.Contains(t, s.Verify(), s.InOneLog(`the cache gives user "u20" place 20 (score -6,`))
	s.ExpectCached(site.Board + "?limit=19")

	s.Rebuild()
	s.ExpectCached(site.Board + "?limit=20")
}

func TestADeepCacheIsRefilledWhenItCannotCatchUpFromTheLog(t *testing.T) {
	evict := func(s *site.Site, key string) {
		require.EqualValues(s.T, 1, s.Redis.Client.Del(s.T.Context(), key).Val())
		s.Score(s.InOneLog("u7"), 1)
	}
	for name, fault := range map[string]func(*site.Site){
		"a missed erasure": func(s *site.Site) {
			s.StartWithoutRedis().Delete(s.InOneLog("/users/u9?erase=true")).Expect(http.StatusNoContent)
		},
		"a removal whose user was then erased": func(s *site.Site) {
			withoutRedis := s.StartWithoutRedis()
			withoutRedis.Delete(site.Board + s.InOneLog("/u9")).Expect(http.StatusNoContent)
			withoutRedis.Delete(s.InOneLog("/users/u9?erase=true")).Expect(http.StatusNoContent)
		},
		"a restore, and as many events again": func(s *site.Site) {
			restore := s.BackUp()
			s.Score(s.InOneLog("u98"), 9)
			restore()
			s.CommitOnly(s.InOneLog("u99"), 8)
			s.CommitOnly(s.InOneLog("u5"), 1)
		},
		"a contest made again": func(s *site.Site) {
			withoutRedis := s.StartWithoutRedis()
			withoutRedis.Delete(site.Contest).Expect(http.StatusNoContent)
			withoutRedis.Put(site.Contest, `{"cache_size":"all","operator":"set"}`).Expect(http.StatusCreated)
			for i := range 21 {
				s.CommitOnly(s.InOneLog(fmt.Sprint("u", 100+i)), 1)
			}
		},
		"an evicted ZSet": func(s *site.Site) { evict(s, s.ZSetKey()) },
		"an evicted hash": func(s *site.Site) { evict(s, s.UsersKey()) },
		"an evicted head": func(s *site.Site) { evict(s, s.HeadKey()) },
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
	s := site.DeepFilled(t)
	ctx, r := t.Context(), s.Redis.Client
	require.True(t, r.Expire(ctx, s.HeadKey(), time.Minute).Val())
	s.Get(site.Board + "?fresh=true").Board()
	require.Greater(t, r.TTL(ctx, s.HeadKey()).Val(), 30*time.Minute, "a read keeps it alive")
	for _, key := range []string{s.ZSetKey(), s.UsersKey()} {
		require.Greater(t, r.TTL(ctx, key).Val(), r.TTL(ctx, s.HeadKey()).Val()+time.Hour, key)
	}
	keysLeft := func() []string {
		require.NoError(t, s.Instance(0).Cache.DropOrphans(ctx, ""))
		return slices.DeleteFunc(s.Redis.Keys(t), func(key string) bool { return s.Partitions > 1 && !strings.Contains(key, "{"+s.OneLog()+"}") })
	}
	require.Len(t, keysLeft(), 3)

	require.True(t, r.Expire(ctx, s.HeadKey(), 0).Val())
	require.Empty(t, keysLeft())
}

func TestADeepBoardThatNobodyReadsIsDropped(t *testing.T) {
	s := site.DeepFilled(t)
	ctx, r := t.Context(), s.Redis.Client
	s.ExpectCached(site.Board + "?division=none&limit=1")
	for _, field := range []string{"board:live||", "board:live||none"} {
		old := regexp.MustCompile(`"read":"\d+"`).ReplaceAllString(r.HGet(ctx, s.HeadKey(), field).Val(), `"read":"1"`)
		require.NoError(t, r.HSet(ctx, s.HeadKey(), field, old).Err())
	}
	s.ExpectCached(site.Board + s.InOneLog("/u9"))
	require.True(t, r.Expire(ctx, s.HeadKey(), time.Minute).Val())
	require.Equal(t, "hit", s.Get(site.Board+s.InOneLog("/u9?fresh=true")).Header.Get("X-Cache"))
	require.False(t, r.HExists(ctx, s.HeadKey(), "board:live||none").Val())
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
