package controller_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

func (s *site) scoreAt(user string, score int, at string) {
	s.t.Helper()
	s.Post(scores, fmt.Sprintf(`{"user_id":%q,"score":%d,"at":%q}`, user, score, at)).Result()
}

func (s *site) expectPeriod(period, want string) {
	s.t.Helper()
	require.Equal(s.t, want, s.read(board+"?period="+period).Entries.String(), period)
}

func TestAWeekSpansTheNewYear(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{"periods":["weekly"]}`)
		s.scoreAt("A", 5, "2024-12-31T12:00:00Z")
		s.scoreAt("A", 5, "2025-01-02T12:00:00Z")
		s.expectPeriod("2025-W01", "1 A 10")
		s.expectPeriod("2024-W01", "")
		s.expectPeriod("2020-W53", "")
		s.setClock(time.Date(2025, 1, 5, 23, 0, 0, 0, time.UTC))
		require.Equal(t, "2025-W01", s.read(board+"/A?period=week").Period)
		require.Equal(t, "all", s.read(board+"?period=all").Period)
		require.Empty(t, s.read(board).Period)
		for _, period := range []string{"2025-W53", "2025-W00", "2025-W1", "2025-13", "2025-02-30", "year", "day", "2025-01"} {
			require.Contains(t, s.Get(board+"?period="+period).Problem(400).Detail, "period")
		}
	})
}

func TestDaysBeginInTheContestsZone(t *testing.T) {
	everywhere(t, func(_ *testing.T, s *site) {
		s.create(`{"periods":["daily"],"time_zone":"Asia/Tokyo"}`)
		s.scoreAt("A", 1, "2025-03-01T14:59:00Z")
		s.scoreAt("A", 2, "2025-03-01T15:01:00Z")
		s.expectPeriod("2025-03-01", "1 A 1")
		s.expectPeriod("2025-03-02", "1 A 2")
	})
}

func TestOldPeriodsAreDroppedForGood(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.setClock(time.Date(2025, 2, 28, 12, 0, 0, 0, time.UTC))
		s.create(`{"periods":["monthly"],"keep_periods":1}`)
		s.Post(scores, `{"user_id":"A","score":1,"task":"x","at":"2025-01-15T00:00:00Z"}`).Result()
		s.scoreAt("A", 2, "2025-02-15T00:00:00Z")
		s.finishJobs()
		s.expectPeriod("2025-01", "1 A 1")

		s.setClock(time.Date(2025, 3, 31, 12, 0, 0, 0, time.UTC))
		s.Get(board + "?period=2025-01").Problem(http.StatusGone)
		s.finishJobs()
		require.Equal(t, []int{1, 1}, []int{s.count("board_scores"), s.count("cells")})

		s.Patch(contest, `{"keep_periods":"all"}`).Expect(http.StatusOK)
		s.scoreAt("A", 4, "2025-01-16T00:00:00Z")
		s.Get(board + "?period=2025-01").Problem(http.StatusGone)
		require.Equal(t, 1, s.count("board_scores"))
		s.expectPeriod("2025-02", "1 A 2")
		s.expectPeriod("all", "1 A 7")
	})
}

func TestAMoveToTheWestKeepsTheCurrentPeriod(t *testing.T) {
	s := sqliteSite(t)
	s.setClock(time.Date(2025, 3, 1, 16, 0, 0, 0, time.UTC))
	s.create(`{"periods":["daily"],"keep_periods":0,"time_zone":"Asia/Tokyo"}`)
	s.score("A", 1)
	s.Patch(contest, `{"time_zone":"UTC"}`).Expect(http.StatusOK)
	s.score("A", 2)
	s.expectPeriod("2025-03-01", "1 A 3")
}

// The settings are committed as by an instance that dies at once. Each chunk is
// then done by a new instance, with writes on both sides of the sweep.
func TestABoardIsBuiltInChunksBesideWritesAndAfterCrashes(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		require.NoError(t, s.instance(0).service.Seed(t.Context(), "c", 2500, func(int) {}))
		_, err := s.instance(0).db.Write(t.Context(), "c", func(tx *repository.Tx) error {
			_, err := tx.Contest.Configure(ranking.Patch{"periods": []byte(`["monthly"]`)}, 0)
			require.NoError(t, err)
			return tx.SaveJob(repository.JobSweep, 0, "")
		})
		require.NoError(t, err)

		chunks := 0
		for more := true; more; chunks++ {
			require.Equal(t, "board_building", s.Get(board+"?period=2026-01").Problem(http.StatusServiceUnavailable).Code)
			for _, user := range []string{"a", "u1", "u2000", "u999", "z"} {
				s.scoreAt(user, 1000, "2026-01-20T00:00:00Z")
			}
			s.Delete(fmt.Sprint(board, "/u", 800+chunks)).Expect(http.StatusNoContent)
			more, err = s.start(s.redis.url).service.StepJobs(t.Context())
			require.NoError(t, err)
		}
		require.Equal(t, 3, chunks)
		require.Equal(t, s.wholeBoard(board+"?limit=1000"), s.wholeBoard(board+"?limit=1000&period=2026-01"))
	})
}

func TestThePurgeOfALargeContestResumes(t *testing.T) {
	s := cachedSite(t)
	require.NoError(t, s.instance(0).service.Seed(t.Context(), "c", 3000, func(int) {}))
	_, err := s.instance(0).db.Write(t.Context(), "c", (*repository.Tx).Delete)
	require.NoError(t, err)
	s.Get(board).Problem(http.StatusNotFound)
	require.Equal(t, "contest_purging", s.Put(contest, `{}`).Problem(http.StatusConflict).Code)
	s.finishJobs()
	s.create(`{}`)
	require.Zero(t, s.count("events")+s.count("scores")+s.count("ranges")+s.count("jobs"))
}

func TestTheGameAPI(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.setClock(time.Date(2025, 6, 15, 12, 0, 0, 0, time.UTC))
		require.JSONEq(t, `{"contest_id":"default","period":"2025-06","total":0,"entries":[]}`, s.Public().Get("/v1/scores").Body)
		s.Delete("/contests/default").Expect(http.StatusNoContent)
		may := `{"user_id":"u1","points":100,"at":"2025-05-01T00:00:00Z","event_id":"may"}`
		s.Post("/v1/scores", may).Result()
		for i := 1; i <= 12; i++ {
			result := s.Post("/v1/scores?rank=true", fmt.Sprintf(`{"user_id":"u%d","points":%[1]d}`, i)).Result()
			require.Equal(t, fmt.Sprint(i, " 1"), fmt.Sprint(result.Entry.Score, " ", result.Entry.Rank))
		}
		require.EqualValues(t, "100", s.Post("/v1/scores", may).Result().Entry.Score)
		require.Len(t, s.read("/v1/scores").Entries, 10)
		require.Equal(t, "1 u1 101", s.read("/v1/scores?period=all&limit=1").Entries.String())
		rank := s.Public().Get("/v1/scores/u6").Board()
		require.Equal(t, []int{7, 9}, []int{rank.Entry.Rank, len(rank.Neighbors)})
		require.Contains(t, s.Post("/v1/scores", `{"user_id":"u1"}`).Problem(400).Detail, "points is required")
		require.Contains(t, s.Post("/v1/scores", `{"user_id":"u1","points":1.5}`).Problem(400).Detail, "points 1.5")
		s.Delete("/users/u1?erase=true").Expect(http.StatusNoContent)
		require.JSONEq(t, `{"seq":1,"duplicate":true,"period":"2025-06","entry":null}`, s.Post("/v1/scores", may).Body)
	})
}

func TestASeriesFollowsItsSources(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		expect := func(want string) {
			t.Helper()
			s.finishJobs()
			require.Equal(t, want, s.read("/contests/s/leaderboard").Entries.String())
		}
		s.setClock(time.Date(2025, 6, 15, 12, 0, 0, 0, time.UTC))
		s.create(`{"periods":["daily"]}`)
		s.Put("/contests/d", `{"order":"asc","decimals":2}`).Expect(http.StatusCreated)
		s.score("A", 1)
		s.score("B", -1)
		s.Post("/contests/d/scores", `{"user_id":"C","score":1.25}`).Result()
		s.Put("/contests/s", `{"decimals":1,"sources":[{"contest_id":"c","period":"day","weight":0.25},{"contest_id":"d","weight":"2"}]}`).Expect(http.StatusCreated)
		expect("1 C 2.5, 2 A 0.3, 3 B -0.3")
		s.Put("/contests/s/hidden/C", "").Expect(http.StatusNoContent)
		expect("1 A 0.3, 2 B -0.3")
		s.Delete("/contests/s/hidden/C").Expect(http.StatusNoContent)

		s.expectRefusals([]refusal{
			{"POST", "/contests/s/scores", scoreJSON("A", 1), 409, "series"},
			{"DELETE", "/contests/s/leaderboard/A", "", 409, "series"},
			{"PATCH", "/contests/s", `{"sources":null}`, 409, "sources"},
			{"PATCH", "/contests/s", `{"periods":["daily"]}`, 400, "series"},
			{"PUT", "/contests/t", `{"sources":[{"contest_id":"s","weight":1}]}`, 400, "series"},
			{"PUT", "/contests/t", `{"sources":[{"contest_id":"nope","weight":1}]}`, 400, "nope"},
			{"PUT", "/contests/t", `{"sources":[{"contest_id":"c"}]}`, 400, "weight"},
			{"PUT", "/contests/t", `{"sources":[{"contest_id":"c","period":"week","weight":1}]}`, 400, "weekly"},
		})

		s.setClock(time.Date(2025, 6, 16, 12, 0, 0, 0, time.UTC))
		expect("1 C 2.5")
		s.Patch("/contests/s", `{"sources":[{"contest_id":"c","weight":3},{"contest_id":"d","weight":1}]}`).Expect(http.StatusOK)
		expect("1 A 3, 2 C 1.3, 3 B -3")
		s.Delete("/contests/d").Expect(http.StatusNoContent)
		expect("1 A 3, 2 B -3")
	})
}

func TestASeriesIsNeverSeenHalfSummed(t *testing.T) {
	s := cachedSite(t)
	const users, series = 2500, "/contests/s/leaderboard"
	s.create(`{"freeze_at":"2020-01-01T00:00:00Z"}`)
	require.NoError(t, s.instance(0).service.Seed(t.Context(), "c", users, func(int) {}))
	s.Put("/contests/s", `{"sources":[{"contest_id":"c","weight":1}]}`).Expect(http.StatusCreated)
	s.finishJobs()
	require.Zero(t, s.Get(series).Board().Total)

	s.Patch(contest, `{"freeze_at":null}`).Expect(http.StatusOK)
	_, err := s.instance(0).service.StepJobs(t.Context())
	require.NoError(t, err)
	require.Equal(t, "board_building", s.Get(series).Problem(http.StatusServiceUnavailable).Code)
	s.finishJobs()
	require.Equal(t, users, s.Get(series).Board().Total)
}
