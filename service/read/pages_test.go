package read_test

import (
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestNeighboursAtTheEdgesOfABoard(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{}`)
		s.Ladder(10)
		require.Equal(t, "1 u1 10, 2 u2 9", s.Read(site.Board+"/u1?around=1").Neighbors.String())
		require.Equal(t, "1 u1 10, 2 u2 9, 3 u3 8", s.Read(site.Board+"/u2?around=1").Neighbors.String())
		require.Equal(t, "9 u9 2, 10 u10 1", s.Read(site.Board+"/u10?around=1").Neighbors.String())
	})
}

func TestPagesOfALargeTieShowEachUserOnce(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{}`)
		var items []string
		for i := range 120 {
			items = append(items, site.ScoreJSON(fmt.Sprint("u", i+1), 7))
		}
		s.Post(site.Scores+"/batch", site.BatchJSON(items)).Expect(http.StatusOK)

		var all testkit.Entries
		for page := s.Read(site.Board + "?limit=7"); ; page = s.Read(site.Board + "?limit=7&cursor=" + page.NextCursor) {
			if all = append(all, page.Entries...); page.NextCursor == "" {
				break
			}
		}
		require.Len(t, all, 120)
		for offset := 0; offset <= 126; offset += 7 {
			require.Equal(t, all[min(offset, 120):min(offset+7, 120)], s.Read(fmt.Sprint(site.Board, "?limit=7&offset=", offset)).Entries)
		}
		var shown []string
		for i, e := range all {
			require.Equal(t, i+1, e.Rank)
			shown = append(shown, site.ScoreJSON(e.UserID, 7))
		}
		require.ElementsMatch(t, items, shown)
		if s.Partitions <= 1 {
			require.Equal(t, items, shown, "in order of arrival")
		}
	})
}

func TestEveryRouteFollowsTheTieRule(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{"cache_size":3}`)
		event := func(user string, score, penalty, minute int) string {
			return fmt.Sprintf(`{"user_id":%q,"score":%d,"penalty":%d,"at":"2025-01-01T00:%02d:00Z","event_id":%[1]q}`, user, score, penalty, minute)
		}
		events := []string{event("A", 9, 0, 5), event("B", 5, 0, 1), event("C", 5, 0, 2), event("D", 5, 0, 2), event("E", 5, 1, 0), event("F", 1, 0, 0)}
		s.Post(site.Scores+"/batch", site.BatchJSON(events)).Results()
		for ties, ranks := range map[string][]int{
			"earliest": {1, 2, 3, 4, 5, 6}, "shared": {1, 2, 2, 2, 5, 6}, "earliest_shared": {1, 2, 3, 3, 5, 6},
		} {
			s.Patch(site.Contest, `{"ties":"`+ties+`"}`).Expect(http.StatusOK)
			all, cursor := s.Read(site.Board).Entries, ""
			retried := s.Post(site.Scores+"/batch?rank=true", site.BatchJSON(events)).Results()
			for i, e := range all {
				require.Equal(t, ranks[i], e.Rank, ties)
				require.Equal(t, e, *retried[i].Entry)
				require.Equal(t, e, s.Read(site.Board+"/"+e.UserID).Entry)
				require.Equal(t, all[max(0, i-1):min(6, i+2)], s.Read(site.Board+"/"+e.UserID+"?around=1").Neighbors)
				require.Equal(t, all[i:], s.Read(fmt.Sprint(site.Board, "?offset=", i)).Entries)
				next := s.Read(site.Board + "?limit=1&cursor=" + cursor)
				require.Equal(t, all[i:i+1], next.Entries)
				cursor = next.NextCursor
			}
			require.Equal(t, testkit.Entries{all[0], all[3], all[5]}, s.Read(site.Board+"?user_id=F&user_id=nobody&user_id=D&user_id=A&user_id=D").Entries)
		}
	})
}

// Each write moves the last user of a ladder to its top, so at any one moment
// rank + score is the same for every entry. A reply pieced together from two
// moments would break that.
func TestEachReplyIsOneSnapshotUnderConcurrentWrites(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		const users, turns = 40, 150
		s.Create(`{"operator":"set","cache_size":5}`)
		s.LadderInOneLog(users)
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
					reply, err := s.Instance(r).Try("GET", site.Board+s.InOneLog(path), "")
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
			last := s.InOneLog(fmt.Sprint("u", users-turn%users))
			require.Equal(t, 1, s.Instance(turn).Post(site.Scores+"?rank=true", site.ScoreJSON(last, users+turn+1)).Result().Entry.Rank)
		}
	})
}

func TestAPageOfManyCellsIsWhole(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		const users, tasks = 4, 800 // more cells than an ordinary read takes
		s.Create(`{}`)
		s.Check = nil // validating such large bodies is slow
		for user := range users {
			items := make([]string, tasks)
			for task := range items {
				items[task] = fmt.Sprintf(`{"user_id":"u%d","task":"t%d","score":1}`, user, task)
			}
			s.Post(site.Scores+"/batch", site.BatchJSON(items)).Expect(http.StatusOK)
		}
		entries := s.Public().Get(site.Board + "?tasks=true").Board().Entries
		require.Len(t, entries, users)
		for _, e := range entries {
			require.Len(t, e.Tasks, tasks)
		}
	})
}
