package contests_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

// storedText returns a column of the contest "c".
func storedText(s *site.Site, column string) (text string) {
	require.NoError(s.T, s.SQL().QueryRow("SELECT "+column+" FROM contests WHERE contest_id = 'c'").Scan(&text))
	return text
}

func TestAContestOfANewerReleaseIsRefusedAndLeftAsItIs(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{}`)
		s.Put("/contests/d", `{}`).Expect(http.StatusCreated)
		s.Put("/contests/over-c", `{"sources":[{"contest_id":"c","weight":1}]}`).Expect(http.StatusCreated)
		s.Put("/contests/over-d", `{"sources":[{"contest_id":"d","weight":1}]}`).Expect(http.StatusCreated)
		s.Score("A", 1)
		s.FinishJobs()

		for i, change := range []struct{ column, old, new, mentions string }{
			{"settings", `{`, `{"handicap":3,`, "handicap"},
			{"settings", `"add"`, `"median"`, "operator"},
			{"upkeep", `{`, `{"sealed":true,`, "sealed"},
		} {
			store := func(text string) {
				s.Alter("UPDATE contests SET nonce = nonce - 1, " + change.column + " = '" + text + "' WHERE contest_id LIKE 'c%'")
			}
			original := storedText(s, change.column)
			newer := strings.Replace(original, change.old, change.new, 1)
			store(newer)
			s.ExpectRefusals([]site.Refusal{
				{"POST", site.Scores, site.ScoreJSON("A", 1), 503, change.mentions},
				{"PATCH", site.Contest, `{"title":"New"}`, 503, change.mentions},
				{"DELETE", site.Contest, "", 503, change.mentions},
				{"GET", site.Board + "?fresh=true", "", 503, "newer release"},
			})
			require.Equal(t, "contest_too_new", s.Get(site.Contest).Problem(http.StatusServiceUnavailable).Code)
			require.Equal(t, newer, storedText(s, change.column))

			s.Post("/contests/d/scores", site.ScoreJSON("B", 1)).Result()
			_, err := s.Instance(0).StepDueJobs(t.Context())
			require.ErrorContains(t, err, "newer release")
			require.Equal(t, json.Number(fmt.Sprint(i+1)), s.Get("/contests/over-d/leaderboard/B").Board().Entry.Score, "another series goes on")
			require.Equal(t, "1 A 1", s.Get("/contests/over-c/leaderboard").Board().Entries.String(), "its source does not count as empty")
			store(original)
		}
		s.ExpectBoard("1 A 1")
	})
}
