package export_test

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/service/export"
	"github.com/leaderboard-dev/leaderboard/service/read"
)

func TestAnExportKeepsTextAsTextAndScoresAsNumbers(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{}`)
		require.JSONEq(t, `{"standings":[]}`, s.Get(site.Contest+"/export?format=ctftime").Body)
		s.ScoreAt("@a", -5, "2025-01-01T00:00:00Z")
		s.ScoreAt(`b,"b"`, 1, "2025-01-01T00:00:00Z")
		s.Put("/users/@a", `{"nickname":"=1+1"}`).Expect(http.StatusNoContent)
		require.Equal(t, `rank,user_id,nickname,score,penalty,achieved_at
1,"b,""b""",,1,0,2025-01-01T00:00:00Z
2,'@a,'=1+1,-5,0,2025-01-01T00:00:00Z
`, s.Public().Get(site.Contest+"/export").Body)
		require.JSONEq(t, `{"standings":[{"pos":1,"team":"b,\"b\"","score":1},{"pos":2,"team":"=1+1","score":-5}]}`,
			s.Get(site.Contest+"/export?format=ctftime").Body)
		require.Contains(t, s.Get(site.Contest+"/export?format=xml").Problem(400).Detail, "format")
	})
}

func TestALargeExportNeedsAKeyAndIsTheWholeBoard(t *testing.T) {
	s := site.Cached(t)
	s.Instance(0).DB.Shape.Entries = 256
	s.Create(`{"ties":"shared"}`)
	s.Seed("c", 10_001)
	s.Public().Get(site.Contest + "/export").Problem(http.StatusUnauthorized)
	rows, err := csv.NewReader(strings.NewReader(s.Public().Get(site.Contest + "/export?key=" + site.ReadKey).Body)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 1+10_001)
	for i, e := range s.WholeBoard(site.Board + "?limit=1000") {
		require.Equal(t, []string{fmt.Sprint(e.Rank), e.UserID, "", e.Score.String(), "0", e.AchievedAt}, rows[i+1])
	}
	require.Len(t, testkit.Decode[struct{ Standings []struct{} }](s.Get(site.Contest+"/export?format=ctftime")).Standings, 10_001)
}

// A heldFile takes nothing until it is let go, and so keeps an export under way.
type heldFile struct {
	letGo   <-chan struct{}
	reached func()
	text    strings.Builder
}

func (f *heldFile) Write(p []byte) (int, error) {
	f.reached()
	<-f.letGo
	return f.text.Write(p)
}

func TestExportsUnderWayLeaveConnectionsForEachOtherAndForReads(t *testing.T) {
	const users = 150 // more than fit in an export's buffer
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Instance(0).DB.Shape.Entries = 256
		s.Create(`{}`)
		s.Ladder(users)
		svc, public, keyed := s.Instance(0).Service, read.Query{ContestID: "c"}, read.Query{ContestID: "c", Trusted: true}
		held, letGo := context.WithCancel(t.Context())
		var exports errgroup.Group
		defer func() { letGo(); _ = exports.Wait() }() // a failure must not leave snapshots open
		var files []*heldFile
		begin := func(q read.Query) {
			begun := make(chan error, 2)
			file := &heldFile{letGo: held.Done(), reached: sync.OnceFunc(func() { begun <- nil })}
			files = append(files, file)
			exports.Go(func() error {
				err := svc.Exporter.Export(t.Context(), q, export.FileType{Format: export.CSV}, file)
				begun <- err
				return err
			})
			require.NoError(t, <-begun)
		}
		for _, q := range []read.Query{public, keyed} {
			begin(q)
			begin(q)
			require.Equal(t, ranking.Busy, ranking.KindOf(svc.Exporter.Export(t.Context(), q, export.FileType{Format: export.CSV}, io.Discard)))
		}

		_, err := svc.Reader.Read(t.Context(), public, ranking.Window{Offset: users - 1, Limit: 1})
		require.NoError(t, err)
		letGo()
		require.NoError(t, exports.Wait())
		for _, file := range files {
			require.Equal(t, 1+users, strings.Count(file.text.String(), "\n"))
		}
	})
}
