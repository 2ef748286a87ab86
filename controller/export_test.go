package controller_test

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service"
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

func TestExportsUnderWayLeaveConnectionsForEachOtherAndForReads(t *testing.T) {
	const exports, users = 4, 500 // more than fit in an export's buffer
	everywhere(t, func(t *testing.T, s *site) {
		s.create(`{}`)
		s.seed("c", users)
		svc, query := s.instance(0).service, service.BoardQuery{ContestID: "c"}
		var stalled []*bufio.Reader
		for range exports {
			r, w := io.Pipe()
			defer r.Close()
			go func() { w.CloseWithError(svc.Export(t.Context(), query, service.CSV, w)) }()
			text := bufio.NewReaderSize(r, 16)
			_, err := text.Peek(1)
			require.NoError(t, err)
			stalled = append(stalled, text)
		}

		require.Equal(t, ranking.Busy, ranking.KindOf(svc.Export(t.Context(), query, service.CSV, io.Discard)))
		_, err := svc.Read(t.Context(), query, ranking.Window{Offset: users - 1, Limit: 1})
		require.NoError(t, err)
		for _, text := range stalled {
			rows, err := csv.NewReader(text).ReadAll()
			require.NoError(t, err)
			require.Len(t, rows, 1+users)
		}
	})
}
