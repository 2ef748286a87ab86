package series_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

func TestASeriesFollowsItsSources(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		expect := func(want string) {
			t.Helper()
			s.FinishJobs()
			require.Equal(t, want, s.Read("/contests/s/leaderboard").Entries.String())
		}
		s.SetClock(time.Date(2025, 6, 15, 12, 0, 0, 0, time.UTC))
		s.Create(`{"periods":["daily"]}`)
		s.Put("/contests/d", `{"order":"asc","decimals":2}`).Expect(http.StatusCreated)
		s.Score("A", 1)
		s.Score("B", -1)
		s.Post("/contests/d/scores", `{"user_id":"C","score":1.25}`).Result()
		s.Put("/contests/s", `{"order":"desc","decimals":1,"sources":[{"contest_id":"c","period":"day","weight":0.25},{"contest_id":"d","weight":"2"}]}`).Expect(http.StatusCreated)
		expect("1 C 2.5, 2 A 0.3, 3 B -0.3")
		s.Put("/contests/s/hidden/C", "").Expect(http.StatusNoContent)
		expect("1 A 0.3, 2 B -0.3")
		s.Delete("/contests/s/hidden/C").Expect(http.StatusNoContent)

		s.ExpectRefusals([]site.Refusal{
			{"POST", "/contests/s/scores", site.ScoreJSON("A", 1), 409, "series"},
			{"DELETE", "/contests/s/leaderboard/A", "", 409, "series"},
			{"PATCH", "/contests/s", `{"sources":null}`, 409, "sources"},
			{"PATCH", "/contests/s", `{"periods":["daily"]}`, 400, "series"},
			{"PUT", "/contests/t", `{"sources":[{"contest_id":"s","weight":1}]}`, 400, "series"},
			{"PUT", "/contests/t", `{"sources":[{"contest_id":"nope","weight":1}]}`, 400, "nope"},
			{"PUT", "/contests/t", `{"sources":[{"contest_id":"c"}]}`, 400, "weight"},
			{"PUT", "/contests/t", `{"sources":[{"contest_id":"c","period":"week","weight":1}]}`, 400, "weekly"},
		})

		s.SetClock(time.Date(2025, 6, 16, 12, 0, 0, 0, time.UTC))
		expect("1 C 2.5")
		s.Patch("/contests/s", `{"sources":[{"contest_id":"c","weight":3},{"contest_id":"d","weight":1}]}`).Expect(http.StatusOK)
		expect("1 A 3, 2 C 1.3, 3 B -3")
		s.Patch("/contests/s", `{"sources":[{"contest_id":"c","weight":3}]}`).Expect(http.StatusOK)
		expect("1 A 3, 2 B -3")
	})
}

func TestASeriesIsNeverSeenHalfSummed(t *testing.T) {
	s := site.Cached(t)
	const users = 2500
	s.Create(`{"freeze_at":"2020-01-01T00:00:00Z"}`)
	s.Seed("c", users)
	s.Put("/contests/s", `{"sources":[{"contest_id":"c","weight":1}]}`).Expect(http.StatusCreated)
	s.FinishJobs()
	require.Zero(t, s.Get(seriesBoard).Board().Total)

	s.Patch(site.Contest, `{"freeze_at":null}`).Expect(http.StatusOK)
	s.StepJobs()
	require.Equal(t, "board_building", s.Get(seriesBoard).Problem(http.StatusServiceUnavailable).Code)
	s.FinishJobs()
	require.Equal(t, users, s.Get(seriesBoard).Board().Total)
}

const seriesBoard = "/contests/s/leaderboard"

// seriesOverThree makes "s" the sum of "c", which is empty, and of two contests with a user each.
func seriesOverThree(s *site.Site) {
	s.Create(`{}`)
	for _, id := range []string{"b", "p"} {
		s.Put("/contests/"+id, `{}`).Expect(http.StatusCreated)
		s.Post("/contests/"+id+"/scores", site.ScoreJSON("of-"+id, 1)).Result()
	}
	s.Put("/contests/s", `{"sources":[{"contest_id":"c","weight":1},{"contest_id":"b","weight":1},{"contest_id":"p","weight":1}]}`).Expect(http.StatusCreated)
}

func TestASeriesShowsNoHiddenUserWhileASourceIsBuilt(t *testing.T) {
	s := site.Cached(t)
	seriesOverThree(s)
	s.Seed("c", 2500)
	s.FinishJobs()
	s.Get(seriesBoard + "/of-b").Board()

	s.CommitSettings("c", ranking.Patch{"freeze_at": []byte(`"2027-01-01T00:00:00Z"`)})
	s.Put("/contests/b/hidden/of-b", "").Expect(http.StatusNoContent)
	s.StepJobs()
	require.Equal(t, "board_building", s.Get(seriesBoard+"/of-b").Problem(http.StatusServiceUnavailable).Code)
	s.FinishJobs()
	s.FinishJobs() // since the sweep's last step may come after the series has looked
	require.Equal(t, 2501, s.Get(seriesBoard).Board().Total)
}

func TestASeriesThatIsFarBehindIsNotShown(t *testing.T) {
	s := site.Cached(t)
	seriesOverThree(s)
	s.ScoreOften("A", 9000)
	s.Put("/contests/b/hidden/of-b", "").Expect(http.StatusNoContent)
	s.StepJobs()
	require.Equal(t, "board_building", s.Get(seriesBoard+"/of-b").Problem(http.StatusServiceUnavailable).Code)
	s.FinishJobs()
	require.Equal(t, "1 A 9000, 2 of-p 1", s.Get(seriesBoard).Board().Entries.String())
}

func TestIdleSeriesCostNoStatementsOfTheirOwn(t *testing.T) {
	site.SkipOnVitess(t)
	s := site.Cached(t)
	seriesOverThree(s)
	s.CreateMany("idle", 30, `{"sources":[{"contest_id":"b","weight":1}]}`)
	s.FinishJobs()
	statements := s.CostOf(s.StepJobs).Statements
	most := 3
	if s.Partitions > 1 {
		most++ // One asks for the versions of all the sources' further partitions.
	}
	require.True(t, 1 <= statements && statements <= most, "%d statements", statements)
}

func TestJobsGoOnWhileOthersWaitForALock(t *testing.T) {
	site.SkipOnVitess(t)
	s := site.Cached(t)
	seriesOverThree(s)
	const locked = 3
	s.CreateMany("a", locked, `{"sources":[{"contest_id":"c","weight":1}]}`)

	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	for i := range locked {
		held := make(chan struct{})
		background.Go(func() {
			_, _ = s.Instance(1).DB.Write(t.Context(), fmt.Sprint("a", i), func(tx *repository.Tx) error {
				close(held)
				// Real time: MySQL would end a session that is silent for long.
				for ctx.Err() == nil {
					_, _, _ = tx.Job(repository.JobSeries)
					time.Sleep(site.Poll)
				}
				return repository.ErrUnchanged
			})
		})
		<-held
	}
	background.Go(func() { s.Instance(0).Service.Jobs.Run(ctx) })
	for score := range 2 {
		s.Score("A", 1)
		want := fmt.Sprintf(`"user_id":"A","score":%d`, score+1)
		site.Await(t, "the series", func() bool { return strings.Contains(s.Get(seriesBoard).Body, want) })
	}
}

func TestASeriesDropsASourceHoweverLongItsOwnLogIs(t *testing.T) {
	s := site.SQLite(t)
	seriesOverThree(s)
	for range 3 {
		s.Ladder(4)
		s.FinishJobs()
	}
	s.Instance(0).DB.MaxReplay = 5
	s.Patch("/contests/s", `{"sources":[{"contest_id":"b","weight":1},{"contest_id":"p","weight":1}]}`).
		Expect(http.StatusOK)
	s.FinishJobs()
	require.Equal(t, "1 of-b 1, 2 of-p 1", s.Get(seriesBoard).Board().Entries.String())
}

func TestASeriesWhoseStepFailsIsNotShown(t *testing.T) {
	s := site.SQLite(t)
	seriesOverThree(s)
	exec := func(statement string) {
		_, err := s.SQL().Exec(statement)
		require.NoError(t, err)
	}
	exec("CREATE TRIGGER refuse BEFORE INSERT ON events WHEN NEW.contest_id = 's' BEGIN SELECT RAISE(ABORT, 'no room'); END")
	s.Put("/contests/b/hidden/of-b", "").Expect(http.StatusNoContent)
	_, err := s.Instance(0).StepDueJobs(t.Context())
	require.ErrorContains(t, err, "no room")
	require.Equal(t, "board_building", s.Get(seriesBoard).Problem(http.StatusServiceUnavailable).Code)
	exec("DROP TRIGGER refuse")
	s.FinishJobs()
	require.Equal(t, "1 of-p 1", s.Get(seriesBoard).Board().Entries.String())
}

func TestABusySourceDoesNotDelayTheOtherSourcesOfASeries(t *testing.T) {
	s := site.SQLite(t)
	seriesOverThree(s)
	s.ScoreOften("A", 3000)
	s.Put("/contests/b/hidden/of-b", "").Expect(http.StatusNoContent)
	s.StepJobs()
	require.Equal(t, "1 A 3000, 2 of-p 1", s.Get(seriesBoard).Board().Entries.String())
}
