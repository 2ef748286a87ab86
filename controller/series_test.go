package controller_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestMakingASeriesPrivateNeedsAKeyForItsSources(t *testing.T) {
	s, holding := withScopedKeys(t, "admin:racer-*:racer")
	s.Put("/contests/payroll", `{}`).Expect(http.StatusCreated)
	s.Post("/contests/payroll/scores", site.ScoreJSON("boss", 900)).Result()
	s.Put("/contests/racer-sum", `{"sources":[{"contest_id":"payroll","weight":1}]}`).Expect(http.StatusCreated)
	s.Patch("/contests/payroll", `{"private":true}`).Expect(http.StatusOK)

	racer := holding("racer")
	require.Equal(t, "forbidden", racer.Patch("/contests/racer-sum", `{"private":true}`).Problem(http.StatusForbidden).Code)
	racer.Patch("/contests/racer-sum", `{"title":"Sum"}`).Expect(http.StatusOK)
	s.FinishJobs()
	require.NotContains(t, racer.Get("/contests/racer-sum/leaderboard").Body, "boss")

	s.Patch("/contests/racer-sum", `{"private":true}`).Expect(http.StatusOK)
	require.Equal(t, "1 boss 900", s.Get("/contests/racer-sum/leaderboard").Board().Entries.String())
}

func TestAPrivateSeriesIsNamedOnlyToAKeyThatReadsIt(t *testing.T) {
	s, holding := withScopedKeys(t, "admin:racer-*:racer")
	s.Put("/contests/racer-1", `{"periods":["weekly"]}`).Expect(http.StatusCreated)
	s.Put("/contests/shortlist", `{"private":true,"sources":[{"contest_id":"racer-1","period":"week","weight":1}]}`).
		Expect(http.StatusCreated)
	for method, body := range map[string]string{http.MethodDelete: "", http.MethodPatch: `{"periods":[]}`} {
		require.Contains(t, s.Do(method, "/contests/racer-1", body).Problem(http.StatusConflict).Detail, "shortlist")
		detail := holding("racer").Do(method, "/contests/racer-1", body).Problem(http.StatusConflict).Detail
		require.Contains(t, detail, "a private series")
		require.NotContains(t, detail, "shortlist")
	}
}
