package contests_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
)

func TestAFreezeHoldsUntilItIsThawed(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{}`)
		s.Score("A", 10)
		s.ExpectBoard("1 A 10")
		s.FreezeNow()
		require.Equal(t, 1, s.Post(site.Scores+"?rank=true", site.ScoreJSON("B", 20)).Result().Entry.Rank)
		s.ExpectBoard("1 A 10")
		require.Equal(t, 1, s.Read(site.Board+"/A").Total)
		s.Get(site.Board + "/B").Problem(http.StatusNotFound)
		require.Equal(t, "1 B 20, 2 A 10", s.Read(site.Board+"?view=live&key="+site.ReadKey).Entries.String())

		s.Patch(site.Contest, `{"title":"Finals"}`).Expect(http.StatusOK)
		s.Put(site.Contest, `{}`).Expect(http.StatusOK)
		s.Put(site.Contest, `{"freeze_at":null}`).Problem(http.StatusConflict)
		s.ExpectBoard("1 A 10")

		s.Patch(site.Contest, `{"freeze_at":null}`).Expect(http.StatusOK)
		s.ExpectBoard("1 B 20, 2 A 10")
		require.Regexp(t, `\n1,B,,20,0,.*\n2,A,,10,0,`, s.Public().Get(site.Contest+"/export").Body)
		s.FinishJobs()
		require.Zero(t, s.Count("board_scores"), "the frozen board is pruned")
	})
}

func TestDivisionsAreListedAsTheReaderSeesThem(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Create(`{"periods":["daily"]}`)
		s.Put(site.Contest+"/entrants/A", `{"divisions":["KR","학생"]}`).Expect(http.StatusNoContent)
		s.Put(site.Contest+"/entrants/B", `{"divisions":["late"]}`).Expect(http.StatusNoContent)
		s.Score("A", 1)
		s.FreezeNow()
		s.Score("B", 1)
		require.JSONEq(t, `{"divisions":["KR","학생"]}`, s.Public().Get(site.Contest+"/divisions").Body)
		require.JSONEq(t, `{"divisions":["KR","late","학생"]}`, s.Get(site.Contest+"/divisions?view=live").Body)
	})
}
