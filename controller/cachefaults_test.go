package controller_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/cache"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// Each test here plays out one way in which a plain top-50 cache goes wrong.
// Races are run step by step, with the calls that the service itself makes.

const (
	headKey = "leaderboard:{c}:head"
	zsetKey = "leaderboard:{c}:board:live||"
)

func smallSite(t *testing.T) *site {
	s := cachedSite(t)
	s.create(`{"cache_size":3,"operator":"set"}`)
	s.ladder(5)
	return s
}

// expectTop reads the top 3 in the ordinary way only.
func (s *site) expectTop(want, cacheStatus string) {
	s.t.Helper()
	reply := s.instance(1).Get(board + "?limit=3")
	require.Equal(s.t, want, reply.Board().Entries.String())
	require.Equal(s.t, cacheStatus, reply.Header.Get("X-Cache"))
}

const ladderTop = "1 u1 5, 2 u2 4, 3 u3 3"

// commitOnly writes a score to the database and returns the update that the
// cache is owed.
func (s *site) commitOnly(user string, score int64) ranking.Commit {
	request := ranking.Request{Drafts: []ranking.Draft{{Kind: ranking.KindScore, UserID: user, Score: ranking.Decimal{Units: score}}}}
	commit, err := s.instance(0).db.Write(s.t.Context(), "c", func(tx *repository.Tx) error {
		ledger, err := ranking.OpenLedger(tx.Contest, ranking.InstantOf(s.now()), tx, []ranking.Request{request})
		require.NoError(s.t, err)
		_, err = ledger.Apply(request)
		require.NoError(s.t, err)
		require.NoError(s.t, tx.Append(ledger.Events()))
		return tx.Revise(ledger.Revisions())
	})
	require.NoError(s.t, err)
	return commit
}

func (s *site) apply(commit ranking.Commit) {
	require.NoError(s.t, s.instance(0).cache.Apply(s.t.Context(), commit))
}

// beginFill does a miss up to its snapshot, and returns the rest of it.
func (s *site) beginFill() (finish func()) {
	ctx, in := s.t.Context(), s.instance(0)
	head, err := in.cache.Head(ctx, "c")
	require.NoError(s.t, err)
	require.NoError(s.t, in.db.Read(ctx, "c", func(snapshot *repository.Snapshot) error {
		standing, err := snapshot.Standing(ranking.Overall)
		require.NoError(s.t, err)
		top, err := ranking.PrefixOf(standing, 3)
		finish = func() { require.NoError(s.t, in.cache.Fill(ctx, head.Ticket, snapshot.Contest, ranking.Overall, top)) }
		return err
	}))
	return finish
}

// ageCache makes it as if the last check had been cache.TrustFor earlier.
func (s *site) ageCache() {
	require.Less(s.t, cache.TrustFor, time.Second)
	require.NoError(s.t, s.redis.client.HIncrBy(s.t.Context(), headKey, "checked", -cache.TrustFor.Milliseconds()).Err())
}

func TestAWriteUpdatesAndTrimsTheZSet(t *testing.T) {
	s := smallSite(t)
	r := s.redis.client
	s.expectTop(ladderTop, "miss")
	s.expectTop(ladderTop, "hit")
	for i := range 10 {
		s.score(fmt.Sprint("n", i), 10+i)
		require.EqualValues(t, 3, r.ZCard(t.Context(), zsetKey).Val())
	}
	s.score("low", 0)
	s.expectTop("1 n9 19, 2 n8 18, 3 n7 17", "hit")
	require.ElementsMatch(t, []string{headKey, zsetKey}, s.redis.keys(t))
	for _, key := range []string{headKey, zsetKey} {
		require.Positive(t, r.TTL(t.Context(), key).Val(), key)
	}

	s.Patch(contest, `{"cache_size":2}`).Expect(http.StatusOK)
	require.LessOrEqual(t, r.ZCard(t.Context(), zsetKey).Val(), int64(2))
	s.expectTop("1 n9 19, 2 n8 18, 3 n7 17", "bypass")
	require.EqualValues(t, 2, r.ZCard(t.Context(), zsetKey).Val())
}

func TestAnEmptyBoardIsCachedAndGrows(t *testing.T) {
	s := cachedSite(t)
	s.create(`{}`)
	s.expectTop("", "miss")
	s.expectTop("", "hit")
	s.score("A", 1)
	s.expectTop("1 A 1", "hit")
	require.Positive(t, s.redis.client.TTL(t.Context(), zsetKey).Val())
}

func TestACacheOfSizeZeroHoldsNobody(t *testing.T) {
	s := smallSite(t)
	s.Patch(contest, `{"cache_size":0}`).Expect(http.StatusOK)
	s.expectTop(ladderTop, "bypass")
	s.score("A", 8)
	s.expectTop("1 A 8, 2 u1 5, 3 u2 4", "bypass")
	require.NotContains(t, s.redis.keys(t), zsetKey)
	require.Empty(t, s.audit(false))
}

func TestAWriteToAColdKeyMakesNoBoard(t *testing.T) {
	s := smallSite(t)
	s.score("u5", 2)
	require.Empty(t, s.redis.keys(t))
	s.expectTop(ladderTop, "miss")
}

func TestASlowFillDoesNotOverwriteANewerWrite(t *testing.T) {
	t.Run("on a cold contest", func(t *testing.T) {
		s := smallSite(t)
		finish := s.beginFill()
		s.score("new", 9)
		finish()
		s.expectTop("1 new 9, 2 u1 5, 3 u2 4", "miss")
	})
	t.Run("after another reader has taken a lease", func(t *testing.T) {
		s := smallSite(t)
		finish := s.beginFill()
		s.score("new", 9)
		s.beginFill()
		finish()
		s.expectTop("1 new 9, 2 u1 5, 3 u2 4", "miss")
	})
	t.Run("on a cached contest", func(t *testing.T) {
		s := smallSite(t)
		s.expectTop(ladderTop, "miss")
		finish := s.beginFill()
		s.score("new", 9)
		finish()
		s.expectTop("1 new 9, 2 u1 5, 3 u2 4", "hit")
	})
	t.Run("but with no write it lands", func(t *testing.T) {
		s := smallSite(t)
		s.beginFill()()
		s.expectTop(ladderTop, "hit")
	})
}

func TestALeaderWhoLeavesIsReplacedByTheTrueNext(t *testing.T) {
	for name, leave := range map[string]func(*site){
		"falls":      func(s *site) { s.score("u1", 0) },
		"is removed": func(s *site) { s.Delete(board + "/u1").Expect(http.StatusNoContent) },
		"falls while a weaker user scores": func(s *site) {
			s.Post(scores+"/batch", batchJSON([]string{scoreJSON("u1", 0), scoreJSON("weak", 1)})).Expect(http.StatusOK)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := smallSite(t)
			s.expectTop(ladderTop, "miss")
			leave(s)
			s.expectTop("1 u2 4, 2 u3 3, 3 u4 2", "miss")
		})
	}
	t.Run("falls into a tie with the last place", func(t *testing.T) {
		s := smallSite(t)
		s.score("u4", 3)
		s.expectTop(ladderTop, "miss")
		s.score("u1", 3)
		s.expectTop("1 u2 4, 2 u3 3, 3 u4 3", "miss")
	})
}

func TestBatchesAppliedOutOfOrder(t *testing.T) {
	s := smallSite(t)
	s.expectTop(ladderTop, "miss")
	first, second := s.commitOnly("A", 8), s.commitOnly("A", 9)
	s.apply(second)
	s.expectTop("1 A 9, 2 u1 5, 3 u2 4", "miss")
	s.apply(first)
	s.expectTop("1 A 9, 2 u1 5, 3 u2 4", "miss")
}

func TestABatchAppliedTwice(t *testing.T) {
	s := smallSite(t)
	s.expectTop(ladderTop, "miss")
	commit := s.commitOnly("A", 8)
	s.apply(commit)
	s.apply(commit)
	s.expectTop("1 A 8, 2 u1 5, 3 u2 4", "hit")
}

func TestAProcessDiesBetweenCommitAndCacheUpdate(t *testing.T) {
	const after = "1 A 8, 2 u1 5, 3 u2 4"
	crashed := func(t *testing.T) *site {
		s := smallSite(t)
		s.expectTop(ladderTop, "miss")
		s.start("").Post(scores, `{"user_id":"A","score":8,"event_id":"e"}`).Result()
		return s
	}
	t.Run("the check finds it", func(t *testing.T) {
		s := crashed(t)
		s.ageCache()
		s.expectTop(after, "miss")
	})
	t.Run("fresh finds it at once", func(t *testing.T) {
		require.Equal(t, after, crashed(t).Get(board+"?limit=3&fresh=true").Board().Entries.String())
	})
	t.Run("the next write finds it", func(t *testing.T) {
		s := crashed(t)
		s.score("low", 0)
		s.expectTop(after, "miss")
	})
	t.Run("the client's retry finds it", func(t *testing.T) {
		s := crashed(t)
		require.True(t, s.Post(scores, `{"user_id":"A","score":8,"event_id":"e"}`).Result().Duplicate)
		s.expectTop(after, "miss")
	})
}

func TestACheckThatPassesKeepsTheCache(t *testing.T) {
	s := smallSite(t)
	s.expectTop(ladderTop, "miss")
	s.ageCache()
	s.expectTop(ladderTop, "hit")
}

func TestOneKeyIsEvicted(t *testing.T) {
	for _, key := range []string{headKey, zsetKey} {
		t.Run(key, func(t *testing.T) {
			s := smallSite(t)
			s.Get(board + "?limit=3").Board()
			require.EqualValues(t, 1, s.redis.client.Del(t.Context(), key).Val())
			s.expectTop(ladderTop, "miss")

			require.EqualValues(t, 1, s.redis.client.Del(t.Context(), key).Val())
			s.score("A", 8)
			s.expectTop("1 A 8, 2 u1 5, 3 u2 4", "miss")
		})
	}
}

func TestAReplicaIsPromotedWithOldData(t *testing.T) {
	s := smallSite(t)
	ctx, r := t.Context(), s.redis.client
	s.expectTop(ladderTop, "miss")
	replica := map[string]string{headKey: r.Dump(ctx, headKey).Val(), zsetKey: r.Dump(ctx, zsetKey).Val()}
	s.score("A", 8)
	for key, dump := range replica {
		require.NoError(t, r.RestoreReplace(ctx, key, time.Minute, dump).Err())
	}
	s.ageCache()
	s.expectTop("1 A 8, 2 u1 5, 3 u2 4", "miss")
}

// The new contest reaches the very counter that the cache holds.
func TestAContestIsMadeAgainBehindTheCache(t *testing.T) {
	s := smallSite(t)
	s.expectTop(ladderTop, "miss")
	cutOff := s.start("")
	cutOff.Delete(contest).Expect(http.StatusNoContent)
	cutOff.Put(contest, `{"cache_size":3,"operator":"set"}`).Expect(http.StatusCreated)
	cutOff.Post(scores, scoreJSON("B", 1)).Result()
	s.ageCache()
	s.expectTop("1 B 1", "miss")
}

// backUp copies the tables that plain scores change.
func (s *site) backUp() (restore func()) {
	needsMySQL(s.t)
	eachTable := func(statements ...string) {
		for _, table := range []string{"contests", "events", "scores", "boards", "ranges"} {
			// A generated column takes no value.
			var columns string
			require.NoError(s.t, s.sql().QueryRow(`SELECT GROUP_CONCAT(column_name ORDER BY ordinal_position) FROM information_schema.columns
				WHERE table_schema = DATABASE() AND table_name = ? AND extra NOT LIKE '%GENERATED'`, table).Scan(&columns))
			for _, statement := range statements {
				_, err := s.sql().Exec(strings.NewReplacer("TABLE_NAME", table, "COLUMNS", columns).Replace(statement))
				require.NoError(s.t, err)
			}
		}
	}
	eachTable("CREATE TABLE backup_TABLE_NAME AS SELECT COLUMNS FROM TABLE_NAME")
	return func() {
		eachTable("DELETE FROM TABLE_NAME", "INSERT INTO TABLE_NAME (COLUMNS) SELECT * FROM backup_TABLE_NAME")
	}
}

// After the restore, another write brings the counter back to the cache's.
func TestTheDatabaseIsRestoredFromAnOlderBackup(t *testing.T) {
	s := smallSite(t)
	restore := s.backUp()
	s.score("lost", 9)
	s.expectTop("1 lost 9, 2 u1 5, 3 u2 4", "miss")

	restore()
	s.commitOnly("kept", 8)
	s.ageCache()
	s.expectTop("1 kept 8, 2 u1 5, 3 u2 4", "miss")
}
