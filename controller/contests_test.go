package controller_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/testenv/client"
)

// A cost is what MySQL did for a site's database.
type cost struct{ statements, rows, boardQueries int }

// costOf measures fn, in a test that is not parallel. It first empties MySQL's
// table of statement digests, which takes no new ones once other tests have filled it.
func (s *site) costOf(fn func()) (c cost) {
	const digests = "performance_schema.events_statements_summary_by_digest"
	_, err := s.sql().Exec("TRUNCATE " + digests)
	require.NoError(s.t, err)
	fn()
	// The statements that prepare and check a connection come with time, and not with work.
	require.NoError(s.t, s.sql().QueryRow(`SELECT COALESCE(SUM(count_star), 0), COALESCE(SUM(sum_rows_examined), 0),
		COALESCE(SUM(count_star * (digest_text LIKE '%scores_by_rank%')), 0) FROM `+digests+` WHERE schema_name = DATABASE()
		AND digest_text NOT LIKE 'TRUNCATE %' AND digest_text NOT LIKE 'SET %' AND digest_text NOT LIKE '%read_only%'`,
	).Scan(&c.statements, &c.rows, &c.boardQueries))
	return c
}

func (s *site) createMany(prefix string, count int, settings string) {
	for i := range count {
		s.Put(fmt.Sprint("/contests/", prefix, i), settings).Expect(http.StatusCreated)
	}
}

func (s *site) listed() string {
	type list struct {
		Contests []struct {
			ID string `json:"contest_id"`
		}
	}
	return fmt.Sprint(client.Decode[list](s.Public().Get("/contests").Expect(http.StatusOK)).Contests)
}

func TestTheListOfContestsFollowsTheirPrivacy(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{"title":"\"private\":true"}`)
		s.Put("/contests/d", `{"private":true}`).Expect(http.StatusCreated)
		require.Equal(t, "[{c}]", s.listed())
		s.Patch("/contests/d", `{"private":false}`).Expect(http.StatusOK)
		require.Equal(t, "[{c} {d}]", s.listed())
		s.Patch(contest, `{"private":true}`).Expect(http.StatusOK)
		require.Equal(t, "[{d}]", s.listed())
	})
}

func TestListingContestsReadsNoPrivateOne(t *testing.T) {
	needsMySQL(t)
	s := cachedSite(t)
	s.createMany("a", 50, `{"private":true}`)
	s.create(`{}`)
	rows := s.costOf(func() { require.Equal(t, "[{c}]", s.listed()) }).rows
	require.True(t, 1 <= rows && rows < 5, "%d rows", rows)
}

func TestSettingsAreFixedByTheFirstScoreAndNotByTheFirstEvent(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{"operator":"icpc","starts_at":"2025-01-01T10:00:00Z"}`)
		s.Put(contest+"/entrants/A", `{"divisions":["KR"]}`).Expect(http.StatusNoContent)
		s.Put(contest+"/hidden/B", "").Expect(http.StatusNoContent)
		s.Patch(contest, `{"starts_at":"2025-01-01T11:00:00Z","penalty_minutes":10}`).Expect(http.StatusOK)
		s.Post(scores, `{"user_id":"A","score":1,"at":"2025-01-01T11:30:00Z","event_id":"e"}`).Result()
		require.EqualValues(t, 30, s.read(board + "?division=KR").Entries[0].Penalty)

		s.Put(scores+"/e/void", "").Expect(http.StatusNoContent) // which could be brought back
		problem := s.Patch(contest, `{"starts_at":"2025-01-01T12:00:00Z"}`).Problem(http.StatusConflict)
		require.Equal(t, "setting_fixed", problem.Code)
		require.Equal(t, "starts_at is fixed, because the contest has scores that it would give another meaning; create another contest", problem.Detail)
	})
}
