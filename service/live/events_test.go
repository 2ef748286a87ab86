package live_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestTheFeedHasEveryKindOfEvent(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{"decimals":1}`)
		a, b := s.InOneLog("u1"), s.InOneLog("u2")
		seq := func(nth int64) string { return fmt.Sprint(s.FirstSeq(a) + nth - 1) }
		numbered := func(events string) string {
			return regexp.MustCompile(`\d`).ReplaceAllStringFunc(events, func(digit string) string { return seq(int64(digit[0] - '0')) })
		}
		inLog := fmt.Sprint("?partition=", s.LastPartition())
		first := `{"user_id":"` + a + `","score":1.5,"task":"x","event_id":"a/1","at":"2025-01-01T00:00:00Z"}`
		s.Post(site.Scores, first).Result()
		s.Post(site.Scores, `{"user_id":"`+a+`","score":2,"task":"y","replaces":"a/1"}`).Result()
		require.True(t, s.Post(site.Scores, first).Result().Void)
		for range 2 { // the second time changes nothing
			s.Delete(site.Scores + "/a%2F1/void").Expect(http.StatusNoContent)
			s.Put(site.Contest+"/hidden/"+b, "").Expect(http.StatusNoContent)
			s.Put(site.Contest+"/entrants/"+a, `{"divisions":["z","KR","z"]}`).Expect(http.StatusNoContent)
			s.Delete(site.Board + "/" + a).Expect(http.StatusNoContent)
		}
		require.False(t, s.Post(site.Scores, first).Result().Void)
		require.JSONEq(t, `{"hidden":["`+b+`"]}`, s.Get(site.Contest+"/hidden").Body)
		s.Delete(site.Contest + "/hidden/" + b).Expect(http.StatusNoContent)

		require.Equal(t, numbered("[{1 score} {2 void} {3 score} {4 unvoid} {5 hide} {6 division} {7 remove} {8 unhide}]"), s.Feed(inLog))
		require.Equal(t, numbered("[{2 void} {3 score} {4 unvoid}]"), s.Feed("?limit=3&user_id="+a+"&after="+seq(1)))
		require.Equal(t, "[]", s.Feed(inLog+"&after="+seq(99)))
		require.JSONEq(t, `{"events":[{"seq":`+seq(3)+`,"kind":"score","user_id":"`+a+`","score":2,"penalty":0,"task":"y","replaces":"a/1","at":"2025-01-01T00:00:00Z"}]}`,
			s.Get(site.Contest+"/events"+inLog+"&task=y").Body)
		require.Contains(t, s.Get(site.Contest+"/events"+inLog+"&limit=1&after="+seq(5)).Body, `"divisions":["KR","z"]`)
		s.ExpectRefusals([]site.Refusal{
			{"PUT", site.Contest + "/events/" + seq(2) + "/void", "", 409, "only a score"},
			{"PUT", site.Contest + "/events/99/void", "", 404, "99"},
			{"PUT", site.Contest + "/events/x/void", "", 400, "seq"},
			{"PUT", site.Scores + "/nope/void", "", 404, "nope"},
			{"POST", site.Scores, `{"user_id":"` + a + `","score":2,"replaces":"nope"}`, 404, "nope"},
			{"POST", site.Scores, `{"user_id":"` + a + `","score":2,"replaces":"a/1","at":"2025-02-02T00:00:00Z"}`, 400, "inherited"},
			{"PUT", site.Contest + "/entrants/" + a, `{"divisions":["a","b","c","d","e"]}`, 400, "4"},
			{"PUT", site.Contest + "/entrants/" + a, `{"divisions":[null]}`, 400, "divisions"},
			{"PUT", site.Contest + "/entrants/" + a, `{}`, 400, "divisions, name, listed or unranked is required"},
			{"GET", site.Contest + "/events?wait=31", "", 400, "wait"},
		})
		require.Equal(t, "[]", s.Feed(inLog+"&after="+seq(8)))
	})
}

func TestAFollowerOfTheFeedMissesNothing(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{}`)
		const writers, each = 6, 25
		var wg sync.WaitGroup
		defer wg.Wait()
		aReaderWaits := func() bool {
			return slices.ContainsFunc(s.Instances, func(in *site.Instance) bool { return in.Service.Feed.Waiters() > 0 })
		}
		awaitReader := sync.OnceFunc(func() { assert.Eventually(t, aReaderWaits, site.Patience, site.Poll) })
		for w := range writers {
			wg.Go(func() {
				awaitReader()
				for range each {
					_, err := s.Instance(w).Try("POST", site.Scores, site.ScoreJSON(s.InOneLog(fmt.Sprint("u", w)), 1))
					assert.NoError(t, err)
				}
			})
		}
		before := int(s.FirstSeq(s.InOneLog("u0"))) - 1
		for seen := before; seen < before+writers*each; {
			feed := fmt.Sprint(site.Contest, "/events?wait=30&limit=7&partition=", s.LastPartition(), "&after=", seen)
			events := testkit.Decode[site.Feed](s.Instance(seen).Get(feed)).Events
			require.NotEmpty(t, events)
			for _, e := range events {
				seen++
				require.Equal(t, seen, e.Seq)
			}
		}
	})
}
