package read_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

// Both large divisions are longer than one query reads, and the early user is last in one of them.
func TestALargeDivisionOfThePastIsFoundByItsLastMember(t *testing.T) {
	site.Needs(t, site.ThePast)
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{}`)
		s.Ladder(510)
		s.ScoreAt("early", 0, "2025-09-01T10:00:00Z")
		entrants := []string{`{"user_id":"early","divisions":["large","small"]}`}
		for i := range 510 {
			entrants = append(entrants, fmt.Sprintf(`{"user_id":"u%d","divisions":["large","late"]}`, i+1))
		}
		s.Post(site.Contest+"/entrants/batch", `{"entrants":[`+strings.Join(entrants, ",")+`]}`).Expect(http.StatusNoContent)
		past := s.Get(site.Contest + "/divisions?as_of=2025-09-02T00:00:00Z")
		require.JSONEq(t, `{"divisions":["large","small"]}`, past.Body)
		require.JSONEq(t, `{"divisions":["late","small"]}`, s.Get(site.Contest+"/divisions?cursor=bGFyZ2U").Body, "after large")
	})
}
