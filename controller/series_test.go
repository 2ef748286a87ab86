package controller_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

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
	const users = 2500
	s.create(`{"freeze_at":"2020-01-01T00:00:00Z"}`)
	s.seed("c", users)
	s.Put("/contests/s", `{"sources":[{"contest_id":"c","weight":1}]}`).Expect(http.StatusCreated)
	s.finishJobs()
	require.Zero(t, s.Get(seriesBoard).Board().Total)

	s.Patch(contest, `{"freeze_at":null}`).Expect(http.StatusOK)
	s.stepJobs()
	require.Equal(t, "board_building", s.Get(seriesBoard).Problem(http.StatusServiceUnavailable).Code)
	s.finishJobs()
	require.Equal(t, users, s.Get(seriesBoard).Board().Total)
}

const seriesBoard = "/contests/s/leaderboard"

func (s *site) stepJobs() {
	_, err := s.instance(0).service.StepJobs(s.t.Context())
	require.NoError(s.t, err)
}

// seriesOverThree makes "s" the sum of "c", which is empty, and of two contests with a user each.
func (s *site) seriesOverThree() {
	s.create(`{}`)
	for _, id := range []string{"b", "p"} {
		s.Put("/contests/"+id, `{}`).Expect(http.StatusCreated)
		s.Post("/contests/"+id+"/scores", scoreJSON("of-"+id, 1)).Result()
	}
	s.Put("/contests/s", `{"sources":[{"contest_id":"c","weight":1},{"contest_id":"b","weight":1},{"contest_id":"p","weight":1}]}`).Expect(http.StatusCreated)
}

func TestASeriesShowsNoHiddenOrPrivateUserWhileASourceIsBuilt(t *testing.T) {
	s := cachedSite(t)
	s.seriesOverThree()
	s.seed("c", 2500)
	s.finishJobs()
	s.Get(seriesBoard + "/of-b").Board()

	s.commitSettings("c", ranking.Patch{"freeze_at": []byte(`"2027-01-01T00:00:00Z"`)})
	s.Put("/contests/b/hidden/of-b", "").Expect(http.StatusNoContent)
	s.Patch("/contests/p", `{"private":true}`).Expect(http.StatusOK)
	s.stepJobs()
	require.Equal(t, "board_building", s.Get(seriesBoard+"/of-b").Problem(http.StatusServiceUnavailable).Code)
	s.finishJobs()
	s.finishJobs() // since the sweep's last step may come after the series has looked
	require.Equal(t, 2500, s.Get(seriesBoard).Board().Total)
}

func TestASeriesThatIsFarBehindIsNotShown(t *testing.T) {
	s := cachedSite(t)
	s.seriesOverThree()
	s.scoreOften("A", 9000)
	s.Put("/contests/b/hidden/of-b", "").Expect(http.StatusNoContent)
	s.stepJobs()
	require.Equal(t, "board_building", s.Get(seriesBoard+"/of-b").Problem(http.StatusServiceUnavailable).Code)
	s.finishJobs()
	require.Equal(t, "1 A 9000, 2 of-p 1", s.Get(seriesBoard).Board().Entries.String())
}

func TestIdleSeriesCostNoStatementsOfTheirOwn(t *testing.T) {
	needsMySQL(t)
	s := cachedSite(t)
	s.seriesOverThree()
	s.createMany("idle", 30, `{"sources":[{"contest_id":"b","weight":1}]}`)
	s.finishJobs()
	statements := s.costOf(s.stepJobs).statements
	require.True(t, 1 <= statements && statements <= 3, "%d statements", statements)
}

func TestJobsGoOnWhileOthersWaitForALock(t *testing.T) {
	needsMySQL(t)
	s := cachedSite(t)
	s.seriesOverThree()
	const locked = 3
	s.createMany("a", locked, `{"sources":[{"contest_id":"c","weight":1}]}`)

	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	for i := range locked {
		held := make(chan struct{})
		background.Go(func() {
			_, _ = s.instance(1).db.Write(t.Context(), fmt.Sprint("a", i), func(tx *repository.Tx) error {
				close(held)
				for ctx.Err() == nil { // MySQL would end a silent session
					_, _, _ = tx.Job(repository.JobFollow)
					time.Sleep(poll)
				}
				return repository.ErrUnchanged
			})
		})
		<-held
	}
	background.Go(func() { s.instance(0).service.RunJobs(ctx) })
	for score := range 2 {
		s.score("A", 1)
		want := fmt.Sprintf(`"user_id":"A","score":%d`, score+1)
		await(t, "the series", func() bool { return strings.Contains(s.Get(seriesBoard).Body, want) })
	}
}

func TestASeriesDropsAPrivateSourceHoweverLongItsOwnLogIs(t *testing.T) {
	s := sqliteSite(t)
	s.seriesOverThree()
	for range 3 {
		s.ladder(4)
		s.finishJobs()
	}
	s.instance(0).db.MaxReplay = 5
	s.Patch(contest, `{"private":true}`).Expect(http.StatusOK)
	s.finishJobs()
	require.Equal(t, "1 of-b 1, 2 of-p 1", s.Get(seriesBoard).Board().Entries.String())
}

func TestASeriesWhoseStepFailsIsNotShown(t *testing.T) {
	s := sqliteSite(t)
	s.seriesOverThree()
	exec := func(statement string) {
		_, err := s.sql().Exec(statement)
		require.NoError(t, err)
	}
	exec("CREATE TRIGGER refuse BEFORE INSERT ON events WHEN NEW.contest_id = 's' BEGIN SELECT RAISE(ABORT, 'no room'); END")
	s.Put("/contests/b/hidden/of-b", "").Expect(http.StatusNoContent)
	_, err := s.instance(0).service.StepJobs(t.Context())
	require.ErrorContains(t, err, "no room")
	require.Equal(t, "board_building", s.Get(seriesBoard).Problem(http.StatusServiceUnavailable).Code)
	exec("DROP TRIGGER refuse")
	s.finishJobs()
	require.Equal(t, "1 of-p 1", s.Get(seriesBoard).Board().Entries.String())
}

func TestABusySourceDoesNotKeepASeriesFromTheOthers(t *testing.T) {
	s := sqliteSite(t)
	s.seriesOverThree()
	s.scoreOften("A", 3000)
	s.Put("/contests/b/hidden/of-b", "").Expect(http.StatusNoContent)
	s.stepJobs()
	require.Equal(t, "1 A 3000, 2 of-p 1", s.Get(seriesBoard).Board().Entries.String())
}
