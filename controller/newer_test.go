package controller_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// storedText returns a column of the contest "c".
func (s *site) storedText(column string) (text string) {
	require.NoError(s.t, s.sql().QueryRow("SELECT "+column+" FROM contests WHERE contest_id = 'c'").Scan(&text))
	return text
}

func TestAContestOfANewerReleaseIsRefusedAndLeftAsItIs(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{}`)
		s.Put("/contests/d", `{}`).Expect(http.StatusCreated)
		s.Put("/contests/over-c", `{"sources":[{"contest_id":"c","weight":1}]}`).Expect(http.StatusCreated)
		s.Put("/contests/over-d", `{"sources":[{"contest_id":"d","weight":1}]}`).Expect(http.StatusCreated)
		s.score("A", 1)
		s.finishJobs()

		for i, change := range []struct{ column, old, new, mentions string }{
			{"settings", `{`, `{"handicap":3,`, "handicap"},
			{"settings", `"add"`, `"median"`, "operator"},
			{"upkeep", `{`, `{"sealed":true,`, "sealed"},
		} {
			store := func(text string) {
				s.alter("UPDATE contests SET nonce = nonce - 1, " + change.column + " = '" + text + "' WHERE contest_id = 'c'")
			}
			original := s.storedText(change.column)
			newer := strings.Replace(original, change.old, change.new, 1)
			store(newer)
			s.expectRefusals([]refusal{
				{"POST", scores, scoreJSON("A", 1), 503, change.mentions},
				{"PATCH", contest, `{"title":"New"}`, 503, change.mentions},
				{"DELETE", contest, "", 503, change.mentions},
				{"GET", board + "?fresh=true", "", 503, "newer release"},
			})
			require.Equal(t, "contest_too_new", s.Get(contest).Problem(http.StatusServiceUnavailable).Code)
			require.Equal(t, newer, s.storedText(change.column))

			s.Post("/contests/d/scores", scoreJSON("B", 1)).Result()
			_, err := s.instance(0).service.StepJobs(t.Context())
			require.ErrorContains(t, err, "newer release")
			require.Equal(t, number(int64(i+1)), s.Get("/contests/over-d/leaderboard/B").Board().Entry.Score, "another series goes on")
			require.Equal(t, "1 A 1", s.Get("/contests/over-c/leaderboard").Board().Entries.String(), "its source does not count as empty")
			store(original)
		}
		s.expectBoard("1 A 1")
	})
}
