package cache_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// Each test here plays out one way in which a plain top-50 cache goes wrong.
// Races are run step by step, with the calls that the service itself makes.

// apply sends a commit to the cache.
func apply(s *site.Site, commit ranking.Commit) {
	require.NoError(s.T, s.Instance(0).Cache.Apply(s.T.Context(), commit))
}

// beginFill plays a cache miss up to its read of the database, and returns the
// second half, which fills the cache.
func beginFill(s *site.Site) (finish func()) {
	ctx, in := s.T.Context(), s.Instance(0)
	head, err := in.Cache.Head(ctx, "c")
	require.NoError(s.T, err)
	require.NoError(s.T, in.DB.Read(ctx, "c", func(snapshot *repository.Snapshot) error {
		standing, err := snapshot.Standing(ranking.Overall)
		require.NoError(s.T, err)
		top, err := ranking.PrefixOf(standing, 3)
		finish = func() {
			require.NoError(s.T, in.Cache.Fill(ctx, head.Ticket, snapshot.Partition, ranking.Overall, top))
		}
		return err
	}))
	return finish
}

func TestAWriteUpdatesAndTrimsTheZSet(t *testing.T) {
	s := site.TopThree(t)
	r := s.Redis.Client
	s.ExpectTop(site.LadderTop, "miss")
	s.ExpectTop(site.LadderTop, "hit")
	for i := range 10 {
		s.Score(fmt.Sprint("n", i), 10+i)
		require.EqualValues(t, 3, r.ZCard(t.Context(), s.ZSetKey()).Val())
	}
	s.Score("low", 0)
	s.ExpectTop("1 n9 19, 2 n8 18, 3 n7 17", "hit")
	require.ElementsMatch(t, []string{s.HeadKey(), s.ZSetKey()}, s.Redis.Keys(t))
	for _, key := range []string{s.HeadKey(), s.ZSetKey()} {
		require.Positive(t, r.TTL(t.Context(), key).Val(), key)
	}

	s.Patch(site.Contest, `{"cache_size":2}`).Expect(http.StatusOK)
	require.LessOrEqual(t, r.ZCard(t.Context(), s.ZSetKey()).Val(), int64(2))
	s.ExpectTop("1 n9 19, 2 n8 18, 3 n7 17", "bypass")
	require.EqualValues(t, 2, r.ZCard(t.Context(), s.ZSetKey()).Val())
}

func TestAnEmptyBoardIsCachedAndGrows(t *testing.T) {
	s := site.Cached(t)
	s.Create(`{}`)
	s.ExpectTop("", "miss")
	s.ExpectTop("", "hit")
	s.Score("A", 1)
	s.ExpectTop("1 A 1", "hit")
	require.Positive(t, s.Redis.Client.TTL(t.Context(), s.ZSetKey()).Val())
}

func TestACacheOfSizeZeroHoldsNobody(t *testing.T) {
	s := site.TopThree(t)
	s.Patch(site.Contest, `{"cache_size":0}`).Expect(http.StatusOK)
	s.ExpectTop(site.LadderTop, "bypass")
	s.Score("A", 8)
	s.ExpectTop("1 A 8, 2 u1 5, 3 u2 4", "bypass")
	require.NotContains(t, s.Redis.Keys(t), s.ZSetKey())
	require.Empty(t, s.Verify())
}

func TestAWriteToAnUncachedContestCreatesNoKey(t *testing.T) {
	s := site.TopThree(t)
	s.Score("u5", 2)
	require.Empty(t, s.Redis.Keys(t))
	s.ExpectTop(site.LadderTop, "miss")
}

func TestASlowFillDoesNotOverwriteANewerWrite(t *testing.T) {
	t.Run("on a cold contest", func(t *testing.T) {
		s := site.TopThree(t)
		finish := beginFill(s)
		s.Score("new", 9)
		finish()
		s.ExpectTop("1 new 9, 2 u1 5, 3 u2 4", "miss")
	})
	t.Run("after another reader has taken a lease", func(t *testing.T) {
		s := site.TopThree(t)
		finish := beginFill(s)
		s.Score("new", 9)
		beginFill(s)
		finish()
		s.ExpectTop("1 new 9, 2 u1 5, 3 u2 4", "miss")
	})
	t.Run("on a cached contest", func(t *testing.T) {
		s := site.TopThree(t)
		s.ExpectTop(site.LadderTop, "miss")
		finish := beginFill(s)
		s.Score("new", 9)
		finish()
		s.ExpectTop("1 new 9, 2 u1 5, 3 u2 4", "hit")
	})
	t.Run("but with no write it lands", func(t *testing.T) {
		s := site.TopThree(t)
		beginFill(s)()
		s.ExpectTop(site.LadderTop, "hit")
	})
}

func TestALeaderWhoLeavesIsReplacedByTheTrueNext(t *testing.T) {
	for name, leave := range map[string]func(*site.Site){
		"falls":      func(s *site.Site) { s.Score("u1", 0) },
		"is removed": func(s *site.Site) { s.Delete(site.Board + "/u1").Expect(http.StatusNoContent) },
		"falls while a weaker user scores": func(s *site.Site) {
			s.Post(site.Scores+"/batch", site.BatchJSON([]string{site.ScoreJSON("u1", 0), site.ScoreJSON("weak", 1)})).Expect(http.StatusOK)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := site.TopThree(t)
			s.ExpectTop(site.LadderTop, "miss")
			leave(s)
			s.ExpectTop("1 u2 4, 2 u3 3, 3 u4 2", "miss")
		})
	}
	t.Run("falls into a tie with the last place", func(t *testing.T) {
		s := site.TopThree(t)
		s.Score("u4", 3)
		s.ExpectTop(site.LadderTop, "miss")
		s.Score("u1", 3)
		s.ExpectTop("1 u2 4, 2 u3 3, 3 u4 3", "miss")
	})
}

func TestBatchesAppliedOutOfOrder(t *testing.T) {
	s := site.TopThree(t)
	s.ExpectTop(site.LadderTop, "miss")
	first, second := s.CommitOnly("A", 8), s.CommitOnly("A", 9)
	apply(s, second)
	s.ExpectTop("1 A 9, 2 u1 5, 3 u2 4", "miss")
	apply(s, first)
	s.ExpectTop("1 A 9, 2 u1 5, 3 u2 4", "miss")
}

func TestABatchAppliedTwice(t *testing.T) {
	s := site.TopThree(t)
	s.ExpectTop(site.LadderTop, "miss")
	commit := s.CommitOnly("A", 8)
	apply(s, commit)
	apply(s, commit)
	s.ExpectTop("1 A 8, 2 u1 5, 3 u2 4", "hit")
}

func TestAProcessDiesBetweenCommitAndCacheUpdate(t *testing.T) {
	const after = "1 A 8, 2 u1 5, 3 u2 4"
	crashed := func(t *testing.T) *site.Site {
		s := site.TopThree(t)
		s.ExpectTop(site.LadderTop, "miss")
		s.StartWithoutRedis().Post(site.Scores, `{"user_id":"A","score":8,"event_id":"e"}`).Result()
		return s
	}
	t.Run("the check finds it", func(t *testing.T) {
		s := crashed(t)
		s.AgeCache()
		s.ExpectTop(after, "miss")
	})
	t.Run("fresh finds it at once", func(t *testing.T) {
		require.Equal(t, after, crashed(t).Get(site.Board+"?limit=3&fresh=true").Board().Entries.String())
	})
	t.Run("the next write finds it", func(t *testing.T) {
		s := crashed(t)
		s.Score("low", 0)
		s.ExpectTop(after, "miss")
	})
	t.Run("the client's retry finds it", func(t *testing.T) {
		s := crashed(t)
		require.True(t, s.Post(site.Scores, `{"user_id":"A","score":8,"event_id":"e"}`).Result().Duplicate)
		s.ExpectTop(after, "miss")
	})
}

func TestAVersionCheckThatPassesKeepsTheCache(t *testing.T) {
	s := site.TopThree(t)
	s.ExpectTop(site.LadderTop, "miss")
	s.AgeCache()
	s.ExpectTop(site.LadderTop, "hit")
}

func TestOneKeyIsEvicted(t *testing.T) {
	for name, keyOf := range map[string]func(*site.Site) string{"head": (*site.Site).HeadKey, "ZSet": (*site.Site).ZSetKey} {
		t.Run(name, func(t *testing.T) {
			s := site.TopThree(t)
			key := keyOf(s)
			s.Get(site.Board + "?limit=3").Board()
			require.EqualValues(t, 1, s.Redis.Client.Del(t.Context(), key).Val())
			s.ExpectTop(site.LadderTop, "miss")

			require.EqualValues(t, 1, s.Redis.Client.Del(t.Context(), key).Val())
			s.Score("A", 8)
			s.ExpectTop("1 A 8, 2 u1 5, 3 u2 4", "miss")
		})
	}
}

func TestAReplicaIsPromotedWithOldData(t *testing.T) {
	s := site.TopThree(t)
	ctx, r := t.Context(), s.Redis.Client
	s.ExpectTop(site.LadderTop, "miss")
	replica := map[string]string{s.HeadKey(): r.Dump(ctx, s.HeadKey()).Val(), s.ZSetKey(): r.Dump(ctx, s.ZSetKey()).Val()}
	s.Score("A", 8)
	for key, dump := range replica {
		require.NoError(t, r.RestoreReplace(ctx, key, time.Minute, dump).Err())
	}
	s.AgeCache()
	s.ExpectTop("1 A 8, 2 u1 5, 3 u2 4", "miss")
}

// The new contest reaches the same version counter that the cache holds for the old one.
func TestAContestIsRecreatedWithoutTheCacheBeingTold(t *testing.T) {
	s := site.TopThree(t)
	s.ExpectTop(site.LadderTop, "miss")
	withoutRedis := s.StartWithoutRedis()
	withoutRedis.Delete(site.Contest).Expect(http.StatusNoContent)
	withoutRedis.Put(site.Contest, `{"cache_size":3,"operator":"set"}`).Expect(http.StatusCreated)
	withoutRedis.Post(site.Scores, site.ScoreJSON("B", 1)).Result()
	s.AgeCache()
	s.ExpectTop("1 B 1", "miss")
}

// After the restore, another write brings the version counter back to the one that the cache holds.
func TestTheDatabaseIsRestoredFromAnOlderBackup(t *testing.T) {
	s := site.TopThree(t)
	restore := s.BackUp()
	s.Score("lost", 9)
	s.ExpectTop("1 lost 9, 2 u1 5, 3 u2 4", "miss")

	restore()
	s.CommitOnly("kept", 8)
	s.AgeCache()
	s.ExpectTop("1 kept 8, 2 u1 5, 3 u2 4", "miss")
}
