package audit_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/service/audit"
)

func TestVerifyNamesAndRebuildMendsWhatWasAlteredByHand(t *testing.T) {
	for name, start := range map[string]func(*testing.T) *site.Site{"mysql+redis": site.Cached, "sqlite": site.SQLite} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t)
			s.Create(`{}`)
			s.Ladder(400) // more than one step of a recount
			s.Post(site.Scores, `{"user_id":"u7","score":1,"task":"A"}`).Result()
			s.Put(site.Contest+"/entrants/u7", `{"divisions":["KR"]}`).Expect(http.StatusNoContent)
			standing := func() (bodies string) {
				for _, path := range []string{"", "?offset=390", "/u200?around=2", "?division=KR&tasks=true"} {
					bodies += s.Get(site.Board + path).Expect(http.StatusOK).Body
				}
				return bodies
			}
			right := standing()
			require.Empty(t, s.Verify())

			for _, c := range [][2]string{
				{"UPDATE scores SET score = 9999 WHERE user_id = 'u300'", `user "u300" has \(score 9999,.*by the log \(score 101,`},
				{"DELETE FROM scores WHERE user_id = 'u2'", `user "u2" has no entry`},
				{"UPDATE scores SET user_id = 'zz' WHERE user_id = 'u9'", `user "zz" has .* by the log no entry`},
				{"UPDATE cells SET attempts = 5", `on task "A"`},
				{"DELETE FROM entrants", `user "u7" is .*"KR"`},
				{"UPDATE ranges SET parts = x'0707070707070707070707070707070707' WHERE level = 1 AND score < 30", `range of level 0 .* has the count 7`},
				{"UPDATE ranges SET parts = x'' WHERE level = 1 AND score > 300", `range of level 1 .* lacks one count for each`},
				{"DELETE FROM ranges WHERE level = 0 AND score < 10", `lacks one count for each`},
				{"UPDATE ranges SET entries = 0 WHERE level = 2", `range of level 2 .* has the count 0`},
				{"DELETE FROM ranges WHERE level = 1", `range of level 1 at the top is missing`},
				{"UPDATE boards SET total = total + 1", `at the top has the count 401, and holds 400`},
				{"DELETE FROM boards", `never split`},
				{"UPDATE boards SET height = -1 WHERE total = 1", `on no level`},
				{"UPDATE ranges SET tiebreak = x'78' WHERE level = 1 AND score > 400", `range of level 1`},
			} {
				if s.Partitions > 1 && strings.Contains(c[0], "level") {
					continue // The trees of partitions have other shapes.
				} else if s.Partitions > 1 {
					c[1] = `partition \d+: `
				}
				s.Alter(c[0])
				require.Regexp(t, c[1], s.Verify(), c[0])
				require.Regexp(t, c[1], s.Rebuild(), "verify must have left the fault: %s", c[0])
				require.Empty(t, s.Verify(), c[0])
				require.Equal(t, right, standing(), c[0])
			}
		})
	}
}

func TestAnAlteredCacheIsFoundAndMendedBesideWrites(t *testing.T) {
	s := site.Cached(t)
	s.Create(`{}`)
	s.LadderInOneLog(60)
	right, r := s.Get(site.Board+"?limit=3").Board().Entries, s.Redis.Client

	var done atomic.Bool
	var writer sync.WaitGroup
	defer writer.Wait()
	defer done.Store(true)
	writer.Go(func() {
		for i := 0; !done.Load(); i++ {
			reply, err := s.Try(http.MethodPost, site.Scores, site.ScoreJSON(s.InOneLog(fmt.Sprint("u", 100+i%40)), -1))
			assert.NoError(t, err)
			assert.Equal(t, http.StatusOK, reply.Status)
		}
	})
	require.Empty(t, s.Verify())
	// A write whose update is late may drop the cache, and the fault with it.
	require.Eventually(t, func() bool {
		s.Get(site.Board)
		if members := r.ZRange(t.Context(), s.ZSetKey(), 0, 0).Val(); len(members) > 0 {
			r.ZIncrBy(t.Context(), s.ZSetKey(), 1000, members[0])
		}
		return strings.Contains(s.Verify(), s.InOneLog(`in place 1, and the database user "u1"`))
	}, site.Patience, site.Poll)
	s.Rebuild()
	require.Empty(t, s.Verify())
	require.Equal(t, right, s.Get(site.Board+"?limit=3").Board().Entries)
}

func TestVerifyFindsATopThatWasCutShort(t *testing.T) {
	s := site.TopThree(t)
	s.ExpectTop(site.LadderTop, "miss")
	ctx, r, field := t.Context(), s.Redis.Client, "board:live||"
	r.ZPopMin(ctx, s.ZSetKey())
	r.HSet(ctx, s.HeadKey(), field, strings.Replace(r.HGet(ctx, s.HeadKey(), field).Val(), `"held":3`, `"held":2`, 1))
	require.Contains(t, s.Verify(), "has 2 entries of 5, and the database 3 of 5")
}

func TestRebuildDropsACacheThatCannotBeRead(t *testing.T) {
	s := site.TopThree(t)
	s.ExpectTop(site.LadderTop, "miss")
	require.NoError(t, s.Redis.Client.HSet(t.Context(), s.HeadKey(), "contest", "{oops").Err())
	require.Contains(t, s.Rebuild(), "cannot be compared")
	s.ExpectTop(site.LadderTop, "miss")
}

func TestRebuildLeavesEntriesAloneIfTheLogHasAGap(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{}`)
	s.LadderInOneLog(3)
	s.Alter("UPDATE events SET seq = seq + 7 WHERE score = 2")
	first := s.FirstSeq(s.InOneLog("u1"))
	require.Contains(t, s.Verify(), fmt.Sprintf("the log has 2 events where seq %d to %d should be", first, first+2))
	err := s.Instance(0).Service.Auditor.Run(t.Context(), audit.Request{ContestID: "c", Mend: true, Progress: func(int) {}, Report: func(string) {}})
	require.ErrorContains(t, err, "restore it from a backup")
	s.ExpectBoard(s.InOneLog("1 u1 3, 2 u2 2, 3 u3 1"))
}

func TestVerifyFindsAUserTooManyInADeepCache(t *testing.T) {
	s := site.DeepFilled(t)
	ctx, r, tiebreak := t.Context(), s.Redis.Client, strings.Repeat("x", 24)
	r.ZAdd(ctx, s.ZSetKey(), redis.Z{Score: -5, Member: tiebreak + "ghost"})
	r.HSet(ctx, s.UsersKey(), "ghost", tiebreak)
	r.HSet(ctx, s.HeadKey(), "board:live||", strings.Replace(r.HGet(ctx, s.HeadKey(), "board:live||").Val(), `"held":20`, `"held":21`, 1))
	require.Contains(t, s.Verify(), "the cache has 21 entries, and the database 20")
}
