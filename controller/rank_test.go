package controller_test

import (
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/testenv/client"
)

func TestEveryRouteFollowsTheTieRule(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{"cache_size":3}`)
		event := func(user string, score, penalty, minute int) string {
			return fmt.Sprintf(`{"user_id":%q,"score":%d,"penalty":%d,"at":"2025-01-01T00:%02d:00Z","event_id":%[1]q}`, user, score, penalty, minute)
		}
		events := []string{event("A", 9, 0, 5), event("B", 5, 0, 1), event("C", 5, 0, 2), event("D", 5, 0, 2), event("E", 5, 1, 0), event("F", 1, 0, 0)}
		s.Post(scores+"/batch", batchJSON(events)).Results()
		for ties, ranks := range map[string][]int{
			"earliest": {1, 2, 3, 4, 5, 6}, "shared": {1, 2, 2, 2, 5, 6}, "earliest_shared": {1, 2, 3, 3, 5, 6},
		} {
			s.Patch(contest, `{"ties":"`+ties+`"}`).Expect(http.StatusOK)
			all, cursor := s.read(board).Entries, ""
			retried := s.Post(scores+"/batch?rank=true", batchJSON(events)).Results()
			for i, e := range all {
				require.Equal(t, ranks[i], e.Rank, ties)
				require.Equal(t, e, *retried[i].Entry)
				require.Equal(t, e, s.read(board+"/"+e.UserID).Entry)
				require.Equal(t, all[max(0, i-1):min(6, i+2)], s.read(board+"/"+e.UserID+"?around=1").Neighbors)
				require.Equal(t, all[i:], s.read(fmt.Sprint(board, "?offset=", i)).Entries)
				next := s.read(board + "?limit=1&cursor=" + cursor)
				require.Equal(t, all[i:i+1], next.Entries)
				cursor = next.NextCursor
			}
			require.Equal(t, client.Entries{all[0], all[3], all[5]}, s.read(board+"?user_id=F&user_id=nobody&user_id=D&user_id=A&user_id=D").Entries)
		}
	})
}

func TestTheRankReply(t *testing.T) {
	s := sqliteSite(t)
	s.create(`{}`)
	s.ladder(2)
	require.Equal(t, 1, s.Post(scores+"?rank=true", `{"user_id":"A","score":7,"at":"2025-01-01T00:00:00Z"}`).Result().Entry.Rank)
	require.JSONEq(t, `{"contest_id":"c","total":3,"top_percent":33.34,
		"entry":{"rank":1,"user_id":"A","score":7,"penalty":0,"achieved_at":"2025-01-01T00:00:00Z"}}`, s.Get(board+"/A").Body)
	require.EqualValues(t, "100", s.read(board+"/u2").TopPercent)

	friends := board + "?user_id=u2&user_id=A&limit=1"
	last := s.read(friends + "&cursor=" + s.read(friends).NextCursor)
	require.Equal(t, client.Board{ContestID: "c", Total: 3, Entries: last.Entries}, last)
	require.Equal(t, "3 u2 1", last.Entries.String())
}

func TestWhatLiesInsideTheCachedTopIsAnsweredFromIt(t *testing.T) {
	s := cachedSite(t)
	s.create(`{}`)
	s.ladder(60)
	s.Get(board)
	for path, want := range map[string]string{
		"/u50": "hit", "/u46?around=4": "hit", "?offset=40&limit=10": "hit", "?user_id=u1&user_id=u50": "hit",
		"/u51": "bypass", "/u47?around=4": "bypass", "?offset=41&limit=10": "bypass", "?user_id=u1&user_id=u51": "bypass",
	} {
		require.Equal(t, want, s.Get(board+path).Expect(http.StatusOK).Header.Get("X-Cache"), path)
	}
}

// Each write moves the last user of a ladder to its top, so at any one moment
// rank + score is the same for every entry. A reply pieced together from two
// moments would break that.
func TestRepliesAreOfOneMomentUnderConcurrentWrites(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		const users, turns = 40, 150
		s.create(`{"operator":"set","cache_size":5}`)
		s.ladder(users)
		done := make(chan struct{})
		var readers sync.WaitGroup
		for r, path := range []string{"/u7?around=6", "/u30?around=50", "?offset=17&limit=9", "?user_id=u1&user_id=u20&user_id=u39"} {
			readers.Go(func() {
				for running := true; running; {
					select {
					case <-done:
						running = false
					default:
					}
					reply, err := s.instance(r).Try("GET", board+path, "")
					if !assert.NoError(t, err) || !assert.Equal(t, http.StatusOK, reply.Status, reply.Body) {
						return
					}
					page, sums := reply.Board(), map[int]bool{}
					for _, e := range append(page.Entries, page.Neighbors...) {
						score, _ := strconv.Atoi(string(e.Score))
						sums[e.Rank+score] = true
					}
					if !assert.Len(t, sums, 1, reply.Body) || !assert.Equal(t, users, page.Total) {
						return
					}
				}
			})
		}
		defer readers.Wait()
		defer close(done)
		for turn := range turns {
			last := fmt.Sprint("u", users-turn%users)
			require.Equal(t, 1, s.instance(turn).Post(scores+"?rank=true", scoreJSON(last, users+turn+1)).Result().Entry.Rank)
		}
	})
}
