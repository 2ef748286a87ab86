package jobs_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// The settings are committed as by an instance that dies at once. Each chunk is
// then done by a new instance, with writes on both sides of the sweep.
func TestABoardIsBuiltInChunksBesideWritesAndAfterCrashes(t *testing.T) {
	site.Everywhere(t, func(t *testing.T, s *site.Site) {
		s.Seed("c", 2500)
		_, err := s.Instance(0).DB.Write(t.Context(), "c", func(tx *repository.Tx) error {
			_, err := tx.Partition.Reconfigure(ranking.Patch{"periods": []byte(`["monthly"]`)}, 0, ranking.Contents{HasScores: !tx.Partition.IsUnused()})
			require.NoError(t, err)
			return tx.SaveJob(repository.JobSweep, 0, "")
		})
		require.NoError(t, err)

		chunks := 0
		for more := true; more; chunks++ {
			require.Equal(t, "board_building", s.Get(site.Board+"?period=2026-01").Problem(http.StatusServiceUnavailable).Code)
			for _, user := range []string{"a", "u1", "u2000", "u999", "z"} {
				s.ScoreAt(user, 1000, "2026-01-20T00:00:00Z")
			}
			s.Delete(fmt.Sprint(site.Board, "/u", 800+chunks)).Expect(http.StatusNoContent)
			more, err = s.Start().StepDueJobs(t.Context())
			require.NoError(t, err)
		}
		require.Equal(t, 3, chunks)
		require.Equal(t, s.WholeBoard(site.Board+"?limit=1000"), s.WholeBoard(site.Board+"?limit=1000&period=2026-01"))
	})
}

func TestThePurgeOfALargeContestResumes(t *testing.T) {
	s := site.Cached(t)
	s.Seed("c", 3000)
	_, err := s.Instance(0).DB.Write(t.Context(), "c", (*repository.Tx).Delete)
	require.NoError(t, err)
	s.Get(site.Board).Problem(http.StatusNotFound)
	require.Equal(t, "contest_purging", s.Put(site.Contest, `{}`).Problem(http.StatusConflict).Code)
	s.FinishJobs()
	s.Create(`{}`)
	require.Zero(t, s.Count("events")+s.Count("scores")+s.Count("ranges")+s.Count("jobs"))
}

func TestASweepThatIsNoLongerNeededEnds(t *testing.T) {
	s := site.SQLite(t)
	s.Seed("c", 2500)
	s.CommitSettings("c", ranking.Patch{"freeze_at": []byte(`"2027-01-01T00:00:00Z"`), "periods": []byte(`["daily"]`)})
	s.CommitSettings("c", ranking.Patch{"freeze_at": []byte(`null`), "periods": []byte(`null`)})
	more, err := s.Instance(0).StepDueJobs(t.Context())
	require.NoError(t, err)
	require.False(t, more)
	require.Zero(t, s.Count("jobs"))
}
