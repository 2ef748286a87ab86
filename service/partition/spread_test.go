package partition_test

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/ranking"
	"github.com/leaderboard-dev/leaderboard/repository"
)

// changeOnlyFirst changes settings as an instance would that dies right after the first commit.
func changeOnlyFirst(s *site.Site, settings string) {
	var patch ranking.Patch
	require.NoError(s.T, json.Unmarshal([]byte(settings), &patch))
	_, err := s.Instance(0).DB.Write(s.T.Context(), "c", func(tx *repository.Tx) error {
		_, err := tx.Partition.Reconfigure(patch, ranking.InstantOf(s.Now()), ranking.Contents{HasScores: !tx.Partition.IsUnused()})
		require.NoError(s.T, err)
		tx.Partition.Upkeep.Partitioning.ChangeCount++
		return tx.SaveJob(repository.JobSpread, 0, `{"at":"`+s.Now().Format(time.RFC3339)+`"}`)
	})
	require.NoError(s.T, err)
}

func TestAChangeThatWasCutShortIsNotMixedInAndIsFinishedByItsJob(t *testing.T) {
	s := site.SQLite(t)
	s.Partitions = 3
	s.Create(`{}`)
	s.Score("A", 1)
	s.Score("B", 1)
	changeOnlyFirst(s, `{"ties":"shared"}`)
	for _, path := range []string{site.Board, site.Board + "/A", site.Contest + "/export", site.Contest + "/search?q=A"} {
		require.Equal(t, "contest_changing", s.Get(path).Problem(http.StatusServiceUnavailable).Code, path)
	}
	s.Score("C", 0)
	s.FinishJobs()
	s.ExpectBoard("1 A 1, 1 B 1, 3 C 0")

	changeOnlyFirst(s, `{"ties":"earliest"}`)
	s.Patch(site.Contest, `{"title":"The next change finishes it too"}`).Expect(http.StatusOK)
	s.ExpectBoard("1 A 1, 2 B 1, 3 C 0")
	require.Empty(t, s.Verify())
}

func TestAPartitionTakesBackASealThatWasDueOnlyUnderOldSettings(t *testing.T) {
	const inDay = "2025-09-01T12:00:00Z"
	s := site.SQLite(t)
	s.Partitions = 3
	s.SetClock(time.Date(2025, 9, 1, 23, 0, 0, 0, time.UTC))
	s.Create(`{"periods":["daily"],"seal_after":0}`)
	require.NotEqual(t, "c", s.PartitionOf("c", "B"))
	s.ScoreAt("B", 1, inDay)
	changeOnlyFirst(s, `{"seal_after":null}`)
	s.SetClock(time.Date(2025, 9, 2, 1, 0, 0, 0, time.UTC))
	s.ScoreAt("B", 1, inDay)
	s.FinishJobs()
	s.FinishJobs() // The first has left a sweep.
	s.ExpectPeriod("2025-09-01", "1 B 2")
	require.Empty(t, s.Verify())
}

func TestADeletionThatWasCutShortHoldsTheIDUntilEveryPartitionIsPurged(t *testing.T) {
	s := site.SQLite(t)
	s.Partitions = 4
	s.Create(`{}`)
	s.Ladder(20)
	_, err := s.Instance(0).DB.Write(t.Context(), "c", (*repository.Tx).Delete)
	require.NoError(t, err)
	s.Get(site.Board).Problem(http.StatusNotFound)
	s.StepJobs()
	require.Equal(t, "contest_purging", s.Put(site.Contest, `{}`).Problem(http.StatusConflict).Code)
	site.Await(t, "the purge", func() bool { s.StepJobs(); return s.Count("contests") == 0 })
	require.Zero(t, s.Count("events")+s.Count("scores")+s.Count("jobs"))
}

func TestACreationReplacesAPartitionThatAnEarlierOneLeft(t *testing.T) {
	s := site.SQLite(t)
	s.Partitions = 3
	earlier, err := ranking.FirstPartition("c", ranking.Patch{"partitions": []byte("2"), "order": []byte(`"asc"`)}, 0)
	require.NoError(t, err)
	_, err = s.Instance(0).DB.CreatePartition(t.Context(), earlier.NewPartition(1), func(*repository.Tx) error { return nil })
	require.NoError(t, err)
	require.Equal(t, "contest_changing", s.Put(site.Contest, `{}`).Problem(http.StatusServiceUnavailable).Code)
	site.Await(t, "the creation", func() bool {
		_, _ = s.Instance(0).StepDueJobs(t.Context()) // It fails until the earlier partition is purged.
		return s.Get(site.Board).Status == http.StatusOK
	})
	s.Ladder(3)
	s.ExpectBoard("1 u1 3, 2 u2 2, 3 u3 1")
}

func TestSealAfterIsNotChangedWhileAPartitionHasYetToActOnIt(t *testing.T) {
	s := site.SQLite(t)
	s.Partitions = 3
	s.Create(`{}`)
	s.ScoreAt("B", 1, "2025-09-01T12:00:00Z")
	s.CommitSettings("c", ranking.Patch{"periods": []byte(`["monthly"]`), "seal_after": []byte("0")})
	require.Equal(t, "board_building", s.Patch(site.Contest, `{"seal_after":null}`).Problem(http.StatusServiceUnavailable).Code)
	s.FinishJobs()
	s.Patch(site.Contest, `{"seal_after":null}`).Expect(http.StatusOK)
	require.True(t, s.Read(site.Board+"?period=2025-09").Final)
}

func TestAWriteThatOnlyOldSettingsAllowFixesNoSetting(t *testing.T) {
	s := site.SQLite(t)
	s.Partitions = 3
	s.Create(`{"decimals":1}`)
	require.NotEqual(t, "c", s.PartitionOf("c", "B"))

	changeOnlyFirst(s, `{"order":"asc"}`)
	s.Put(site.Contest+"/entrants/B", `{"listed":true}`).Problem(http.StatusBadRequest)
	s.Patch(site.Contest, `{"order":"desc"}`).Expect(http.StatusOK)

	changeOnlyFirst(s, `{"decimals":0}`)
	s.Post(site.Scores, `{"user_id":"B","score":1.5}`).Problem(http.StatusBadRequest)
	s.Patch(site.Contest, `{"decimals":2}`).Expect(http.StatusOK)

	changeOnlyFirst(s, `{"decimals":0}`)
	s.Score("B", 1)
	require.Equal(t, "setting_fixed", s.Patch(site.Contest, `{"decimals":2}`).Problem(http.StatusConflict).Code)
	s.ExpectBoard("1 B 1")
}
