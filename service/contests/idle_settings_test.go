package contests_test

import (
	"net/http"
	"testing"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestASettingThatWouldDoNothingIsRefused(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{}`)
	const series = `"sources":[{"contest_id":"c","weight":1}],`
	for _, c := range []struct{ settings, why string }{
		{`"operator":"best","penalty_minutes":5`, "penalty_minutes would do nothing without the operator icpc"},
		{`"keep_periods":0`, "keep_periods would do nothing without periods"},
		{`"day_starts_at":"09:00"`, "day_starts_at would do nothing without periods"},
		{`"periods":["weekly"],"season":{"from":"2026-01-05","days":14}`, `season would do nothing without "seasonal"`},
		{`"seal_after":0`, "seal_after would do nothing without periods or ends_at"},
		{`"show_pending":true`, "show_pending would do nothing without freeze_at"},
		{series + `"show_pending":true`, "show_pending would do nothing in a series"},
		{series + `"min_score":0`, "min_score would do nothing in a series"},
		{series + `"max_score":9`, "max_score would do nothing in a series"},
		{series + `"task_boards":true`, "task_boards would do nothing in a series"},
		{series + `"time_zone":"Asia/Seoul"`, "time_zone would do nothing in a series"},
		{series + `"seal_after":60`, "seal_after would do nothing in a series"},
	} {
		s.Put("/contests/plain", `{"partitions":1}`) // With more, it could not become a series at all.
		s.ExpectRefusals([]site.Refusal{
			{"PUT", "/contests/new", "{" + c.settings + "}", 400, c.why},
			{"PATCH", "/contests/plain", "{" + c.settings + "}", 400, c.why},
		})
	}
	s.Put("/contests/defaults", `{"penalty_minutes":20,"keep_periods":"all","day_starts_at":"00:00","show_pending":false}`).
		Expect(http.StatusCreated)
	s.Put("/contests/for-imports", `{"time_zone":"Asia/Seoul"}`).Expect(http.StatusCreated)
}

func TestASettingThatIsLeftOverStandsInNobodysWay(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{"periods":["weekly"],"keep_periods":4,"freeze_at":"2025-01-01T00:00:00Z","show_pending":true}`)
	s.Patch(site.Contest, `{"freeze_at":null}`).Expect(http.StatusOK)
	s.Patch(site.Contest, `{"periods":[]}`).Expect(http.StatusOK)
	s.Patch(site.Contest, `{"title":"Cup"}`).Expect(http.StatusOK)
	whole := s.Get(site.Contest).Expect(http.StatusOK).Body
	s.Put(site.Contest, whole).Expect(http.StatusOK)
	s.Patch(site.Contest, whole).Expect(http.StatusOK)
	s.Patch(site.Contest, `{"keep_periods":5}`).Problem(http.StatusBadRequest)
	s.Patch(site.Contest, `{"keep_periods":null,"show_pending":false}`).Expect(http.StatusOK)
}
