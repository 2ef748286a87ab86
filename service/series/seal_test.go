package series_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

const seriesSeal = "/contests/s/sealed"

// expectSeries reads the series once it has done all its work.
func expectSeries(s *site.Site, want string) {
	s.T.Helper()
	s.FinishJobs()
	s.FinishJobs() // The series may have looked before the last step of a source's sweep.
	require.Equal(s.T, want, s.Get(seriesBoard).Board().Entries.String())
}

func TestASealWaitsForTheScoresOfAStepThatLostToAnotherCommit(t *testing.T) {
	s := site.SQLite(t)
	seriesOverThree(s)
	s.Score("A", 5)

	// This takes the only connection for writes, so the seal's step reads now and commits afterwards.
	other, err := s.SQL().BeginTx(t.Context(), nil)
	require.NoError(t, err)
	_, err = other.Exec("UPDATE contests SET version = version + 1 WHERE contest_id = 's'")
	require.NoError(t, err)
	waits := s.SQL().Stats().WaitCount
	sealed := make(chan testkit.Reply)
	go func() {
		reply, _ := s.Try(http.MethodPut, seriesSeal, "") // A failure leaves the status at zero.
		sealed <- reply
	}()
	site.Await(t, "the seal's step", func() bool { return s.SQL().Stats().WaitCount > waits })
	require.NoError(t, other.Commit())

	require.Equal(t, http.StatusNoContent, (<-sealed).Status)
	board := s.Get(seriesBoard).Board()
	require.True(t, board.Final)
	require.Equal(t, "1 A 5, 2 of-b 1, 3 of-p 1", board.Entries.String())
}

func TestASeriesThatCannotCatchUpIsNotSealed(t *testing.T) {
	s := site.SQLite(t)
	seriesOverThree(s)
	s.Score("A", 5)
	// The series can store its seal, but neither a sum nor the mark of being behind.
	_, err := s.SQL().Exec(`CREATE TRIGGER no_sum BEFORE INSERT ON events WHEN NEW.contest_id = 's' AND NEW.kind = 'score'
		BEGIN SELECT RAISE(ABORT, 'no room'); END;
		CREATE TRIGGER no_mark BEFORE UPDATE ON contests WHEN NEW.upkeep LIKE '%summing%'
		BEGIN SELECT RAISE(ABORT, 'no room'); END`)
	require.NoError(t, err)
	s.Put(seriesSeal, "").Problem(http.StatusServiceUnavailable)

	_, err = s.SQL().Exec("DROP TRIGGER no_sum; DROP TRIGGER no_mark")
	require.NoError(t, err)
	expectSeries(s, "1 A 5, 2 of-b 1, 3 of-p 1")
	require.False(t, s.Get(seriesBoard).Board().Final)
}

func TestASeriesIsNotSealedWhileAComingFreezeMayHideAScore(t *testing.T) {
	s := site.SQLite(t)
	seriesOverThree(s)
	soon := s.Now().Add(2 * time.Minute).Format(time.RFC3339)
	s.Patch(site.Contest, fmt.Sprintf(`{"freeze_at":%q}`, soon)).Expect(http.StatusOK)
	s.ScoreAt("A", 5, soon)
	require.Equal(t, "frozen", s.Put(seriesSeal, "").Problem(http.StatusConflict).Code)
}
