package controller_test

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/testenv/client"
)

func TestAnExportKeepsTextAsTextAndScoresAsNumbers(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{}`)
		require.JSONEq(t, `{"standings":[]}`, s.Get(contest+"/export?format=ctftime").Body)
		s.scoreAt("@a", -5, "2025-01-01T00:00:00Z")
		s.scoreAt(`b,"b"`, 1, "2025-01-01T00:00:00Z")
		s.Put("/users/@a", `{"nickname":"=1+1"}`).Expect(http.StatusNoContent)
		require.Equal(t, `rank,user_id,nickname,score,penalty,achieved_at
1,"b,""b""",,1,0,2025-01-01T00:00:00Z
2,'@a,'=1+1,-5,0,2025-01-01T00:00:00Z
`, s.Public().Get(contest+"/export").Body)
		require.JSONEq(t, `{"standings":[{"pos":1,"team":"b,\"b\"","score":1},{"pos":2,"team":"=1+1","score":-5}]}`,
			s.Get(contest+"/export?format=ctftime").Body)
		require.Contains(t, s.Get(contest+"/export?format=xml").Problem(400).Detail, "format")
	})
}

func TestALargeExportNeedsAKeyAndIsTheWholeBoard(t *testing.T) {
	s := cachedSite(t)
	s.instance(0).db.Shape.Entries = 256
	s.create(`{"ties":"shared"}`)
	s.seed("c", 10_001)
	s.Public().Get(contest + "/export").Problem(http.StatusUnauthorized)
	rows, err := csv.NewReader(strings.NewReader(s.Public().Get(contest + "/export?key=" + readKey).Body)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 1+10_001)
	for i, e := range s.wholeBoard(board + "?limit=1000") {
		require.Equal(t, []string{fmt.Sprint(e.Rank), e.UserID, "", e.Score.String(), "0", e.AchievedAt}, rows[i+1])
	}
	require.Len(t, client.Decode[struct{ Standings []struct{} }](s.Get(contest+"/export?format=ctftime")).Standings, 10_001)
}
