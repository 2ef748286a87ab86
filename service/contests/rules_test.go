package contests_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
)

func TestRulesWithoutAMeaningAreRefusedByName(t *testing.T) {
	s := site.SQLite(t)
	const start = `"starts_at":"2025-01-01T00:00:00Z",`
	const decaying = `"partitions":1,"tasks":[{"id":"A","values":[2,1]}],`
	var refusals []site.Refusal
	for settings, mentions := range map[string]string{
		start + `"operator":"icpc","missing_tasks":"last"`:     "missing_tasks cannot be last under the operator icpc",
		start + `"operator":"icpc","format":"time"`:            "format cannot be time under the operator icpc",
		start + `"operator":"atcoder","order":"asc"`:           "order must be desc under the operator atcoder",
		`"operator":"atcoder"`:                                 "starts_at is required by the operator atcoder",
		decaying + `"best_tasks":1`:                            "decay, which cannot be combined with best_tasks",
		`"points":[3,1]`:                                       "points would do nothing without sources",
		`"best_tasks":0`:                                       "best_tasks must be a whole number from 1",
		`"tiebreaks":[{"name":"a"},{"name":"a"}]`:              "tiebreaks[1].name is that of an earlier tie-break",
		`"tiebreaks":[{"name":"score","order":"asc"}]`:         "has the contest's own order",
		`"tiebreaks":[{"name":"a","by":"max"}]`:                "tiebreaks[0].by must be",
		`"partitions":1,"tasks":[{"id":"A","full_score":0.5}]`: "tasks[0].full_score 0.5 has more decimal places",
	} {
		refusals = append(refusals, site.Refusal{"PUT", "/contests/new", "{" + settings + "}", 400, mentions})
	}
	s.ExpectRefusals(refusals)

	s.Create(`{"tiebreaks":[{"name":"goals"}]}`)
	s.ExpectRefusals([]site.Refusal{
		{"POST", site.Scores, `{"user_id":"u","score":1,"tiebreaks":{"gaols":1}}`, 400, `lists only ["goals"]`},
		{"POST", site.Scores, `{"user_id":"u","score":1,"tiebreaks":{"goals":0.5}}`, 400, "more decimal places"},
	})
}

// rounds returns a batch that gives the user u a score in each of some rounds.
func rounds(count int, scoreIn func(round int) int) string {
	scores := make([]string, count)
	for i := range scores {
		scores[i] = fmt.Sprintf(`{"user_id":"u","task":"R%02d","score":%d,"event_id":"e%d"}`, i, scoreIn(i), i)
	}
	return `{"scores":[` + strings.Join(scores, ",") + `]}`
}

const sailingRules = `"tiebreaks":[{"name":"score","by":"countback"},{"name":"score","by":"last_first"}]`

func TestALargeFleetMayHaveSixtyFourRacesAndNoMore(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{"order":"asc",` + sailingRules + `}`)
	s.Post(site.Scores+"/batch", rounds(64, func(round int) int { return 41 + round*37%60 })).Expect(http.StatusOK)
	s.ExpectRefusals([]site.Refusal{{"POST", site.Scores, `{"user_id":"u","task":"more","score":1}`, 409, "at most 64"}})
	s.Post(site.Scores, `{"user_id":"u","task":"R07","score":1}`).Expect(http.StatusOK)
}

func TestARuleThatAUserIsAlreadyPastIsRefused(t *testing.T) {
	site.Everywhere(t, func(_ *testing.T, s *site.Site) {
		s.Create(`{}`)
		s.Post(site.Scores+"/batch", rounds(64, func(round int) int { return round % 2 * 1e9 })).Expect(http.StatusOK)
		s.ExpectRefusals([]site.Refusal{{"PATCH", site.Contest, "{" + sailingRules + "}", 409, "over 228 bytes"}})
		s.Score("u", 1)
		const countback = `{"tiebreaks":[{"name":"score","by":"countback"}]}`
		s.ExpectRefusals([]site.Refusal{{"PATCH", site.Contest, countback, 409, "at most 64"}})
	})
}

func TestDroppedCellsCannotHoldATotalThatAnotherRuleWouldOverflow(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{"best_tasks":1}`)
	s.ExpectRefusals([]site.Refusal{
		{"POST", site.Scores + "/batch", rounds(2, func(int) int { return 9e14 }), 400, "the dropped ones too"},
	})
}

func TestAScoreThatRanksAnEntryBeforeTheSweepTakesItsSolvesAlong(t *testing.T) {
	s := site.SQLite(t)
	s.Create(`{"partitions":1,"min_tasks":3,"tasks":[{"id":"R00"},{"id":"R01"},{"id":"R02"}]}`)
	s.Post(site.Scores+"/batch", rounds(2, func(int) int { return 1 })).Expect(http.StatusOK)
	require.NotContains(t, s.Get(site.Contest+"/tasks").Body, `"first"`)
	s.CommitSettings("c", ranking.Patch{"min_tasks": []byte("0")})
	s.Post(site.Scores, `{"user_id":"u","task":"R02","score":1}`).Expect(http.StatusOK)
	s.FinishJobs()
	require.Equal(t, 3, strings.Count(s.Get(site.Contest+"/tasks").Body, `"first":"u"`))
	require.Empty(t, s.Verify())
}
