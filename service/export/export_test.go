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

func TestAnExportHasTheSummedTiebreaksAndNoRankForTheUnranked(t *testing.T) {
	for _, partitions := range []int{1, 3} {
		s := site.SQLite(t)
		s.Partitions = partitions
		s.Create(`{"ties":"shared","best_tasks":2,"tiebreaks":[{"name":"=gd"},{"name":"score","by":"countback"},
			{"name":"Rank","order":"asc","decimals":1},{"name":"tiebreaks.Rank"}]}`)
		for user, values := range map[string]string{
			"a": `{"=gd":-2,"Rank":1.5}`, "b": `{"=gd":3,"tiebreaks.Rank":7}`, "c": `{}`, "guest": `{"=gd":9}`,
		} {
			s.Post(site.Scores, fmt.Sprintf(
				`{"user_id":%q,"task":"x","score":3,"at":"2025-01-01T00:00:00Z","tiebreaks":%s}`, user, values)).Result()
		}
		require.Less(t, s.Put(site.Contest+"/entrants/guest", `{"unranked":true}`).Status, 300)

		require.Equal(t, `rank,user_id,nickname,score,penalty,'=gd,tiebreaks.tiebreaks.Rank,tiebreaks.Rank,achieved_at
1,b,,3,0,3,0,7,2025-01-01T00:00:00Z
2,c,,3,0,0,0,0,2025-01-01T00:00:00Z
3,a,,3,0,-2,1.5,0,2025-01-01T00:00:00Z
,guest,,3,0,9,0,0,2025-01-01T00:00:00Z
`, s.Get(site.Contest+"/export").Body)
		lines := strings.Split(s.Get(site.Contest+"/export?format=jsonl&tasks=true").Body, "\n")
		require.Regexp(t, `^{"rank":null,"user_id":"guest",.*"attempts":1,"tiebreaks":{"=gd":9}`, lines[3])
		require.JSONEq(t, `{"standings":[{"pos":1,"team":"b","score":3},{"pos":2,"team":"c","score":3},
			{"pos":3,"team":"a","score":3}]}`, s.Get(site.Contest+"/export?format=ctftime").Body)
	}
}

func TestAJudgesFormatHasOnlyWhatCounts(t *testing.T) {
	site.Needs(t, site.TaskList)
	s := site.SQLite(t)
	s.Create(`{"operator":"icpc","starts_at":"2025-01-01T00:00:00Z","tasks":[{"id":"x"},{"id":"y"}],"min_tasks":3}`)
	s.Post(site.Scores, `{"user_id":"a","task":"x","score":1,"at":"2025-01-01T00:01:00Z"}`).Result()
	s.Post(site.Scores, `{"user_id":"a","task":"y","score":1,"at":"2025-01-01T00:02:00Z"}`).Result()
	require.JSONEq(t, `{"tasks":["x","y"],"standings":[]}`, s.Get(site.Contest+"/export?format=ctftime").Body)
	require.Empty(t, testkit.Decode[struct{ Rows []struct{} }](s.Get(site.Contest+"/export?format=clics")).Rows)

	s.Patch(site.Contest, `{"min_tasks":0,"best_tasks":1}`).Expect(http.StatusOK)
	s.FinishJobs()
	require.JSONEq(t, `{"tasks":["x","y"],"standings":[{"pos":1,"team":"a","score":1,
		"taskStats":{"x":{"points":1,"time":1735689660}},"lastAccept":1735689660}]}`,
		s.Get(site.Contest+"/export?format=ctftime").Body)
	require.Contains(t, s.Get(site.Contest+"/export?format=clics").Problem(400).Detail, "best_tasks")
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
