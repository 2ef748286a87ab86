package write_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestASubmissionRejudgedTwiceCountsOnce(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{}`)
		verdict := func(score int, replaces string) string {
			return fmt.Sprintf(`{"user_id":"A","score":%d,"event_id":"v%[1]d","replaces":%s}`, score, replaces)
		}
		s.Post(site.Scores, verdict(1, "null")).Result()
		s.Post(site.Scores+"/batch", site.BatchJSON([]string{verdict(2, `"v1"`), verdict(4, `"v1"`)})).Problem(http.StatusConflict)
		s.Post(site.Scores, verdict(2, `"v1"`)).Result()
		require.True(t, s.Post(site.Scores, verdict(2, `"v1"`)).Result().Duplicate)
		require.Equal(t, "already_replaced", s.Post(site.Scores, verdict(4, `"v1"`)).Problem(http.StatusConflict).Code)
		s.Put(site.Scores+"/v2/void", "").Expect(http.StatusNoContent)
		s.Post(site.Scores, verdict(4, `"v1"`)).Result()
		s.Post(site.Scores, verdict(8, `"v4"`)).Result()
		s.Post(site.Scores, verdict(16, `"v1"`)).Problem(http.StatusConflict)
		s.ExpectBoard("1 A 8")
	})
}

func TestAScoreThatWasGivenToAnotherUserIsNotReplacedTwice(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{}`)
		a, b, c, d := s.InOneLog("u1"), s.InOneLog("u2"), s.InOneLog("u3"), s.InOneLog("u4")
		verdict := func(user string, score int, replaces string) string {
			return fmt.Sprintf(`{"user_id":%q,"score":%d,"event_id":"v%[2]d","replaces":%q}`, user, score, replaces)
		}
		expectReplaced := func(path, body string) {
			t.Helper()
			require.Equal(t, "already_replaced", s.Post(path, body).Problem(http.StatusConflict).Code)
		}
		s.Post(site.Scores, `{"user_id":"`+a+`","score":1,"event_id":"v1"}`).Result()
		expectReplaced(site.Scores+"/batch", site.BatchJSON([]string{verdict(b, 2, "v1"), verdict(a, 3, "v1")}))
		s.Post(site.Scores, verdict(b, 2, "v1")).Result()
		expectReplaced(site.Scores, verdict(a, 3, "v1"))
		expectReplaced(site.Scores, verdict(c, 3, "v1"))

		s.Post(site.Scores, verdict(c, 4, "v2")).Result()
		s.Post(site.Scores, verdict(c, 5, "v4")).Result()
		expectReplaced(site.Scores, verdict(a, 3, "v1"))
		s.ExpectBoard("1 " + c + " 5")

		// Once no replacement counts, the original can be replaced again, once.
		s.Put(site.Scores+"/v5/void", "").Expect(http.StatusNoContent)
		s.Post(site.Scores, verdict(d, 6, "v1")).Result()
		expectReplaced(site.Scores, verdict(a, 3, "v1"))
		s.Delete(site.Board + "/" + d).Expect(http.StatusNoContent)
		s.Post(site.Scores, verdict(a, 3, "v1")).Result()
		s.ExpectBoard("1 " + a + " 3")
		require.Empty(t, s.Verify())
	})
}

// Each rejudge turns every verdict over, so one half done would mix the two.
func TestARejudgeIsNeverSeenHalfDone(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{}`)
		rejudge := func(round int) {
			var items []string
			for u := range 20 {
				replaces := fmt.Sprintf(`"%d-%d"`, round-1, u)
				if round == 0 {
					replaces = "null"
				}
				items = append(items, fmt.Sprintf(`{"user_id":"u%d","score":%d,"event_id":"%[2]d-%[1]d","replaces":%[3]s}`, u, round, replaces))
			}
			reply, err := s.Instance(round).Try("POST", site.Scores+"/batch", s.InOneLog(site.BatchJSON(items)))
			assert.NoError(t, err)
			assert.Equal(t, http.StatusOK, reply.Status, reply.Body)
		}
		rejudge(0)
		var wg sync.WaitGroup
		defer wg.Wait()
		wg.Go(func() {
			for round := 1; round <= 15; round++ {
				rejudge(round)
			}
		})
		for reads, last := 0, ""; last != "15" && !t.Failed(); reads++ {
			entries := s.Instance(reads).Get(site.Board + []string{"", "", "?tasks=true"}[reads%3]).Board().Entries
			require.Len(t, entries, 20)
			require.Equal(t, entries[0].Score, entries[19].Score)
			last = entries[0].Score.String()
		}
	})
}
