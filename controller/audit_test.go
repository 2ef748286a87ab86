package controller_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/service"
)

// audit returns the faults of the contest "c", one to a line.
func (s *site) audit(mend bool) string {
	s.t.Helper()
	var faults []string
	require.NoError(s.t, s.instance(1).service.Audit(s.t.Context(), service.Audit{
		ContestID: "c", Mend: mend, Progress: func(int) {}, Report: func(fault string) { faults = append(faults, fault) },
	}))
	return strings.Join(faults, "\n")
}

func (s *site) alter(statement string) {
	s.t.Helper()
	if s.dsn != "" { // Vitess takes no change to both shards at once
		statement += map[bool]string{true: " AND", false: " WHERE"}[strings.Contains(statement, "WHERE")] + " contest_id = 'c'"
	}
	result, err := s.sql().Exec(statement)
	require.NoError(s.t, err)
	rows, err := result.RowsAffected()
	require.NoError(s.t, err)
	require.Positive(s.t, rows, statement)
}

func TestVerifyNamesAndRebuildMendsWhatWasAlteredByHand(t *testing.T) {
	for name, newSite := range map[string]func(*testing.T) *site{"mysql+redis": cachedSite, "sqlite": sqliteSite} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.create(`{}`)
			s.ladder(400) // more than one step of a recount
			s.Post(scores, `{"user_id":"u7","score":1,"task":"A"}`).Result()
			s.Put(contest+"/entrants/u7", `{"divisions":["KR"]}`).Expect(http.StatusNoContent)
			standing := func() (bodies string) {
				for _, path := range []string{"", "?offset=390", "/u200?around=2", "?division=KR&tasks=true"} {
					bodies += s.Get(board + path).Expect(http.StatusOK).Body
				}
				return bodies
			}
			right := standing()
			require.Empty(t, s.audit(false))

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
				s.alter(c[0])
				require.Regexp(t, c[1], s.audit(false), c[0])
				require.Regexp(t, c[1], s.audit(true), "verify must have left the fault: %s", c[0])
				require.Empty(t, s.audit(false), c[0])
				require.Equal(t, right, standing(), c[0])
			}
		})
	}
}

func TestAnAlteredCacheIsFoundAndMendedBesideWrites(t *testing.T) {
	s := cachedSite(t)
	s.create(`{}`)
	s.ladder(60)
	right, r := s.Get(board+"?limit=3").Board().Entries, s.redis.client

	var done atomic.Bool
	var writer sync.WaitGroup
	defer writer.Wait()
	defer done.Store(true)
	writer.Go(func() {
		for i := 0; !done.Load(); i++ {
			reply, err := s.Try(http.MethodPost, scores, scoreJSON(fmt.Sprint("n", i%40), -1))
			assert.NoError(t, err)
			assert.Equal(t, http.StatusOK, reply.Status)
		}
	})
	require.Empty(t, s.audit(false))
	// A write whose update is late may drop the cache, and the fault with it.
	require.Eventually(t, func() bool {
		s.Get(board)
		if members := r.ZRange(t.Context(), zsetKey, 0, 0).Val(); len(members) > 0 {
			r.ZIncrBy(t.Context(), zsetKey, 1000, members[0])
		}
		return strings.Contains(s.audit(false), "in place 1, and the database user \"u1\"")
	}, patience, poll)
	s.audit(true)
	require.Empty(t, s.audit(false))
	require.Equal(t, right, s.Get(board+"?limit=3").Board().Entries)
}

func TestVerifyFindsATopThatWasCutShort(t *testing.T) {
	s := smallSite(t)
	s.expectTop(ladderTop, "miss")
	ctx, r, field := t.Context(), s.redis.client, "board:live||"
	r.ZPopMin(ctx, zsetKey)
	r.HSet(ctx, headKey, field, strings.Replace(r.HGet(ctx, headKey, field).Val(), `"held":3`, `"held":2`, 1))
	require.Contains(t, s.audit(false), "has 2 entries of 5, and the database 3 of 5")
}

func TestRebuildDropsACacheThatCannotBeRead(t *testing.T) {
	s := smallSite(t)
	s.expectTop(ladderTop, "miss")
	require.NoError(t, s.redis.client.HSet(t.Context(), headKey, "contest", "{oops").Err())
	require.Contains(t, s.audit(true), "cannot be compared")
	s.expectTop(ladderTop, "miss")
}

func TestRebuildLeavesEntriesAloneIfTheLogHasAGap(t *testing.T) {
	s := sqliteSite(t)
	s.create(`{}`)
	s.ladder(3)
	s.alter("UPDATE events SET seq = 9 WHERE seq = 2")
	require.Contains(t, s.audit(false), "the log has 2 events where seq 1 to 3 should be")
	err := s.instance(0).service.Audit(t.Context(), service.Audit{ContestID: "c", Mend: true, Progress: func(int) {}, Report: func(string) {}})
	require.ErrorContains(t, err, "restore it from a backup")
	s.expectBoard("1 u1 3, 2 u2 2, 3 u3 1")
}
