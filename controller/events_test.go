package controller_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/testenv/client"
)

type feed struct {
	Events []struct {
		Seq  int
		Kind string
	}
}

func (s *site) feed(query string) string {
	return fmt.Sprint(client.Decode[feed](s.Get(contest + "/events" + query).Expect(http.StatusOK)).Events)
}

func TestTheFeedHasEveryKindOfEvent(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{"decimals":1}`)
		first := `{"user_id":"A","score":1.5,"task":"x","event_id":"a/1","at":"2025-01-01T00:00:00Z"}`
		s.Post(scores, first).Result()
		s.Post(scores, `{"user_id":"A","score":2,"task":"y","replaces":"a/1"}`).Result()
		require.True(t, s.Post(scores, first).Result().Void)
		for range 2 { // the second time changes nothing
			s.Delete(scores + "/a%2F1/void").Expect(http.StatusNoContent)
			s.Put(contest+"/hidden/B", "").Expect(http.StatusNoContent)
			s.Put(contest+"/entrants/A", `{"divisions":["z","KR","z"]}`).Expect(http.StatusNoContent)
			s.Delete(board + "/A").Expect(http.StatusNoContent)
		}
		require.False(t, s.Post(scores, first).Result().Void)
		require.JSONEq(t, `{"hidden":["B"]}`, s.Get(contest+"/hidden").Body)
		s.Delete(contest + "/hidden/B").Expect(http.StatusNoContent)

		require.Equal(t, "[{1 score} {2 void} {3 score} {4 unvoid} {5 hide} {6 division} {7 remove} {8 unhide}]", s.feed(""))
		require.Equal(t, "[{2 void} {3 score} {4 unvoid}]", s.feed("?user_id=A&after=1&limit=3"))
		require.Equal(t, "[]", s.feed("?after=99"))
		require.JSONEq(t, `{"events":[{"seq":3,"kind":"score","user_id":"A","score":2,"penalty":0,"task":"y","replaces":"a/1","at":"2025-01-01T00:00:00Z"}]}`,
			s.Get(contest+"/events?task=y").Body)
		require.Contains(t, s.Get(contest+"/events?after=5&limit=1").Body, `"divisions":["KR","z"]`)
		s.expectRefusals([]refusal{
			{"PUT", contest + "/events/2/void", "", 409, "only a score"},
			{"PUT", contest + "/events/99/void", "", 404, "99"},
			{"PUT", contest + "/events/x/void", "", 400, "seq"},
			{"PUT", scores + "/nope/void", "", 404, "nope"},
			{"POST", scores, `{"user_id":"A","score":2,"replaces":"nope"}`, 404, "nope"},
			{"POST", scores, `{"user_id":"A","score":2,"replaces":"a/1","at":"2025-02-02T00:00:00Z"}`, 400, "inherited"},
			{"PUT", contest + "/entrants/A", `{"divisions":["a","b","c","d","e"]}`, 400, "4"},
			{"PUT", contest + "/entrants/A", `{"divisions":[null]}`, 400, "divisions"},
			{"PUT", contest + "/entrants/A", `{}`, 400, "divisions is required"},
			{"GET", contest + "/events?wait=31", "", 400, "wait"},
		})
		require.Equal(t, "[]", s.feed("?after=8"))
	})
}

func TestAFollowerOfTheFeedMissesNothing(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{}`)
		const writers, each = 6, 25
		var wg sync.WaitGroup
		defer wg.Wait()
		for w := range writers {
			wg.Go(func() {
				time.Sleep(50 * time.Millisecond) // so that the first read has to wait
				for range each {
					_, err := s.instance(w).Try("POST", scores, scoreJSON(fmt.Sprint("u", w), 1))
					assert.NoError(t, err)
				}
			})
		}
		for seen := 0; seen < writers*each; {
			events := client.Decode[feed](s.instance(seen).Get(fmt.Sprint(contest, "/events?wait=30&limit=7&after=", seen))).Events
			require.NotEmpty(t, events)
			for _, e := range events {
				seen++
				require.Equal(t, seen, e.Seq)
			}
		}
	})
}

func TestAHiddenUserIsOnNoBoardAndInNoCount(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{"periods":["monthly"]}`)
		s.score("A", 100)
		s.score("B", 50)
		s.read(board)
		s.Put(contest+"/hidden/A", "").Expect(http.StatusNoContent)
		require.EqualValues(t, "101", s.score("A", 1).Entry.Score)
		for _, query := range []string{"", "?period=month", "?user_id=A&user_id=B", "/B?around=1"} {
			page := s.read(board + query)
			require.Equal(t, "1 B 50", append(page.Entries, page.Neighbors...).String())
			require.Equal(t, 1, page.Total)
		}
		s.Get(board + "/A").Problem(http.StatusNotFound)
		require.Equal(t, "1 B 50", s.Get(contest+"/stream").Board().Entries.String())
		require.JSONEq(t, `{"standings":[{"pos":1,"team":"B","score":50}]}`, s.Get(contest+"/export?format=ctftime").Body)
		s.Delete(contest + "/hidden/A").Expect(http.StatusNoContent)
		s.expectPeriod("month", "1 A 101, 2 B 50")
	})
}

func TestAContestsRulesRefuseWhatBreaksThem(t *testing.T) {
	s := sqliteSite(t)
	s.create(`{"operator":"icpc","starts_at":"2025-01-01T10:00:00Z","ends_at":"2025-01-01T15:00:00Z"}`)
	submission := func(fields string) string { return `{"user_id":"A","task":"x",` + fields + `}` }
	last := submission(`"score":1,"at":"2025-01-01T14:59:59Z","event_id":"e"`)
	s.Post(scores, last).Result()
	s.Patch(contest, `{"ends_at":"2025-01-01T14:00:00Z"}`).Expect(http.StatusOK)
	require.True(t, s.Post(scores, last).Result().Duplicate, "a retry is answered even after the end")
	s.expectRefusals([]refusal{
		{"POST", scores, submission(`"score":1`), 400, "at is required"},
		{"POST", scores, `{"user_id":"A","score":1,"replaces":"e"}`, 400, "task"},
		{"POST", scores, submission(`"score":2,"at":"2025-01-01T11:00:00Z"`), 400, "accepted"},
		{"POST", scores, submission(`"score":1,"penalty":5,"at":"2025-01-01T11:00:00Z"`), 400, "penalty"},
		{"POST", scores, submission(`"score":1,"at":"2025-01-01T09:59:59Z"`), 409, "starts_at"},
		{"POST", scores, submission(`"score":1,"at":"2025-01-01T14:00:00Z"`), 409, "ends_at"},
		{"PATCH", contest, `{"starts_at":"2025-01-01T09:00:00Z"}`, 409, "starts_at"},
		{"PATCH", contest, `{"penalty_minutes":10}`, 409, "penalty_minutes"},
		{"PATCH", contest, `{"ends_at":"2025-01-01T09:00:00Z"}`, 400, "ends_at"},
		{"PATCH", contest, `{"freeze_at":"soon"}`, 400, "freeze_at"},
		{"PATCH", contest, `{"time_zone":"Local"}`, 400, "time_zone"},
		{"PATCH", contest, `{"periods":["yearly"]}`, 400, "periods"},
		{"PUT", "/contests/new", `{"operator":"icpc"}`, 400, "starts_at"},
		{"GET", board + "?view=secret", "", 400, "view"},
	})
}

func TestASubmissionRejudgedTwiceCountsOnce(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{}`)
		verdict := func(score int, replaces string) string {
			return fmt.Sprintf(`{"user_id":"A","score":%d,"event_id":"v%[1]d","replaces":%s}`, score, replaces)
		}
		s.Post(scores, verdict(1, "null")).Result()
		s.Post(scores+"/batch", batchJSON([]string{verdict(2, `"v1"`), verdict(4, `"v1"`)})).Problem(http.StatusConflict)
		s.Post(scores, verdict(2, `"v1"`)).Result()
		require.True(t, s.Post(scores, verdict(2, `"v1"`)).Result().Duplicate)
		require.Equal(t, "already_replaced", s.Post(scores, verdict(4, `"v1"`)).Problem(http.StatusConflict).Code)
		s.Put(scores+"/v2/void", "").Expect(http.StatusNoContent)
		s.Post(scores, verdict(4, `"v1"`)).Result()
		s.Post(scores, verdict(8, `"v4"`)).Result()
		s.Post(scores, verdict(16, `"v1"`)).Problem(http.StatusConflict)
		s.expectBoard("1 A 8")
	})
}

func TestARequestThatWouldReplayTooMuchFailsAlone(t *testing.T) {
	s := cachedSite(t)
	s.instance(0).db.MaxReplay = 3
	s.create(`{}`)
	s.ladder(4)
	late := func(users ...string) string {
		for i, user := range users {
			users[i] = fmt.Sprintf(`{"user_id":%q,"score":1,"at":"2020-01-01T00:00:00Z"}`, user)
		}
		return batchJSON(users)
	}
	var wg sync.WaitGroup
	for i := range 40 {
		wg.Go(func() {
			body, want := late(fmt.Sprint("u", 1+i%4)), http.StatusOK
			if i%5 == 0 {
				body, want = late("u1", "u2", "u3", "u4"), http.StatusRequestEntityTooLarge
			}
			reply, err := s.Try("POST", scores+"/batch", body)
			assert.NoError(t, err)
			assert.Equal(t, want, reply.Status, reply.Body)
		})
	}
	wg.Wait()
	s.expectBoard("1 u1 12, 2 u2 11, 3 u3 10, 4 u4 9")
}

// Each rejudge turns every verdict over, so one half done would mix the two.
func TestARejudgeIsNeverSeenHalfDone(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{}`)
		rejudge := func(round int) {
			var items []string
			for u := range 20 {
				replaces := fmt.Sprintf(`"%d-%d"`, round-1, u)
				if round == 0 {
					replaces = "null"
				}
				items = append(items, fmt.Sprintf(`{"user_id":"u%d","score":%d,"event_id":"%[2]d-%[1]d","replaces":%[3]s}`, u, round, replaces))
			}
			reply, err := s.instance(round).Try("POST", scores+"/batch", batchJSON(items))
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
			entries := s.instance(reads).Get(board + []string{"", "", "?tasks=true"}[reads%3]).Board().Entries
			require.Len(t, entries, 20)
			require.Equal(t, entries[0].Score, entries[19].Score)
			last = entries[0].Score.String()
		}
	})
}
