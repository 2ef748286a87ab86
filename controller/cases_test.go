package controller_test

import (
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/testenv/client"
)

// Each test here is a fault that another leaderboard has shipped.

func TestNeighboursAtTheEdgesOfABoard(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{}`)
		s.ladder(10)
		require.Equal(t, "1 u1 10, 2 u2 9", s.read(board+"/u1?around=1").Neighbors.String())
		require.Equal(t, "1 u1 10, 2 u2 9, 3 u3 8", s.read(board+"/u2?around=1").Neighbors.String())
		require.Equal(t, "9 u9 2, 10 u10 1", s.read(board+"/u10?around=1").Neighbors.String())
	})
}

func TestPagesOfALargeTieShowEachUserOnce(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{}`)
		var items []string
		for i := range 120 {
			items = append(items, scoreJSON(fmt.Sprint("u", i+1), 7))
		}
		s.Post(scores+"/batch", batchJSON(items)).Expect(http.StatusOK)

		var all client.Entries
		for page := s.read(board + "?limit=7"); ; page = s.read(board + "?limit=7&cursor=" + page.NextCursor) {
			if all = append(all, page.Entries...); page.NextCursor == "" {
				break
			}
		}
		require.Len(t, all, 120)
		for offset := 0; offset <= 126; offset += 7 {
			require.Equal(t, all[min(offset, 120):min(offset+7, 120)], s.read(fmt.Sprint(board, "?limit=7&offset=", offset)).Entries)
		}
		for i, e := range all {
			require.Equal(t, fmt.Sprintf("%d u%[1]d 7", i+1), client.Entries{e}.String())
		}
	})
}

func TestBestKeepsTheFirstAchievement(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{"operator":"best"}`)
		first := s.score("A", 100).Entry
		s.score("B", 40)
		s.read(board)
		require.Equal(t, first, s.score("A", 50).Entry)
		s.expectBoard("1 A 100, 2 B 40")
		require.Equal(t, first.AchievedAt, s.read(board).Entries[0].AchievedAt)
	})
}

func TestTheLargestScoreIsExactAndOneMoreIsRefused(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{}`)
		s.read(board)
		s.score("B", 999_999_999_999_998)
		s.score("A", 999_999_999_999_999)
		s.score("C", -999_999_999_999_999)
		require.Equal(t, "out_of_range", s.Post(scores, scoreJSON("A", 1)).Problem(400).Code)
		require.Equal(t, "out_of_range", s.Post(scores, scoreJSON("C", -1)).Problem(400).Code)
		s.expectBoard("1 A 999999999999999, 2 B 999999999999998, 3 C -999999999999999")
		require.EqualValues(t, 4, s.score("D", 0).Seq)
	})
}

func TestRemovingTheLeaderBringsInThe51st(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{}`)
		s.ladder(51)
		s.read(board)
		s.Delete(board + "/u1").Expect(http.StatusNoContent)
		page := s.read(board)
		require.Equal(t, "50 u51 1", page.Entries[49:].String())
		require.Equal(t, 50, page.Total)
		require.Empty(t, page.NextCursor)
		require.EqualValues(t, "3", s.score("u1", 3).Entry.Score, "a removed user starts from nothing")
	})
}

func TestAFallenLeaderMakesWayForThe51st(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{"operator":"set"}`)
		s.ladder(60)
		s.read(board)
		s.score("u1", 0)
		require.Equal(t, "50 u51 10", s.read(board).Entries[49:].String())
		require.Equal(t, "60 u1 0", s.read(board+"/u1?around=0").Neighbors.String())
	})
}

func TestZeroAndNegativeScoresAreEntries(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{}`)
		s.score("A", 0)
		s.score("B", -5)
		s.expectBoard("1 A 0, 2 B -5")
		require.Equal(t, 1, s.read(board+"/A").Entry.Rank)
		require.Equal(t, 2, s.read(board+"/B").Entry.Rank)
		require.Equal(t, "entry_not_found", s.Get(board+"/C").Problem(http.StatusNotFound).Code)
	})
}

func TestAddingZeroKeepsThePlaceInATie(t *testing.T) {
	everywhere(t, func(_ *testing.T, s *site) {
		s.create(`{}`)
		s.score("A", 100)
		s.score("B", 100)
		s.expectBoard("1 A 100, 2 B 100")
		s.score("A", 0)
		s.expectBoard("1 A 100, 2 B 100")
	})
}

func TestWhoeverReachesAScoreFirstLeads(t *testing.T) {
	everywhere(t, func(_ *testing.T, s *site) {
		s.create(`{}`)
		s.score("A", 10)
		s.score("B", 100)
		s.expectBoard("1 B 100, 2 A 10")
		s.score("A", 90)
		s.expectBoard("1 B 100, 2 A 100")
	})
}

func TestAContestMadeAgainStartsEmpty(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{}`)
		s.score("A", 100)
		s.expectBoard("1 A 100")
		s.Delete(contest).Expect(http.StatusNoContent)
		s.instance(1).Get(board).Problem(http.StatusNotFound)
		s.create(`{}`)
		require.EqualValues(t, 1, s.score("B", 1).Seq)
		s.expectBoard("1 B 1")
	})
}

func TestParallelRetriesCountOnce(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{}`)
		replies := make([]client.Reply, 20)
		var wg sync.WaitGroup
		for i := range replies {
			wg.Go(func() {
				var err error
				replies[i], err = s.instance(i).Try("POST", scores, `{"user_id":"A","score":10,"event_id":"once"}`)
				assert.NoError(t, err)
			})
		}
		wg.Wait()
		firsts := 0
		for _, r := range replies {
			require.EqualValues(t, 1, r.Result().Seq)
			if !r.Result().Duplicate {
				firsts++
			}
		}
		require.Equal(t, 1, firsts)
		s.expectBoard("1 A 10")
	})
}

func TestIDsAreComparedByteForByte(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{}`)
		ids := []string{"Bob", "bob", "bób", "bob ", "a/b+c%", "김민수", "007", "7", `'"\;--?`, "batch"}
		for i, id := range ids {
			s.score(id, 100-i)
			s.Put("/users/"+url.PathEscape(id), fmt.Sprintf(`{"nickname":"n%d"}`, i)).Expect(http.StatusNoContent)
		}
		for i, id := range ids {
			page := s.read(board)
			require.Equal(t, len(ids)-i, page.Total)
			require.Equal(t, id, page.Entries[0].UserID)
			require.Equal(t, page.Entries[0], s.read(board+"/"+url.PathEscape(id)).Entry)
			require.Equal(t, page.Entries[:1], s.read(board+"?user_id="+url.QueryEscape(id)).Entries)
			require.Equal(t, fmt.Sprint("n", i), page.Entries[0].Nickname)
			s.Delete(board + "/" + url.PathEscape(id)).Expect(http.StatusNoContent)
		}
		s.expectBoard("")
	})
}
