package series_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// expectHalted wants reads and the seal of the series to be refused, with the cause.
func expectHalted(s *site.Site, cause string) {
	s.T.Helper()
	s.FinishJobs()
	s.ExpectRefusals([]site.Refusal{
		{"GET", seriesBoard, "", 409, cause},
		{"GET", seriesBoard + "/A", "", 409, cause},
		{"GET", "/contests/s/export", "", 409, cause},
		{"PUT", seriesSeal, "", 409, cause},
	})
}

// deleteUnchecked deletes a contest as a request would that looked for its series just before one was made.
func deleteUnchecked(s *site.Site, id string) {
	_, err := s.Instance(0).DB.Write(context.Background(), id, (*repository.Tx).Delete)
	require.NoError(s.T, err)
}

func TestASourceCannotBeDeletedWhileASeriesNamesIt(t *testing.T) {
	s := site.SQLite(t)
	seriesOverThree(s)
	refusals := []site.Refusal{{"DELETE", "/contests/b", "", 409, "the series s"}}
	s.ExpectRefusals(refusals)
	s.Put(seriesSeal, "").Expect(http.StatusNoContent)
	s.ExpectRefusals(refusals)
	s.Delete(seriesSeal).Expect(http.StatusNoContent)
	expectSeries(s, "1 of-b 1, 2 of-p 1")

	s.Patch("/contests/s", `{"sources":[{"contest_id":"p","weight":1}]}`).Expect(http.StatusOK)
	s.Delete("/contests/b").Expect(http.StatusNoContent)
	s.Delete("/contests/s").Expect(http.StatusNoContent)
	s.Delete("/contests/p").Expect(http.StatusNoContent)
}

func TestASourceKeepsTheSettingsThatItsSeriesRelyOn(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{"periods":["daily","weekly"],"task_boards":true}`)
	s.Put("/contests/s", `{"sources":[{"contest_id":"c","period":"last_week","task":"L1","weight":1}]}`).
		Expect(http.StatusCreated)
	s.ExpectRefusals([]site.Refusal{
		{"PATCH", site.Contest, `{"periods":["daily"]}`, 409, "the series s"},
		{"PATCH", site.Contest, `{"task_boards":false}`, 409, "the series s"},
		{"PATCH", site.Contest, `{"keep_periods":0}`, 409, "the series s"},
		{"PATCH", site.Contest, `{"order":"asc"}`, 409, "the series s"},
	})
	s.Patch(site.Contest, `{"periods":["weekly"],"keep_periods":1}`).Expect(http.StatusOK)

	s.Put("/contests/brief", `{"periods":["weekly"],"keep_periods":0}`).Expect(http.StatusCreated)
	s.ExpectRefusals([]site.Refusal{
		{"PUT", "/contests/t", `{"sources":[{"contest_id":"brief","period":"last_week","weight":1}]}`, 400, "keep_periods"},
		{"PUT", "/contests/t", `{"sources":[{"contest_id":"brief","period":"2020-W01","weight":1}]}`, 400, "keep_periods"},
	})
}

func TestASeriesHaltsWhileASourceIsPrivate(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		seriesOverThree(s)
		expectSeries(s, "1 of-b 1, 2 of-p 1")
		s.Patch("/contests/p", `{"private":true}`).Expect(http.StatusOK)
		expectHalted(s, "private contest p")
		s.Score("A", 2)
		s.Patch("/contests/p", `{"private":false}`).Expect(http.StatusOK)
		expectSeries(s, "1 A 2, 2 of-b 1, 3 of-p 1")
	})
}

func TestASeriesHaltsIfASourceIsDeletedAsItIsCreated(t *testing.T) {
	s := site.SQLite(t)
	seriesOverThree(s)
	deleteUnchecked(s, "p")
	expectHalted(s, "p, which does not exist")
	s.Patch("/contests/s", `{"sources":[{"contest_id":"b","weight":1}]}`).Expect(http.StatusOK)
	expectSeries(s, "1 of-b 1")
}

func TestASeriesThatWasStoredWithoutASourceKeepsItsBoard(t *testing.T) {
	s := site.SQLite(t)
	s.Partitions = 1 // The progress that is written below has one cursor for each source.
	s.Create(`{}`)
	s.Put("/contests/p", `{}`).Expect(http.StatusCreated)
	s.Put("/contests/s", `{"sources":[{"contest_id":"c","weight":1},{"contest_id":"p","weight":1}]}`).
		Expect(http.StatusCreated)
	deleteUnchecked(s, "p")
	s.Alter(`UPDATE jobs SET progress = json_set(progress, '$.sources[1].board', '') WHERE contest_id = 's'`)
	s.Score("A", 1)
	expectSeries(s, "1 A 1")
	s.Delete("/contests/p").Expect(http.StatusNotFound)
}
