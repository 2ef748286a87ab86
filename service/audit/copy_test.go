package audit_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit/site"
	"github.com/leaderboard-dev/leaderboard/service/partition"
)

func TestAnUnfinishedCopyHasNoFaults(t *testing.T) {
	t.Parallel()
	s := site.SQLite(t)
	s.Put("/contests/old", `{}`).Expect(http.StatusCreated)
	s.Put("/contests/old/entrants/ann", `{"divisions":["KR"]}`).Expect(http.StatusNoContent)
	request := partition.CopyRequest{From: "old", To: "c", Partitions: 2 * max(s.Partitions, 1), Progress: func(int) {}}
	finished, err := s.Instance(0).Service.Copier.Copy(t.Context(), request)
	require.NoError(t, err)
	require.False(t, finished)
	require.Empty(t, s.Verify())
}
