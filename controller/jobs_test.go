package controller_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// The settings are committed as by an instance that dies at once. Each chunk is
// then done by a new instance, with writes on both sides of the sweep.
func TestABoardIsBuiltInChunksBesideWritesAndAfterCrashes(t *testing.T) {
	everywhere(t, func(t *testing.T, s *site) {
		s.seed("c", 2500)
		_, err := s.instance(0).db.Write(t.Context(), "c", func(tx *repository.Tx) error {
			_, err := tx.Contest.Configure(ranking.Patch{"periods": []byte(`["monthly"]`)}, 0)
			require.NoError(t, err)
			return tx.SaveJob(repository.JobSweep, 0, "")
		})
		require.NoError(t, err)

		chunks := 0
		for more := true; more; chunks++ {
			require.Equal(t, "board_building", s.Get(board+"?period=2026-01").Problem(http.StatusServiceUnavailable).Code)
			for _, user := range []string{"a", "u1", "u2000", "u999", "z"} {
				s.scoreAt(user, 1000, "2026-01-20T00:00:00Z")
			}
			s.Delete(fmt.Sprint(board, "/u", 800+chunks)).Expect(http.StatusNoContent)
			more, err = s.start(s.redis.url).service.StepJobs(t.Context())
			require.NoError(t, err)
		}
		require.Equal(t, 3, chunks)
		require.Equal(t, s.wholeBoard(board+"?limit=1000"), s.wholeBoard(board+"?limit=1000&period=2026-01"))
	})
}

func TestThePurgeOfALargeContestResumes(t *testing.T) {
	s := cachedSite(t)
	s.seed("c", 3000)
	_, err := s.instance(0).db.Write(t.Context(), "c", (*repository.Tx).Delete)
	require.NoError(t, err)
	s.Get(board).Problem(http.StatusNotFound)
	require.Equal(t, "contest_purging", s.Put(contest, `{}`).Problem(http.StatusConflict).Code)
	s.finishJobs()
	s.create(`{}`)
	require.Zero(t, s.count("events")+s.count("scores")+s.count("ranges")+s.count("jobs"))
}
