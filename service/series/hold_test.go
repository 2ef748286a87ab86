package series_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

var (
	inWeek10 = time.Date(2025, 3, 5, 12, 0, 0, 0, time.UTC)
	inWeek20 = inWeek10.AddDate(0, 0, 70)
)

// seriesOverWeek10 makes "s" the sum of that week of "c", in which A has 3 and B has 2, and of the empty "d".
func seriesOverWeek10(s *site.Site, settings string) {
	s.SetClock(inWeek10)
	s.Create(settings)
	s.Put("/contests/d", `{}`).Expect(http.StatusCreated)
	s.Score("A", 3)
	s.Score("B", 2)
	s.Put("/contests/s", `{"sources":[{"contest_id":"c","period":"2025-W10","weight":1},{"contest_id":"d","weight":1}]}`).
		Expect(http.StatusCreated)
}

func TestASeriesKeepsThePointsOfADroppedPeriod(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		seriesOverWeek10(s, `{"periods":["weekly"],"keep_periods":1}`)
		s.SetClock(inWeek20)
		s.Score("A", 100)
		expectSeries(s, "1 A 3, 2 B 2")
		s.Get(site.Board + "?period=2025-W10").Problem(http.StatusGone)

		s.Post("/contests/d/scores", site.ScoreJSON("B", 5)).Result()
		expectSeries(s, "1 B 7, 2 A 3")
		s.Patch("/contests/s", `{"sources":[{"contest_id":"c","period":"2025-W10","weight":2}]}`).Expect(http.StatusOK)
		expectSeries(s, "1 A 6, 2 B 4")
		s.Patch(site.Contest, `{"time_zone":"Asia/Seoul"}`).Expect(http.StatusOK)
		expectSeries(s, "1 A 6, 2 B 4")
		require.Empty(t, s.Verify())

		s.Put(site.Contest+"/hidden/B", "").Expect(http.StatusNoContent)
		expectSeries(s, "1 A 6")
		s.Delete(site.Contest + "/hidden/B").Expect(http.StatusNoContent)
		s.Delete("/users/A?erase=true").Expect(http.StatusNoContent)
		expectSeries(s, "1 B 4")
	})
}

func TestAPeriodIsHeldBeforeKeepPeriodsCanDropIt(t *testing.T) {
	s := site.SQLite(t)
	seriesOverWeek10(s, `{"periods":["weekly"]}`)
	s.Put(seriesSeal, "").Expect(http.StatusNoContent)
	s.SetClock(inWeek20)
	s.Patch(site.Contest, `{"keep_periods":0}`).Expect(http.StatusOK)
	s.FinishJobs()
	s.Delete(seriesSeal).Expect(http.StatusNoContent)
	require.Equal(t, "1 A 3, 2 B 2", s.Get(seriesBoard).Board().Entries.String())
}

func TestAPeriodThatWasDroppedUnheldIsBuiltAgain(t *testing.T) {
	s := site.SQLite(t)
	seriesOverWeek10(s, `{"periods":["weekly"]}`)
	s.SetClock(inWeek20)
	s.CommitSettings("c", ranking.Patch{"keep_periods": []byte("0")})
	s.ScoreAt("B", 4, inWeek10.Add(-time.Hour).Format(time.RFC3339))
	expectSeries(s, "1 B 6, 2 A 3")
}

func TestADroppedPeriodIsPrunedOnceNoSeriesNamesIt(t *testing.T) {
	s := site.SQLite(t)
	seriesOverWeek10(s, `{"periods":["weekly"],"keep_periods":1}`)
	s.SetClock(inWeek20)
	s.FinishJobs()
	require.Equal(t, 2, s.Count("board_scores"))
	s.Delete("/contests/s").Expect(http.StatusNoContent)
	s.SetClock(inWeek20.Add(2 * time.Hour))
	s.FinishJobs()
	require.Zero(t, s.Count("board_scores"))
}

func TestAHeldPeriodStaysSealed(t *testing.T) {
	s := site.SQLite(t)
	seriesOverWeek10(s, `{"periods":["weekly"],"keep_periods":1}`)
	s.SetClock(inWeek10.AddDate(0, 0, 7))
	s.Put(site.Contest+"/sealed?period=last_week", "").Expect(http.StatusNoContent)
	s.SetClock(inWeek20)
	s.FinishJobs()
	s.Put(site.Contest+"/sealed?period=last_week", "").Expect(http.StatusNoContent)
	s.ScoreAt("B", 9, inWeek10.Format(time.RFC3339))
	expectSeries(s, "1 A 3, 2 B 2")
}
