package series_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestANewSeriesTakesTheOrderOfItsSources(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{"order":"asc"}`)
	s.Put("/contests/high", `{}`).Expect(http.StatusCreated)
	s.Score("slow", 90)
	s.Score("fast", 60)
	const low, both = `"sources":[{"contest_id":"c","weight":1}]`,
		`"sources":[{"contest_id":"c","weight":1},{"contest_id":"high","weight":1}]`
	s.Put("/contests/s", `{`+low+`}`).Expect(http.StatusCreated)
	expectSeries(s, "1 fast 60, 2 slow 90")
	s.Put("/contests/s", `{`+low+`}`).Expect(http.StatusOK)
	s.Put("/contests/s", `{"order":null,`+low+`}`).Expect(http.StatusOK)

	s.Put("/contests/later", `{"partitions":1}`).Expect(http.StatusCreated) // With more, it could not become a series.
	require.Contains(t, s.Patch("/contests/later", `{`+low+`}`).Expect(http.StatusOK).Body, `"order":"asc"`)

	s.ExpectRefusals([]site.Refusal{
		{"PUT", "/contests/mixed", `{` + both + `}`, 400, "order"},
		{"PATCH", "/contests/s", `{` + both + `}`, 400, "order"},
	})
	s.Patch("/contests/s", `{"order":"asc",`+both+`}`).Expect(http.StatusOK)

	s.Put("/contests/own", `{"order":"desc",`+low+`}`).Expect(http.StatusCreated)
	require.Contains(t, s.Put("/contests/own", `{`+low+`}`).Expect(http.StatusOK).Body, `"order":"desc"`)
	heavier := s.Patch("/contests/own", `{"sources":[{"contest_id":"c","weight":2}]}`).Expect(http.StatusOK)
	require.Contains(t, heavier.Body, `"order":"desc"`)
}

const nineDecimals = `{"decimals":9,"sources":[{"contest_id":"c","weight":1}]}`

func TestASeriesWhoseSumsWouldNotFitIsRefused(t *testing.T) {
	for _, score := range []int{2_000_000, -2_000_000} {
		s := site.SQLite(t)
		s.Create(`{}`)
		s.Score("A", score)
		s.Score("B", 1)
		s.ExpectRefusals([]site.Refusal{{"PUT", "/contests/s", nineDecimals, 400, "15 digits"}})
		s.Get("/contests/s").Problem(http.StatusNotFound)
	}
}

func TestASeriesHaltsWhileASumDoesNotFit(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{}`)
	s.Score("A", 1)
	s.Put("/contests/s", nineDecimals).Expect(http.StatusCreated)
	s.Score("B", 3_000_000)
	s.Score("C", 2)
	expectHalted(s, "15 digits")
	halted, err := s.Instance(0).DB.Partition(t.Context(), "s")
	require.NoError(t, err)
	s.FinishJobs()
	later, err := s.Instance(0).DB.Partition(t.Context(), "s")
	require.NoError(t, err)
	require.Equal(t, halted.Version, later.Version, "it waits for a change")

	s.Score("B", -2_999_997)
	expectSeries(s, "1 B 3, 2 C 2, 3 A 1")

	s.Score("A", 1_999_999)
	expectHalted(s, "15 digits")
	s.Patch("/contests/s", `{"sources":[{"contest_id":"c","weight":0.1}]}`).Expect(http.StatusOK)
	expectSeries(s, "1 A 200000, 2 B 0.3, 3 C 0.2")
}

func TestASumThatWasStoredClampedHaltsItsSeries(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{}`)
	s.Score("A", 999_999_999_999_999)
	s.Put("/contests/s", `{"sources":[{"contest_id":"c","weight":1}]}`).Expect(http.StatusCreated)
	expectSeries(s, "1 A 999999999999999")
	// This is what a release that clamped sums would have stored for a weight of 2.
	s.Alter(`UPDATE contests SET nonce = nonce - 1, settings = replace(settings, '"weight":1', '"weight":2')
		WHERE contest_id = 's'`)
	s.Alter(`UPDATE jobs SET progress = json_remove(progress, '$.has_cells') WHERE contest_id = 's'`)
	expectHalted(s, "15 digits")
}
